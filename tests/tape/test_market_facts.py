"""Splits, dividends, sessions and ticks, from the files to a run's result."""

import csv
import io
import zipfile
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.tape.tapes import bars, read, refusal, rows, save
from tiercel.base.clock import iso
from tiercel.base.fixed import to_text

HOLD = "PLAN hold budget 900R ttl none\n  DO buy 20 shares @ ask+5%\n"
DATES = ("2023-09-11", "2023-09-12", "2023-09-13", "2023-09-14", "2023-09-15")


def daily(*prices, symbol="ACME", dates=DATES, header="", more=None):
    more = more or [""] * len(prices)
    lines = (f"{day},{symbol},{p},{p},{p},{p},5000{m}\n" for day, p, m in zip(dates, prices, more, strict=False))
    return f"date,symbol,open,high,low,close,volume{header}\n" + "".join(lines)


@pytest.fixture
def run(cli, tmp_path):
    def run(plan, tape, *flags, name="tape.csv", actions=None):
        flags += ("--actions", save(tmp_path, actions, "actions.csv")) if actions else ()
        flags += () if "--fees" in flags else ("--fees", "none")
        return cli("run", save(tmp_path, plan, "p.kestrel"), "--tape", save(tmp_path, tape, name), "--json", *flags)

    return run


def fills(outcome):
    return [f"{fill['side']} {fill['qty']} {Decimal(fill['price']).normalize():f}" for fill in outcome.json["fills"]]


@pytest.mark.parametrize(
    ("after", "ratio"), [(40, "3"), (81, "3/2"), (1230, "1/10"), (2.4, "50"), (66, None), (100, None), (2, None)]
)
def test_a_step_near_a_common_ratio_is_suspected(tmp_path, after, ratio):
    suspects = [day.suspected_splits for day in read(save(tmp_path, daily(120, 120, after, after))).days()]
    assert [[one.split for one in day] for day in suspects] == [[], [], [Fraction(ratio)] if ratio else [], []]


def test_a_step_is_seen_across_files_and_a_day_with_no_row(tmp_path):
    save(tmp_path, daily(90, 90), "a.csv")
    save(tmp_path, daily(1, 1, 1, 1, symbol="ZED"), "b.csv")
    save(tmp_path, daily(30, 30, dates=DATES[3:]), "c.csv")
    assert [str(one.date) for day in read(tmp_path).days() for one in day.suspected_splits] == [DATES[3]]


def test_only_the_user_can_say_whether_it_split(run):
    tape = daily(90, 90, 30, 31)
    refused = run(HOLD, tape)
    assert (refused.code, "--actions FILE" in refused.err, "--actions none" in refused.err) == (2, True, True)
    assert run(HOLD, tape, "--actions", "none").json["pnl"] == "-1180.00"
    assert run(HOLD, tape, actions="date,symbol,split\n2023-09-13,ACME,3:1\n").json["pnl"] == "60.00"
    assert run(HOLD, tape, actions="date,symbol,split\n2023-09-13,ACME,1:1\n").json["pnl"] == "-1180.00"


@pytest.mark.parametrize(
    ("prices", "action", "complaint"),
    [
        ((30, 30, 30.2, 30), "2023-09-13,ACME,3:1", "already adjusted"),
        ((90, 90, 30, 30), "2023-09-14,ACME,3:1", "ex-date"),
        ((90, 90, 30, 30), "2023-09-13,ACME,1:3", "new shares to old"),
        ((90, 90, 30, 30), "2023-09-13,ACME,2:1", "as if it had split 3:1"),
        ((90, 90, 30, 30), "2023-09-13,ACME,10:1", "as if it had split 3:1"),
        ((90, 90, 30, 30), "2023-09-13,ACNE,3:1", "the actions are of ACNE, and the tape has ACME"),
    ],
)
def test_actions_that_the_prices_do_not_bear_out(tmp_path, prices, action, complaint):
    actions = save(tmp_path, f"date,symbol,split\n{action}\n", "actions.csv")
    assert complaint in str(refusal(save(tmp_path, daily(*prices)), actions=str(actions)))


