import json
from decimal import Decimal
from pathlib import Path

import pytest
from msgspec.structs import astuple, replace

from tests.reading.readers import reader, reply, sheets
from tiercel.api.reading import board as reading_board
from tiercel.api.reading import measuring
from tiercel.api.reading.measuring import FrameSource
from tiercel.base.errors import BadInput
from tiercel.evaluation.reading.intervals import by_frame, share_by_frame
from tiercel.evaluation.reading.regime import REGIME
from tiercel.models.model import Model
from tiercel.models.port import ModelFailure, Price, Settings
from tiercel.models.scripted import Scripted, scripted
from tiercel.report.reading_board import board_page

pytestmark = pytest.mark.usefixtures("shared_quiz")

FEW = FrameSource(frames=4)


def own_rows():
    return [row for row in reading_board.board().rows if not row.published]


def test_the_interval_is_by_frame():
    together, apart = [[1] * 8, [0] * 8] * 20, [[1], [0]] * 160
    assert astuple(by_frame(together)) == pytest.approx((0.5, 0.35, 0.65), abs=0.03)
    assert astuple(by_frame(apart)) == pytest.approx((0.5, 0.445, 0.555), abs=0.01)


def test_the_delta_runs_every_control_on_the_same_questions():
    delta = measuring.delta(reader(), FEW)
    assert (delta.points, delta.low, delta.questions, delta.regime_id) == (100, 89.1, 32, REGIME.id)
    assert {score.arm: score.accuracy for score in delta.arms} == {"percept": 1} | {
        one.minus: 0 for one in delta.versus
    }
    assert (len(delta.arms), len(delta.by_tier), len(delta.token_share)) == (10, 3, 3)
    sizes = {one.arm: (one.calls, one.held) for one in delta.arms}
    assert (sizes["percept"], sizes["alpaca-uncut"], sizes["no-screen"]) == ((1, 1), (8, 1), (0, 0))
    assert sizes["alpaca"][1] < 1


def test_the_delta_is_against_the_best_arm_with_the_same_facts_and_may_be_negative():
    def prefers_ibkr(prompt):
        return truths[prompt[-1].text.rpartition("Question: ")[2]] if "conid" in prompt[-1].text else ""

    truths = {one.text: one.answer for one in sheets("gate")[0].questions}
    delta = measuring.delta(scripted(prefers_ibkr), FrameSource(frames=1), ["ibkr", "minified", "ibkr-uncut"])
    assert (delta.against, delta.points) == ("ibkr-uncut", -100)
    assert f"{delta.points:+.1f} points" in delta.sentence


def test_a_failed_call_is_never_scored_and_the_run_resumes_after_it():
    def model(calls):
        def answer(prompt):
            if len(backend.prompts) > calls:
                raise ModelFailure("provider-error", "down", "Try later.")
            return reply(prompt)

        backend = Scripted(answer)
        backend.card = replace(backend.card, version="1")
        return Model(backend)

    with pytest.raises(ModelFailure, match=r"(?s)at Frame 2 of the arm percept, down.*answers so far are kept"):
        measuring.delta(model(13), FEW, ["minified"])
    assert not own_rows()
    resumed = model(1000)
    assert measuring.delta(resumed, FEW, ["minified"]).points == 100
    assert resumed.meter.calls == 2 * 32 - 13


def test_the_tournament_keeps_the_control_and_prices_each_arm():
    model = reader(settings=Settings(price=Price(Decimal(3), Decimal(15))))
    result = measuring.tournament(model, FEW, ["dense"])
    control, dense = result.standings
    assert (control.arm, dense.arm) == ("percept", "dense")
    assert result.versus[0].points == pytest.approx(100 * (dense.accuracy - 1), abs=0.1) and dense.accuracy < 0.2
    assert dense.tokens < control.tokens
    assert control.per_thousand_tokens == pytest.approx(1000 / control.tokens, abs=0.01)
    assert control.per_dollar == pytest.approx(1e6 / 3 / (control.tokens + 100), rel=0.1)


def test_two_panes_can_be_screened_out_where_neither_is_alone():
    def swamped(prompt):
        return "" if "velocity over" in prompt[-1].text and "Peer KO" in prompt[-1].text else reply(prompt)

    screen = measuring.pane_screen(scripted(swamped), FEW, ["velocity", "peers", "regime"])
    assert len(screen.sets) == 6
    (out,) = (one for one in screen.sets if one.screened_out)
    assert (out.panes, out.interaction.points) == (("velocity", "peers"), -100)
    assert all(one.score.tokens > screen.control.tokens for one in screen.sets)


def test_a_cut_arm_is_never_the_control():
    assert measuring.delta(reader(), FEW, ["ibkr"]).against == "minified"
    with pytest.raises(BadInput, match="unknown-arm"):
        measuring.delta(reader(), FEW, ["dense"])


