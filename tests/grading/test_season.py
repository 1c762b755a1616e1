import re
from datetime import UTC, date, datetime
from decimal import Decimal as D

import polars as pl
import pytest

from tests.grading.markets import HOLD, SESSIONS, closing_at, daily_bars, hourly, register, saved, written
from tiercel.agent.options import AgentOptions
from tiercel.api import season
from tiercel.api.run_options import RunOptions
from tiercel.base.clock import to_nanos
from tiercel.base.errors import BadInput, Refused
from tiercel.data.synthetic.tape import synthesize
from tiercel.data.tape import open_tape
from tiercel.evaluation.grades.admissibility import Gate
from tiercel.evaluation.grades.backtest import TapeDays
from tiercel.evaluation.grades.market import survey
from tiercel.evaluation.seasons import board as boards
from tiercel.evaluation.seasons import freezing
from tiercel.evaluation.seasons.terms import SeasonTerms
from tiercel.models.scripted import scripted

WINDOW = "--from", "2024-03-04", "--to", "2024-04-30"
QUIET = AgentOptions(backstop="7h")


@pytest.fixture
def beforehand(monkeypatch):
    """Entries are frozen before the window, and all else happens now."""
    real = freezing.new_entry
    early = to_nanos(datetime(2024, 3, 1, tzinfo=UTC))
    monkeypatch.setattr(freezing, "new_entry", lambda *given: real(*given[:-2], early, given[-1]))


def create(tape, name="spring", **terms):
    return season.create(name, [str(tape)], SeasonTerms(first="2024-03-04", last="2024-04-30", **terms))


def standings(models, options=QUIET):
    for name, model in models.items():
        season.freeze("spring", name, model, options, approve=True)
    (board,) = season.play_season("spring", models=models).boards
    return board, {one.entry: one for one in board.standings}


def reads_the_day(prompt):
    screen = prompt[-1].text
    if "briefing" in screen:
        return "WAKE look WHEN time >= 11:30 DELIVER default"
    price, opening = (D(re.search(rf"SPY {words}: ([0-9.]+)", screen)[1]) for words in ("price", "open"))
    return HOLD.replace("2R", "9R") if price > opening * D("1.003") else "STAND-DOWN"


def test_constant_policies_score_below_an_agent_that_reads_the_day(tmp_path, beforehand):
    create(saved(tmp_path, synthesize(days=18, step="15m", kinds=("trend", "range"))))
    models = {
        "idle": scripted(["STAND-DOWN"], name="idle"),
        "buyer": scripted([HOLD.replace("2R", "9R")], name="buyer"),
        "reader": scripted(reads_the_day, name="reader"),
    }
    board, rows = standings(models, AgentOptions(backstop="7h", cache_policy="stateless-redraw"))
    assert board.standings[0].entry == "reader" and len(board.sets) >= 5
    assert rows["reader"].score_r > 3 * abs(rows["buyer"].score_r) and rows["idle"].score_r == 0


def test_a_rising_window_does_not_pay_the_buyer(tmp_path, beforehand):
    create(saved(tmp_path, closing_at(9, 3, -1, 8, 0, -6)), samples=2)
    board, rows = standings({"buyer": scripted([HOLD])})
    assert [(one.acting.day, one.holding.day, one.weight) for one in board.sets] == [(5, 6, 0.25), (7, 11, 0.428571429)]
    assert [day.day for day in board.unmatched] == [4, 8]
    assert (rows["buyer"].days, rows["buyer"].total_r, rows["buyer"].score_r) == (6, D("0.13"), 0)