def test_a_move_beside_a_reverse_split_is_named(tmp_path):
    actions = save(tmp_path, "date,symbol,split\n2023-09-13,ACME,1:10\n", "actions.csv")
    tape = read(save(tmp_path, daily(1, 1, 13, 13)), actions=str(actions))
    assert any("1:10 on 2023-09-13, but its price goes from 1 to 13" in note for note in tape.assumptions)


def test_a_split_given_as_two_columns(tmp_path):
    actions = save(tmp_path, "execution_date,split_from,split_to,ticker\n2023-09-13,1,3,ACME\n", "actions.csv")
    assert [one.split for one in read(save(tmp_path, daily(90, 90, 30)), actions=str(actions)).actions] == [3]


@pytest.mark.parametrize(("prices", "paid"), [((90, 90, 30, 30), "0.6"), ((30, 30), "0.2")])
def test_yahoos_dividends_are_in_the_terms_of_the_tapes_prices(tmp_path, prices, paid):
    text = "Date,Dividends,Stock Splits\n2023-09-12 00:00:00-04:00,0.2,0.0\n2023-09-13 00:00:00-04:00,0.0,3.0\n"
    tape = read(save(tmp_path, daily(*prices)), actions=str(save(tmp_path, text, "actions.csv")))
    assert to_text(tape.actions[0].dividend) == paid


def test_dividends_are_not_added_to_a_download_that_yahoo_adjusted(tmp_path):
    actions = str(save(tmp_path, "date,symbol,dividend\n2023-09-12,ACME,0.5\n", "actions.csv"))
    download = "Price,Close,Volume\nTicker,ACME,ACME\nDate,,\n2023-09-11,{},900\n2023-09-12,{},900\n"
    assert refusal(save(tmp_path, download.format(49.503721, 49.612845)), actions=actions).code == "already-adjusted"
    assert len(read(save(tmp_path, download.format(50.01, 49.61)), actions=actions).actions) == 1


def test_info_names_a_step_and_checks_the_actions(cli, tmp_path):
    tape = save(tmp_path, daily(90, 90, 30, 30))
    actions = save(tmp_path, "date,symbol,split\n2023-09-14,ACME,3:1\n", "actions.csv")
    assert "ACME 3:1 on 2023-09-13" in cli("tape", "info", tape).out
    assert cli("tape", "info", tape, "--actions", actions, "--json").json["needs"][0]["code"] == "already-adjusted"


@pytest.mark.parametrize(("name", "calendar"), [("VOD.L", "XLON"), ("SAP.DE", "XETR"), ("7203.T", "XTKS")])
def test_a_share_that_is_listed_abroad_trades_on_the_fourth_of_july(tmp_path, name, calendar):
    tape = read(save(tmp_path, "Date,Close\n2023-07-03,70\n2023-07-04,71\n", f"{name}.csv"))
    assert (tape.symbols, tape.calendar, len(tape.dates)) == ((name,), calendar, 2)


@pytest.mark.parametrize(("name", "currency"), [("VOD.L", "GBX"), ("7203.T", "JPY"), ("WALMEX.MX", "MXN")])
def test_a_share_that_is_listed_abroad_trades_only_if_its_prices_are_dollars(run, tmp_path, name, currency):
    tape = daily(70, 70, 71, symbol=name)
    refused = run(HOLD, tape)
    assert f"{name} is priced in {currency}, and money is kept in dollars" in refused.out + refused.err
    assert not refused.json.get("fills")
    dollars = save(tmp_path, f'[instruments."{name}"]\ncurrency = "USD"\n', "instruments.toml")
    assert fills(run(HOLD, tape, "--instruments", dollars, "--slippage", "none")) == ["buy 20 70"]


def test_months_that_a_daily_tape_lacks_are_named(tmp_path):
    tape = read(save(tmp_path, daily(9, 9, 9, dates=(*DATES[:2], "2023-12-01"))))
    assert any("no rows between 2023-09-12 and 2023-12-01" in note for note in tape.assumptions)


