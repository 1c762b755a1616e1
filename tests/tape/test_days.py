import pickle
from datetime import date
from itertools import islice

import polars as pl
import pytest

from tests.tape.tapes import QUOTES, bar, bars, digests, quote, read, refusal, rows, save
from tiercel.base.errors import BadInput
from tiercel.base.fixed import to_fixed
from tiercel.data import cache, spool
from tiercel.data.days import rows_digest
from tiercel.domain.rows import BAR, NO_PRICE, QUOTE, TRADE, Rows


def quotes(*lines):
    return "ts,symbol,bid,ask\n" + "".join(f"2024-03-{line}\n" for line in lines)


def test_a_day_has_ticks_from_the_open_up_to_the_close(tmp_path):
    times = ("14:29:59.999999999", "14:30:00", "20:59:59.999999999", "21:00:00")
    got = rows(save(tmp_path, quotes(*(f"05T{time}Z,XYZ,1,2" for time in times))))
    assert [quote(row)[0] for row in got] == ["2024-03-05T14:30:00Z", "2024-03-05T20:59:59.999999999Z"]


def test_a_tape_with_no_row_in_any_session_says_what_it_has(tmp_path):
    error = refusal(save(tmp_path, quotes("09T15:00:00Z,XYZ,1,2")))
    assert error.code == "no-session"
    assert "2024-03-09T15:00:00Z" in error.message
    assert "`calendar=" in error.hint


def test_blank_and_zero_sides_have_no_price_and_crossed_quotes_stay(tmp_path):
    got = rows(save(tmp_path, quotes("05T15:00Z,XYZ,,2", "05T15:01Z,XYZ,1,0", "05T15:02Z,XYZ,3,2")))
    one = to_fixed(1)
    assert [(row.bid, row.ask) for row in got] == [(NO_PRICE, 2 * one), (one, NO_PRICE), (3 * one, 2 * one)]


def test_one_file_may_mix_quotes_trades_and_bars(tmp_path):
    text = """\
ts,symbol,bid,ask,price,size,open,high,low,close
2024-03-05T15:00:00Z,A,,,,,5,6,4,5
2024-03-05T15:00:10Z,B,1,2,,,,,,
2024-03-05T15:00:20Z,B,1,2,2,7,,,,
"""
    got = rows(save(tmp_path, text), bar="1m")
    assert [(row.symbol, row.kind) for row in got] == [("B", QUOTE), ("B", TRADE), ("B", QUOTE), ("A", BAR)]


def test_a_last_price_beside_each_quote_is_not_a_trade(tmp_path):
    got = rows(save(tmp_path, "ts,bid,ask,last\n2024-03-05T15:00Z,10,11,9\n2024-03-05T15:01Z,10,11,9\n"))
    assert [row.kind for row in got] == [QUOTE, QUOTE]


def test_tapes_merge_by_stamp_and_then_in_the_order_given(tmp_path):
    a = save(tmp_path, quotes("05T15:00Z,A,1,2", "05T15:02Z,A,1,2"), "a.csv")
    b = save(tmp_path, quotes("05T15:00Z,B,1,2", "05T15:01Z,B,1,2"), "b.csv")
    assert "".join(row.symbol for row in rows([b, a])) == "BABA"
    assert "".join(row.symbol for row in rows([tmp_path, a])) == "ABBA"
    assert digests(str(tmp_path / "*.csv")) == digests([a, b])


def test_prior_close_is_the_last_sound_spot_of_regular_hours(tmp_path):
    text = quotes(
        "05T20:00Z,XYZ,10,12",
        "05T20:00Z,XYZ240305C00010000,1,2",
        "05T20:01Z,XYZ,15,14",
        "05T21:30Z,XYZ,20,22",
        "06T15:00Z,XYZ,13,14",
    )
    path = save(tmp_path, text)
    day = read(path).day(date(2024, 3, 6))
    assert day.prior_close == {"XYZ": to_fixed(11)}
    assert day.rows.symbols == ("XYZ",)
    assert day.digest == digests(path)[1]
    with pytest.raises(BadInput, match="no session on 2024-03-07"):
        read(path).day(date(2024, 3, 7))


def test_the_digest_follows_the_rows_and_not_how_they_are_held(tmp_path):
    [day] = read(save(tmp_path, QUOTES)).days()
    listed = list(day.rows)
    assert rows_digest(Rows.of(listed), {}) == day.digest
    assert rows_digest(Rows.of(listed), {"XYZ": 1}) != day.digest
    for field in ("ts", "bid", "ask", "bid_size", "ask_size", "close", "start"):
        changed = listed[1]._replace(**{field: getattr(listed[1], field) + 1})
        assert rows_digest(Rows.of([listed[0], changed, listed[2]]), {}) != day.digest


def test_frames_give_the_same_days_as_their_file(tmp_path):
    pd = pytest.importorskip("pandas")
    path = save(tmp_path, QUOTES)
    typed = pl.read_csv(path, try_parse_dates=True)
    frames = [
        typed,
        typed.with_columns(pl.col("symbol").cast(pl.Categorical), pl.col("bid").cast(pl.Float32)),
        pd.read_csv(path),
        pd.read_csv(path, parse_dates=["ts"]).set_index(["symbol", "ts"]),
        typed.to_pandas(use_pyarrow_extension_array=True),
    ]
    assert [digests(frame) for frame in frames] == [digests(path)] * len(frames)