@pytest.mark.parametrize(
    ("tier", "cutoff", "practice", "gate", "rankable", "why"),
    [
        ("private", "2024-02", False, "passed", True, None),
        ("private", "2024-02", False, "unknown", True, "reading gate"),
        ("public", "2024-02", False, "passed", False, "public tapes"),
        ("private", "2024-03", False, "passed", False, "are practice"),
        ("private", "2024-02", True, "passed", False, "before its window"),
    ],
)
def test_certified_and_rankable_are_apart(
    tmp_path, home, beforehand, monkeypatch, tier, cutoff, practice, gate, rankable, why
):
    register(home, "scripted", cutoff)
    monkeypatch.setattr(boards, "LEAST_SETS", 1)
    real = boards.credentials_of
    monkeypatch.setattr(boards, "credentials_of", lambda profile: real(profile)._replace(gate=Gate(gate, "")))
    create(saved(tmp_path, closing_at(1, -1)), corpus_tier=tier)
    season.freeze("spring", "a", model := scripted([HOLD]), QUIET, approve=True, practice=practice)
    (unplayed,) = season.leaderboard("spring").boards[0].standings
    assert "briefing_attestation" in {reason.field for reason in unplayed.certification.reasons}
    (row,) = season.play_season("spring", models={"a": model}).boards[0].standings
    assert (row.certification.certified, row.rankable.rankable, row.rank) == (True, rankable, None if why else 1)
    assert [why in reason for reason in row.unranked] == ([True] if why else [])


@pytest.mark.slow
def test_an_entry_needs_approval_and_must_be_in_time(cli, tmp_path):
    model = "--model", f"scripted:{written(tmp_path, HOLD, 'replies.txt')}"
    assert cli("season", "create", "past", "--tape", tmp_path / "later", *WINDOW).code == 0
    assert (
        cli("season", "create", "next", "--tape", tmp_path / "later", "--from", "2099-01-05", "--to", "2099-01-30").code
        == 0
    )
    for args, code, words in [
        (("past", "a", "--approve"), 3, "opened at 2024-03-04T14:25:00Z"),
        (("next", "a"), 3, "--approve"),
        (("next", "a", "--approve", "--prompt", tmp_path / "replies.txt"), 3, "baseline prompt only"),
        (("next", "a", "--approve", "--blinding", "none"), 3, "sets --blinding"),
        (("next", "a/b", "--approve"), 2, "cannot name"),
        (("nxet", "a", "--approve"), 2, "no season"),
        (("next", "a", "--approve"), 0, ""),
        (("next", "a", "--approve"), 0, ""),
        (("next", "b", "--approve"), 3, "second chance"),
        (("next", "a", "--approve", "--backstop", "1h"), 3, "never changes"),
    ]:
        outcome = cli("season", "freeze", *args, *model)
        assert outcome.code == code and words in outcome.err, (args, outcome.err)
    assert cli("season", "create", "past", "--tape", tmp_path, *WINDOW, "--looks", 3).code == 3
    assert cli("season", "create", "x", "--tape", tmp_path, *WINDOW, "--division", "open").code == 2
    assert [one["name"] for one in cli("season", "list", "--json").json["seasons"]] == ["past", "next"]


def test_nothing_is_compared_across_divisions_or_fill_models(cli, tmp_path, beforehand):
    tape, model = saved(tmp_path, closing_at(1, -1)), f"scripted:{written(tmp_path, HOLD, 'replies.txt')}"
    for name, flags in {"a": (), "b": (), "c": ("--division", "optimized"), "d": ("--fill", "touch-v1")}.items():
        cli("season", "create", name, "--tape", tape, *WINDOW, "--looks", 1, *flags)
        cli("season", "freeze", name, "x", "--model", model, "--approve")
        assert "x is not ranked" in cli("season", "play", name).out
    assert "too few days" in cli("season", "compare", "a/x", "b/x").out
    for other, words in (("c/x", "divisions"), ("d/x", "fill models")):
        outcome = cli("season", "compare", "a/x", other)
        assert outcome.code == 3 and words in outcome.err
    assert [len(board["standings"]) for board in cli("leaderboard", "--json").json["boards"]] == [1] * 4


def test_each_day_is_played_once_and_nothing_may_change(tmp_path, beforehand):
    create(saved(tmp_path, closing_at(1, -1)), looks=1)
    model = scripted([HOLD])
    standings({"a": model})
    saved(tmp_path, closing_at(1, -1, 2))
    assert season.play_season("spring", models={"a": model}).boards[0].standings[0].days == model.meter.calls == 3
    with pytest.raises(Refused, match="entry-changed"):
        season.play_season("spring", models={"a": scripted(["STAND-DOWN"])})
    saved(tmp_path, closing_at(1, -5, 2))
    with pytest.raises(Refused, match="tape-changed"):
        season.play_season("spring", models={"a": model})