def test_a_tape_that_is_too_short_is_told_how_many_days_it_lacks(run):
    plan = HOLD.replace("  DO", "  WHEN spot > sma(200, 1d)\n  DO")
    assert "at least 200 days of history, and the tape lacks 197 of them" in run(plan, daily(9, 9, 9)).out
    assert "It needs at least 200 days" in run(plan, bars(count=5)).out


def test_grains_are_quoted_in_eighths(tmp_path):
    tape = save(tmp_path, daily("470'2", "471-6s", symbol="ZCZ3"))
    assert [to_text(row.close) for row in rows(tape)] == ["470.25", "471.75"]


@pytest.mark.parametrize("cell", ["(3.5)", "($3.50)", "\u22123.5", "-$3.50", '"(3,5)"'])
def test_a_negative_price_as_a_spreadsheet_shows_it(tmp_path, cell):
    assert to_text(rows(save(tmp_path, daily(9, cell, 4, symbol="CLZ3")))[1].close) == "-3.5"


def test_an_actions_file_may_spell_a_class_of_shares_otherwise_or_name_none(tmp_path):
    tape = save(tmp_path, daily(9, 9, 9, symbol="BRK.B"))
    for text in ("date,ticker,dividend\n2023-09-12,BRK-B,0.5\n", "Date,Dividends\n2023-09-12,0.5\n"):
        [action] = read(tape, actions=str(save(tmp_path, text, "dividends.csv"))).actions
        assert (action.symbol, to_text(action.dividend)) == ("BRK.B", "0.5")


@pytest.mark.parametrize(
    ("header", "more", "prices", "pnl"),
    [
        (",Adj Close,Dividends,Stock Splits", [",78,0,0", ",78,0,0", ",78,2,0"], (80, 80, 78), "0.00"),
        (",Dividends,Stock Splits", [",0,0", ",0,0", ",2,0"], (78, 78, 78), "0.00"),
        (",Adj Close,Dividends,Stock Splits", [",9,0,0", ",9,0,0", ",9,0,4"], (20, 20, 20), "0.00"),
        (",adjClose,divCash,splitFactor", [",19,0,1", ",19,0,1", ",19,0,4", ",19,1,1"], (80, 80, 20, 20), "80.00"),
        (",dividend", [",", ",", ",2"], (80, 80, 80), "40.00"),
        (",dividend,capital_gains", [",,", ",,", ",2,1.5"], (80, 80, 80), "40.00"),
        (",dividend,capital_gains", [",,", ",,", ",0.5,1.5"], (80, 80, 80), "40.00"),
        (",dividend,capital_gains", [",,", ",,", ",,2"], (80, 80, 80), "40.00"),
    ],
)
def test_the_tapes_own_columns_count_once(run, header, more, prices, pnl):
    assert run(HOLD, daily(*prices, header=header, more=more)).json["pnl"] == pnl


def test_dividends_are_not_added_to_prices_that_allow_for_them(run):
    tape = daily(78, 78, 78, header=",Dividends,Stock Splits", more=[",0,0", ",0,0", ",2,0"])
    assert "already-adjusted" in run(HOLD, tape, actions="date,symbol,dividend\n2023-09-13,ACME,2\n").err