def test_a_folder_is_parked_or_read_again_as_its_days_come(tmp_path, monkeypatch):
    for day in (5, 6, 7):
        save(tmp_path, bars(f"2024-03-0{day} 09:30", 3, price=f"10{day}"), f"XYZ_{day}.csv")
    save(tmp_path, "Notes", "README.txt")
    whole = digests(tmp_path)
    assert [day.digest for day in pickle.loads(pickle.dumps(read(tmp_path))).days()] == whole
    monkeypatch.setattr(cache, "KEPT_BYTES", 0)
    parked = read(tmp_path)
    monkeypatch.setattr(spool, "MOST_BYTES", 0)
    assert digests(tmp_path) == whole
    tape = read(tmp_path)
    save(tmp_path, bars("2024-03-06 09:30", 4), "XYZ_6.csv")
    assert [day.digest for day in islice(parked.days(), 2)] == whole[:2]
    with pytest.raises(BadInput, match="changed while it was in use"):
        list(tape.days())


def test_no_file_is_parsed_twice_while_there_is_room_to_park_it(tmp_path, monkeypatch):
    for day in (5, 6, 7):
        save(tmp_path, bars(f"2024-03-0{day} 09:30", 3, price=f"10{day}"), f"XYZ_{day}.csv")
    whole = digests(tmp_path)
    monkeypatch.setattr(cache, "KEPT_BYTES", 0)
    tape = read(tmp_path)
    for path in tmp_path.glob("XYZ_*.csv"):
        path.unlink()
    assert [day.digest for day in tape.days()] == whole


@pytest.mark.parametrize("tail", [0, 10, 200])
@pytest.mark.parametrize(("last_rows", "close"), [("0,0,,", "20.01"), (",,19,5", "20.01"), ("10,20,,", "15")])
def test_the_close_of_many_ticks_is_the_last_sound_quote_however_early(tmp_path, tail, last_rows, close):
    cells = ["19.50,19.52,,"] * 400 + ["20.00,20.02,,"] + [last_rows] * tail
    lines = (
        f"2024-03-0{day}T15:{at // 60:02}:{at % 60:02}Z,XYZ,{row}\n" for day in (5, 6) for at, row in enumerate(cells)
    )
    first, second = read(save(tmp_path, "ts,symbol,bid,ask,price,size\n" + "".join(lines))).days()
    assert first.closes == second.prior_close == {"XYZ": to_fixed(close if tail else "20.01")}


def test_symbols_with_different_hours_need_a_calendar(tmp_path):
    path = save(tmp_path, quotes("05T15:00Z,SPY,1,2", "05T15:00Z,EURUSD,1,2"))
    assert "`calendar=" in refusal(path).hint
    assert len(rows(path, calendar="XNYS")) == 2


def test_a_bar_is_known_at_its_close_and_ends_with_its_session(tmp_path):
    got = [bar(row)[:2] for row in rows(save(tmp_path, bars("2024-03-05 08:30", 9, 60)))]
    assert len(got) == 7
    assert got[0] == ("2024-03-05T14:30:00Z", "2024-03-05T15:30:00Z")
    assert got[-1] == ("2024-03-05T20:30:00Z", "2024-03-05T21:00:00Z")


def test_a_short_first_bar_ends_where_the_next_begins(tmp_path):
    text = bars(count=1) + bars("2024-03-05 10:00", 3, 60, header=False)
    assert bar(rows(save(tmp_path, text))[0])[:2] == ("2024-03-05T14:30:00Z", "2024-03-05T15:00:00Z")


def test_close_stamps_are_stated_or_shown_by_whole_sessions(tmp_path):
    opens, closes = save(tmp_path, bars()), save(tmp_path, bars("2024-03-05 09:31"), "XYZ_2.csv")
    assert digests(closes) == digests(closes, bar_stamp="close") == digests(opens)
    assert any('`bar_stamp="open"`' in text for text in read(closes).assumptions)
    assert len(rows(closes, bar_stamp="open")) == 389
    assert bar(rows(save(tmp_path, bars("2024-03-05 09:31", 5)))[0])[0] == "2024-03-05T14:31:00Z"


@pytest.mark.parametrize("clock", ["", " 00:00:00-05:00", "T05:00:00Z", "T00:00:00Z", "T14:30:00Z", " 16:00:00-05:00"])
def test_a_daily_bar_spans_its_session(tmp_path, clock):
    text = "Date,Open,High,Low,Close\n" + "".join(f"2024-11-{day}{clock},1,1,1,1\n" for day in (27, 28, 29))
    assert [bar(row)[:2] for row in rows(save(tmp_path, text))] == [
        ("2024-11-27T14:30:00Z", "2024-11-27T21:00:00Z"),
        ("2024-11-29T14:30:00Z", "2024-11-29T18:00:00Z"),
    ]


def test_bars_that_would_be_known_too_early_are_refused(tmp_path):
    assert refusal(save(tmp_path, bars(count=4, minutes=7 * 1440))).code == "long-bars"
    assert "`bar=" in refusal([save(tmp_path, bars(count=1)), save(tmp_path, QUOTES, "quotes.csv")]).hint
    assert refusal(save(tmp_path, bars()), bar="5m").code == "bad-bar"
    lengths = (("A", bars(count=60)), ("B", bars(count=30, minutes=5)))
    mixed = pl.concat(pl.read_csv(text.encode()).with_columns(symbol=pl.lit(name)) for name, text in lengths)
    assert refusal(mixed).code == "mixed-bars"