def test_booklets_hold_no_answer_and_their_replies_are_marked(cli, tmp_path):
    key, kept, mine = tmp_path / "key.json", tmp_path / "answers.json", tmp_path / "replies.txt"
    made = cli("reading", "booklets", "--frames", 2, "--arm", "minified", "-o", tmp_path, "--key", key, "--json").json
    text, lines = Path(made["booklets"]["percept"]).read_text(), []
    for part, sheet in enumerate(sheets("gate")[:2], 1):
        asked = [f"{part}.{at}: {one.text}" for at, one in enumerate(sheet.questions, 1)]
        assert "\n".join([sheet.screen, "", "Questions:", *asked, ""]) in text
        lines += [f"{part}.{at}: {one.answer}" for at, one in enumerate(sheet.questions, 1)]
    (blank := tmp_path / "blank.txt").write_text("".join(line.partition(" ")[0] + "\n" for line in lines))
    mark = "reading", "mark", "--key", key, "--model", "far", "--replies", f"percept={mine}"

    mine.write_text("My answers:\r\n" + "\r\n".join(lines), encoding="utf-8-sig")
    delta = cli(*mark, "--replies", f"minified={blank}", "--answers", kept, "--json").json
    assert (delta["model"], delta["points"], delta["questions"]) == ("far", 100, 16)
    assert measuring.rescore([kept])[0].result.points == 100
    assert "bad-replies" in cli(*mark).err
    for changed, fault in ((lines[1:], "no reply to 1.1"), ([*lines, "2.3: 0"], "two replies to 2.3")):
        mine.write_text("\n".join(changed))
        assert fault in cli(*mark, "--replies", f"minified={blank}").err


def test_a_tournament_is_sat_in_booklets_on_the_training_half(cli, tmp_path):
    key, right, blank = tmp_path / "key.json", tmp_path / "right.txt", tmp_path / "blank.txt"
    cli("reading", "booklets", "--tournament", "--frames", 1, "--arm", "md", "-o", tmp_path, "--key", key)
    questions = list(enumerate(sheets("training")[0].questions, 1))
    right.write_text("".join(f"1.{at}: {one.answer}\n" for at, one in questions))
    blank.write_text("".join(f"1.{at}:\n" for at, _ in questions))
    replies = "--replies", f"percept={blank}", "--replies", f"md={right}"
    result = cli("reading", "mark", "--key", key, "--model", "far", *replies, "--json").json
    assert [(one["arm"], one["accuracy"]) for one in result["standings"]] == [("md", 1), ("percept", 0)]


def test_accuracy_for_each_token_is_a_rate(cli, tmp_path):
    result = measuring.tournament(reader(), FEW, ["md"])
    measuring.save_answers(result.measurement_id, tmp_path / "a.json")
    shown = cli("reading", "rescore", tmp_path / "a.json").out
    assert f"{result.standings[0].per_thousand_tokens:.3f}" in shown.split()


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["audit", "--frames", 127], "too-few-frames"),
        (["quiz", "--frames", 0], "bad-setting"),
        (["quiz", "--symbol", "KO"], "usage"),
        (["train", "--model", "a/b", "-o", "out", "--judgment", "--lora", "reader", "--rank", 4], "usage"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(cli, args, code):
    outcome = cli("reading", *args, "--json")
    assert (outcome.code, json.loads(outcome.err)["code"]) == (2, code)


def test_raw_answers_are_marked_afresh(cli, tmp_path):
    script, kept = tmp_path / "script.json", tmp_path / "answers.json"
    script.write_text('["up"]')
    delta = cli("reading", "delta", "--model", f"scripted:{script}", "--frames", 4, "--answers", kept, "--json").json
    (rescored,) = cli("reading", "rescore", kept, "--json").json["results"]
    assert rescored == {"name": "answers.json", "purpose": "delta", "result": delta}

    raw = json.loads(kept.read_text())
    truths = [[one["answer"] for one in paper["questions"]] for paper in raw["measurement"]["papers"]]
    raw["measurement"]["arms"]["percept"]["replies"] = truths
    kept.write_text(json.dumps(raw))
    assert "answered 100% of 32 questions" in cli("reading", "rescore", kept).out

    truths.pop()
    for damaged, code in ((raw, 2), (raw | {"format": 2}, 4), ([], 2)):
        kept.write_text(json.dumps(damaged))
        assert cli("reading", "rescore", kept).code == code


def test_the_board_lists_each_arm_and_keeps_names_as_text():
    measuring.tournament(reader("<script>alert(1)</script>"), FEW, ["md"])
    assert [row.score.arm for row in own_rows()] == ["percept", "md"]
    page = board_page(replace(reading_board.board(), rows=tuple(own_rows())))
    assert "&lt;script&gt;alert(1)" in page and "<script>alert(1)" not in page
    assert f"chart-{own_rows()[0].measurement_id}" in page


def test_a_perfect_score_is_not_certain():
    assert astuple(share_by_frame([[1] * 8] * 20, REGIME.id)) == (1, 0.9772, 1)
    assert astuple(share_by_frame([[0] * 8] * 20, REGIME.id, least=-1)) == (0, -0.0228, 0.0228)