@pytest.mark.parametrize("symbol", ["spy", "aapl"])
def test_holding_for_23_years_equals_a_plain_computation(cli, tmp_path, data, symbol):
    folder = data / "market/lean/equity/usa"
    text = zipfile.ZipFile(folder / f"daily/{symbol}.zip").read(f"{symbol}.csv").decode()
    days = [(row[0][:8], int(row[1]) / 1e4, int(row[4]) / 1e4) for row in csv.reader(io.StringIO(text))]
    factors = [
        (row[0], *map(float, row[1:]))
        for row in csv.reader((folder / f"factor_files/{symbol}.csv").read_text().split())
    ]
    shares, cash, error = 20, -20 * days[1][1], 0
    for (day, price, split, close), (_, next_price, next_split, _) in pairwise(factors[1:]):
        assert days[1][0] <= day < days[-1][0]
        cash += shares * close * (1 - price / next_price)
        # Each factor is rounded to seven decimals.
        error += shares * close * 1e-7 / next_price
        shares *= round(next_split / split)
    plan = save(tmp_path, HOLD, "p.kestrel")
    result = cli("run", plan, "--tape", folder / f"daily/{symbol}.zip", "--fees", "none", "--json").json
    assert float(result["pnl"]) == pytest.approx(cash + shares * days[-1][2], abs=error)
    assert (error < 1, shares) == (True, {"spy": 20, "aapl": 2240}[symbol])


def test_a_share_under_a_dollar_ticks_finer(run):
    tape = "ts,symbol,bid,ask\n" + "".join(
        f"2023-09-11T15:00:0{n}Z,ACME,{bid},{bid + 0.0003:.4f}\n"
        for n, bid in enumerate((0.7012, 0.7012, 0.7013, 0.7091))
    )
    plan = "PLAN p budget 9R ttl +1h\n  DO buy 500 shares @ ask\n  TP 0.7066\n"
    assert fills(run(plan, tape)) == ["buy 500 0.7015", "sell 500 0.7066"]


@pytest.mark.parametrize(
    ("symbol", "kept", "dropped"),
    [
        ("NQM1", "2021-04-02T13:14", "2021-04-02T13:16"),
        ("ZNM1", "2021-04-02T15:14", "2021-04-02T15:16"),
        ("ESZ3", "2023-11-24T18:14", "2023-11-24T18:16"),
        ("CLN3", "2023-05-29T18:29", "2023-05-29T18:31"),
        ("6EU3", "2023-05-29T20:59", "2023-05-29T21:01"),
        ("ESH5", "2025-01-09T14:29", "2025-01-09T14:31"),
        ("ZCN3", "2023-05-30T18:19", "2023-05-30T18:21"),
    ],
)
def test_each_product_keeps_its_own_short_sessions(tmp_path, symbol, kept, dropped):
    path = save(tmp_path, f"ts,symbol,price\n{kept}Z,{symbol},100\n{dropped}Z,{symbol},100\n")
    assert [iso(row.ts)[:16] for row in rows(path)] == [kept]


def test_products_with_different_hours_share_a_tape(tmp_path):
    for symbol in ("ESM3", "CLN3"):
        save(tmp_path, f"ts,symbol,price\n2023-05-30T15:00Z,{symbol},100\n", f"{symbol}.csv")
    assert len(rows(tmp_path)) == 2


@pytest.mark.parametrize(
    ("evenings", "sessions"),
    [
        (("2024-08-29", "2024-09-01", "2024-09-03"), ["2024-08-30", "2024-09-03", "2024-09-04"]),
        (("2024-08-29", "2024-09-01", "2024-09-02"), ["2024-08-30", "2024-09-02", "2024-09-03"]),
    ],
)
def test_a_futures_daily_bar_is_known_when_all_its_trading_has_ended(tmp_path, evenings, sessions):
    tape = daily(5, 5, 5, symbol="NQ1!", dates=[f"{day}T22:00:00Z" for day in evenings])
    assert list(map(str, read(save(tmp_path, tape)).dates)) == sessions


def test_a_whole_day_that_is_left_out_is_named(tmp_path):
    ticks = "ts,price\n2023-07-03T15:00Z,1\n2023-07-03T23:00Z,1\n2023-07-04T15:00Z,1\n"
    for text in (ticks, daily(1, 1, dates=("2023-07-03", "2023-07-04"))):
        [said] = [note for note in read(save(tmp_path, text)).assumptions if note.startswith("left out")]
        assert ("2023-07-04" in said, "2023-07-03" in said) == (True, False)