def test_the_reference_is_read_in_any_case_and_must_be_on_the_tape(tmp_path, beforehand):
    tape, model = saved(tmp_path, closing_at(1, -1)), scripted([HOLD])
    create(tape, "typo", reference="XZY")
    season.freeze("typo", "a", model, QUIET, approve=True)
    with pytest.raises(BadInput, match="no price of XZY"):
        season.play_season("typo", models={"a": model})
    assert model.meter.calls == 0
    create(tape, reference="xyz", looks=1)
    assert len(standings({"a": model})[0].sets) == 1


def test_a_day_is_not_played_until_it_has_closed(tmp_path, beforehand, monkeypatch):
    create(saved(tmp_path, hourly([100, 101], [100, 100])), looks=1)
    season.freeze("spring", "a", model := scripted([HOLD]), QUIET, approve=True)

    def played_at(hour):
        monkeypatch.setattr(season, "_now", lambda: to_nanos(datetime(2024, 3, 5, hour, tzinfo=UTC)))
        (row,) = season.play_season("spring", models={"a": model}).boards[0].standings
        return row.days, row.total_r

    assert played_at(16)[0] == 1
    saved(tmp_path, hourly([100, 101], [100, 100, 100, 97]))
    assert played_at(21) == (2, D("-0.03"))


@pytest.fixture
def trusted(home, monkeypatch):
    """The scripted model has an early cutoff, and has passed the reading gate."""
    register(home, "scripted", "2024-02")
    real = boards.credentials_of
    monkeypatch.setattr(boards, "credentials_of", lambda profile: real(profile)._replace(gate=Gate("passed", "")))


@pytest.mark.parametrize(
    ("tape", "why"),
    [
        (lambda: closing_at(1, -1, 2, -2), None),
        (lambda: closing_at(1, -1, 2), "a rank needs 2 matched sets, and there are 1"),
        (lambda: closing_at(1, -1, 2, -2, sessions=SESSIONS[::2]), "3 of the 7 sessions"),
        (lambda: synthesize(days=7, step="1h", kinds=("no-edge",)), "synthetic tapes never rank"),
    ],
)
def test_a_rank_needs_enough_real_days(tmp_path, beforehand, trusted, monkeypatch, tape, why):
    monkeypatch.setattr(boards, "LEAST_SETS", 2)
    create(saved(tmp_path, tape()), corpus_tier="private", looks=1)
    (row,) = standings({"a": scripted(["STAND-DOWN"])})[0].standings
    assert (row.rank, row.endpoint_class) == (None if why else 1, "scripted") and row.tokens > 0
    assert not why or why in " ".join(row.unranked)


def daily_with_formula_volume(*numbers):
    """The window's daily bars. Those of these numbers have a volume that the synthetic formula could give."""
    volumes = [70_200 * 800 + (number not in numbers) * 7 for number in range(41)]
    return daily_bars([100, 101] * 20 + [100], first=date(2024, 3, 4)).with_columns(volume=pl.Series(volumes))


def one_synthetic_day_among_others():
    tape = synthesize(days=9, step="1h", bars=True)
    return tape.with_columns(pl.col("volume") + 7 * (pl.col("ts").dt.date().rank("dense") != 2))


@pytest.mark.parametrize(
    ("tape", "synthetic"),
    [
        (lambda: daily_with_formula_volume(1), False),
        (lambda: daily_with_formula_volume(*range(41)), True),
        (one_synthetic_day_among_others, True),
    ],
)
def test_a_season_and_a_grade_agree_on_what_is_synthetic(tmp_path, beforehand, tape, synthetic):
    create(path := saved(tmp_path, tape()), looks=1)
    opened = open_tape(path)
    assert standings({"a": scripted(["STAND-DOWN"])})[0].synthetic is synthetic
    assert survey(TapeDays(opened, opened.dates), [], None).synthetic is synthetic


def test_a_window_that_is_still_to_come_is_not_played(cli, tmp_path):
    tape = saved(tmp_path, synthesize(days=2, step="1h", start=date(2099, 1, 5)))
    cli("season", "create", "next", "--tape", tape, "--from", "2099-01-05", "--to", "2099-01-30")
    cli("season", "freeze", "next", "a", "--model", f"scripted:{written(tmp_path, HOLD, 'replies.txt')}", "--approve")
    outcome = cli("season", "play", "next")
    assert outcome.code == 3 and "has closed yet" in outcome.err
    assert season.leaderboard("next").boards[0].dates == []


