"""Controlled English on problems that were written without sight of its readers, and the licence that they earned."""

from fractions import Fraction
from itertools import islice

import pytest

from bench import english_copies
from bench.english_cases import cases
from bench.english_written import evaluate, problems
from tiercel.solver.english.lane import CLASS, lane
from tiercel.store.store import Store
from tiercel.trust.evidence import replay_shipped, shipped_cases
from tiercel.trust.licences import standing

WRITTEN = problems()


def test_every_label_is_what_its_working_gives():
    assert len({problem["question"] for problem in WRITTEN}) == 300
    assert [each for each in WRITTEN if evaluate(each["working"]) != Fraction(each["answer"])] == []


@pytest.mark.parametrize("step", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_nine_in_ten_are_answered_and_none_wrongly(step):
    outcomes = [outcome for outcome, _ in english_copies.marked(english_copies.as_written, WRITTEN[::step])]
    assert "wrong" not in outcomes
    assert outcomes.count("right") >= 0.9 * len(outcomes)


@pytest.mark.parametrize("step", [29, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", english_copies.KINDS[1:])
def test_no_altered_copy_is_answered_wrongly(kind, step):
    marked = list(english_copies.marked(kind, WRITTEN[::step]))
    assert marked
    assert [text for outcome, text in marked if outcome == "wrong"] == []


def test_a_false_label_is_marked_wrong():
    mislabelled = {"question": "Omar has 31 pens and loses 7. How many pens does he have?", "working": "[31]+[7]"}
    assert list(english_copies.marked(english_copies.as_written, [mislabelled])) == [("wrong", mislabelled["question"])]


def test_a_fresh_home_is_licensed_by_the_release():
    with Store() as store:
        record = standing(store, lane(), CLASS)
    assert (record.status, record.wrong) == ("licensed", 0)
    assert record.correct >= 657


def test_the_evidence_is_the_written_problems_and_those_of_its_seed():
    shipped = [case.source for case in shipped_cases(lane())]
    assert shipped[:300] == [problem["question"] for problem in WRITTEN]
    assert set(shipped[300:]) <= {case["question"] for case in islice(cases(2), 840)}


@pytest.mark.slow
def test_the_shipped_licence_replays():
    assert replay_shipped(lane()) == len(shipped_cases(lane()))