def test_a_bar_that_straddles_the_open_fills_a_stop_and_no_target(run):
    def tape(high, low):
        lines = [f"2023-09-11T{hour}:00Z,ACME,50,50,50,50\n" for hour in range(13, 20)]
        return (
            "ts,symbol,open,high,low,close\n"
            + "".join(lines)
            + f"2023-09-12T13:00Z,ACME,50,{high},{low},50\n"
            + lines[1].replace("-11T", "-12T")
        )

    plan = "PLAN p budget 9R ttl none\n  DO buy 4 shares @ ask+1%\n  TP 52\n  STOP 49\n"
    stopped = run(plan, tape(53, 47), "--carry")
    assert (fills(stopped), stopped.json["fills"][1]["ambiguous"]) == (["buy 4 50", "sell 4 49"], True)
    assert fills(run(plan, tape(53, 50), "--carry")) == ["buy 4 50"]


def test_the_mark_of_a_delisted_holding_has_its_date(run):
    tape = daily(20, 20, 17) + daily(5, 5, 5, 5, 5, symbol="ZED").partition("\n")[2]
    outcome = run("USING signal ZED exec ACME\n" + HOLD, tape)
    assert (outcome.json["pnl"], f"from {DATES[2]}" in outcome.out) == ("-60.00", True)


def test_a_future_is_marked_and_stopped_below_zero(run, cli, tmp_path):
    april = ("2020-04-16", "2020-04-17", "2020-04-20", "2020-04-21")
    tape = daily(20, 18, -37, symbol="CLK0", dates=april).replace("-37,-37,-37,-37", "17,17,-40,-37")
    plan = "PLAN p budget 90R ttl none\n  DO buy 1 contracts @ ask\n"
    assert run(plan, tape).json["pnl"] == "-55000.00"
    assert fills(run(plan + "  STOP 15\n", daily(20, 18, -5, 3, symbol="CLK0", dates=april))) == [
        "buy 1 18",
        "sell 1 -5",
    ]
    assert cli("tape", "info", save(tmp_path, tape), "--json").json["low"] == "-40"


@pytest.mark.parametrize("symbol", ["ACME", "ESZ3", "CLZ3"])
def test_a_stray_minus_is_damage(tmp_path, symbol):
    error = refusal(save(tmp_path, daily(70, 70, -1, 70, symbol=symbol)))
    assert (error.code, error.line) == ("bad-price", 4)


def test_below_zero_a_future_can_be_sold_and_not_bought(run):
    prices = (5, 4, 3, -2, -2, -2, -3)
    tape = "ts,symbol,bid,ask\n" + "".join(f"2020-04-20T18:0{n}Z,CLK0,{p},{p + 0.5}\n" for n, p in enumerate(prices))
    outcome = run("PLAN p budget 90R ttl none\n  DO buy 1 contracts @ ask\n  EXIT spot < 0 @ bid\n  REPEAT\n", tape)
    assert fills(outcome) == ["buy 1 4.5", "sell 1 -2"]
    assert {refused["code"] for refused in outcome.json["refusals"]} == {"negative-price"}


def test_a_price_may_tick_to_and_fro_across_zero(tmp_path):
    assert len(rows(save(tmp_path, daily(0.01, -0.01, 0.01, symbol="CLZ3")))) == 3


def test_a_converted_tape_keeps_its_actions(cli, tmp_path):
    path = save(tmp_path, daily(80, 80, 20, 20, header=",divCash,splitFactor", more=[",0,1", ",0,1", ",0,4", ",0.5,1"]))
    cli("tape", "convert", path, "--out", tmp_path / "plain.csv")
    assert len(read(path).actions) == 2 and read(tmp_path / "plain.csv").actions == read(path).actions


def test_a_future_in_the_stock_markets_hours_shows_its_zone(tmp_path):
    assert iso(rows(save(tmp_path, bars(zone="")), symbol="/ES")[0].start) == "2024-03-05T14:30:00Z"
    assert refusal(save(tmp_path, bars("2024-03-05 08:30", zone="")), symbol="/ES").code == "unknown-zone"
