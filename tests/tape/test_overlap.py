"""Exports of quotes and trades that cover the same time."""

import polars as pl
import pytest

from tests.tape.tapes import QUOTES, bars, digests, read, refusal, rows, save
from tiercel.data import cache, spool

OPTION = "XYZ240315C00100000"


def trades(*ticks, day=5, symbol="XYZ", fraction="", header=True):
    """Each tick is its second after the open, and its size."""
    lines = (f"2024-03-{day:02}T14:30:{second:02}{fraction}Z,{symbol},100,{size}\n" for second, size in ticks)
    return "ts,symbol,price,size\n" * header + "".join(lines)


def files(folder, *texts):
    return [save(folder, text, f"part{number}.csv") for number, text in enumerate(texts)]


def sizes(sources):
    return [row.volume for row in rows(sources)]


def test_two_copies_of_a_tape_fill_what_traded_once(cli, tmp_path):
    plan = save(tmp_path, "PLAN p budget 9R ttl +1h\n  DO buy 50 shares @ 101\n", "p.kestrel")
    one, other = files(tmp_path, *[trades((0, 1), (10, 4))] * 2)
    filled = cli("run", plan, "--tape", one, "--tape", other, "--json").json["fills"]
    assert sum(int(fill["qty"]) for fill in filled) == 4


@pytest.mark.parametrize("text", [QUOTES, trades((0, 1), (1, 2), (1, 2)), trades((0, 1), (1, 2), symbol=OPTION)])
def test_copies_make_the_same_tape_as_one(tmp_path, text):
    copies = files(tmp_path, text, text, text)
    assert digests(copies) == digests(copies[0]) == digests([pl.read_csv(one) for one in copies])
    assert len(read(copies).rows()) == text.count("\n") - 1


def test_exports_that_share_a_day_count_it_once_even_when_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_BYTES", 0)
    monkeypatch.setattr(spool, "MOST_BYTES", 0)
    days = {day: trades((0, day), (1, day), day=day, header=False) for day in (4, 5, 6, 7)}
    parts = [trades() + days[one] + days[other] for one, other in ((4, 6), (5, 6), (6, 7))]
    assert sizes(files(tmp_path, *parts)) == [4, 4, 5, 5, 6, 6, 7, 7]


def test_an_export_may_end_among_the_trades_of_one_second(tmp_path):
    parts = trades((0, 1), (1, 2), (2, 3)), trades((1, 2), (2, 3), (2, 3), (3, 4))
    assert sizes(files(tmp_path, *parts)) == [1, 2, 3, 3, 4]


def test_exports_pasted_into_one_file_count_once_but_a_late_trade_counts(tmp_path):
    assert sizes(save(tmp_path, trades((0, 1), (1, 2), (2, 3), (1, 2), (2, 3), (3, 4)))) == [1, 2, 3, 4]
    assert sizes(save(tmp_path, trades((0, 1), (1, 2), (2, 3), (1, 2), (3, 4)))) == [1, 2, 2, 3, 4]


def test_other_venues_all_count_though_a_trade_looks_alike(tmp_path):
    parts = trades((0, 1), (1, 9), (2, 3), (3, 4)), trades((0, 5), (1, 9), (2, 7), (3, 8))
    assert sizes(files(tmp_path, *parts)) == [1, 5, 9, 9, 3, 7, 4, 8]


def test_quotes_stand_beside_trades_or_bars(tmp_path):
    quotes = QUOTES.replace("1100", "100")
    assert len(rows(files(tmp_path, quotes, trades((0, 1), (1, 2), day=14).replace("T14", "T13")))) == 5
    assert len(rows([save(tmp_path, quotes, "q.csv"), save(tmp_path, bars("2024-03-14 09:30", 3))])) == 6


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (trades((0, 1), (1, 2), (2, 9), (3, 4)), "same trades of XYZ, but differs at 2024-03-05T14:30:02Z"),
        (trades((0, 1), (1, 2), (3, 4)), "same trades of XYZ, but differs at 2024-03-05T14:30:02Z"),
        (trades((0, 1), (1, 2), (2, 3), (3, 4), fraction=".25"), "many of the same trades of XYZ"),
        (bars(count=3), "one as trades and the other as a bar"),
    ],
)
def test_what_might_count_twice_is_refused_with_its_cause(tmp_path, other, cause):
    error = refusal([*files(tmp_path, trades((0, 1), (1, 2), (2, 3), (3, 4))), save(tmp_path, other)])
    assert error.code == "files-disagree" and error.message.startswith("part0.csv") and cause in error.message