def test_entries_close_at_the_first_play_and_a_label_makes_no_new_one(tmp_path, beforehand):
    create(saved(tmp_path, closing_at(1, -1)), looks=1)
    season.freeze("spring", "a", model := scripted([HOLD], AgentOptions().settings()), approve=True)
    for again in (AgentOptions(label="other"), AgentOptions(deadline="121s")):
        with pytest.raises(Refused, match="already frozen as a"):
            season.freeze("spring", "b", scripted([HOLD], again.settings()), again, approve=True)
    season.play_season("spring", models={"a": model})
    with pytest.raises(Refused, match="has been played"):
        season.freeze("spring", "late", scripted(["STAND-DOWN"]), approve=True)


@pytest.mark.parametrize("daily", [False, True])
def test_a_carried_season_is_one_run_beside_its_baselines(tmp_path, beforehand, daily):
    prices = [100, 100, 104, 102]
    tape = daily_bars(prices, first=SESSIONS[0].date) if daily else hourly(*([price] * 3 for price in prices))
    terms, options = (
        SeasonTerms(first="2024-03-04", last="2024-03-07", looks=1),
        RunOptions(carry=not daily, fees="none"),
    )
    season.create("spring", [str(tmp_path / "tape.parquet")], terms, options)
    season.freeze("spring", "a", model := scripted([HOLD.replace("15:00", "none"), *["# hold"] * 3]), approve=True)
    saved(tmp_path, tape[:2])
    with pytest.raises(Refused, match="in one go"):
        season.play_season("spring", models={"a": model})
    saved(tmp_path, tape)
    (board,) = season.play_season("spring", models={"a": model}).boards
    (row,) = board.standings
    assert (row.equity_r, row.score_r) == ([0, 0, D("0.04"), D("0.02")], 0) and model.meter.calls == 4
    assert "briefing_attestation" not in {reason.field for reason in row.certification.reasons}
    assert row.tokens == model.meter.usage.total and season.compare("spring/a", "spring/a").first.days == 4
    assert [(one.entry, one.total_r, one.score_r) for one in board.baselines] == [
        ("stand down", 0, 0),
        ("buy and hold", 2, 0),
    ]


def test_holding_through_a_carried_season_earns_its_dividends(tmp_path):
    bars = daily_bars([100, 100, 98, 98], first=SESSIONS[0].date).with_columns(dividend=pl.Series([0.0, 0, 2, 0]))
    season.create("spring", [saved(tmp_path, bars)], SeasonTerms(first="2024-03-04", last="2024-03-07", looks=1))
    season.freeze("spring", "a", model := scripted(["# hold"]), approve=True, practice=True)
    (board,) = season.play_season("spring", models={"a": model}).boards
    assert board.baselines[1].equity_r == [0, 0, 0, 0] and not board.sets


def test_a_receipt_is_checked_on_another_machine(cli, tmp_path, monkeypatch):
    receipt, model = tmp_path / "receipt.json", f"scripted:{written(tmp_path, HOLD, 'replies.txt')}"
    cli("season", "create", "next", "--tape", tmp_path / "later", "--from", "2099-01-05", "--to", "2099-01-30")
    printed = cli("season", "freeze", "next", "a", "--model", model, "--approve", "--receipt", receipt, "--json").out
    assert "has the same entry" in cli("season", "verify", receipt).out
    monkeypatch.setenv("TIERCEL_HOME", str(tmp_path / "elsewhere"))
    for file in (receipt, written(tmp_path, printed, "printed.json")):
        found = cli("season", "verify", file, "--json").json
        assert (found["valid"], found["in_time"], found["in_store"]) == (True, True, False)
    text = receipt.read_text()
    for old, new in (
        ('"looks": 24', '"looks": 25'),
        ('"model": "', '"model": "x'),
        ('"frozen_at": "2', '"frozen_at": "1'),
    ):
        assert cli("season", "verify", written(tmp_path, text.replace(old, new), "changed.json")).code == 3
    assert cli("season", "verify", written(tmp_path, "{}", "empty.json")).code == 2
