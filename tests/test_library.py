"""The public names, each called as a program would."""

import pytest

import tiercel
from tiercel.market.synth import synthesize

PLAN = "PLAN p budget 6R ttl 15:55\n  DO buy 10 shares @ ask+1\nGRADE plan p OVER all FILL strict-cross-v1 VS null\n"


@pytest.fixture(scope="module")
def tape():
    return synthesize(seed=2, step="10m")


def test_every_public_name_resolves():
    assert all(getattr(tiercel, name) for name in tiercel.__all__)
    assert not hasattr(tiercel, "no_such_name")


def test_run_grade_and_trade_agree_on_one_plan(tape, tmp_path):
    (plan := tmp_path / "p.kestrel").write_text(PLAN)
    (replies := tmp_path / "replies.txt").write_text(PLAN.split("GRADE")[0])
    ran = tiercel.run(str(plan), tape, fees="none", r_usd=2000)
    assert tiercel.grade(PLAN, tape, nulls=3, r_usd=2000).grades[0].mean_r == ran.pnl_r
    assert tiercel.trade(f"scripted:{replies}", tape, looks=1, r_usd=2000).fills == ran.fills != []


def test_a_frame_shows_the_position(tape):
    assert "Position quantity: 10" in tiercel.frame(tape, "11:00", plans=PLAN, blind=True).text


def test_read_back_vetoes_a_run(tape):
    text = "PLAN p budget 6R ttl 15:55\n  WHEN spot > 400\n  DO buy 10 shares @ ask+1"
    intent = "Buy {} shares when the price is above 400. Risk 6R."
    assert tiercel.read_back(text, intent.format(10)).agreed
    assert tiercel.run(text, tape, read_back=intent.format(10)).fills
    with pytest.raises(tiercel.Refused, match="100"):
        tiercel.run(text, tape, read_back=intent.format(100))


def test_an_unknown_keyword_is_named(tape):
    with pytest.raises(tiercel.BadInput, match="'rusd'"):
        tiercel.run(PLAN, tape, rusd=5)
