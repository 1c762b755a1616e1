import dataclasses
from fractions import Fraction

from tests.solver.english.problems import REFUSED, SERVED
from tiercel.solver.english import first
from tiercel.solver.english.lane import attempt, lane
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.trust.equivalence import Reason
from tiercel.trust.gate import decide


def test_both_readers_size_a_position():
    result = attempt(SERVED[0][1])
    assert result.answer == 500
    assert "The risk per trade is 1% of the account" in [step.words for step in result.steps]


def test_no_doubtful_problem_is_answered():
    assert [text for _, text in REFUSED if attempt(text).answer is not None] == []


def test_a_fact_reaches_both_readers():
    text = "Tom walks 3 furlongs. How many yards does Tom walk?"
    assert attempt(text).refusal.missing == ("furlong", "yard")
    assert attempt(text, [UnitFact("furlong", Fraction(220), "yard")]).answer == 660


def test_one_reader_used_twice_is_refused():
    twice = dataclasses.replace(lane(), read_b=first.read)
    assert decide(twice, SERVED[0][1]).verdict.reason is Reason.READER_NOT_INDEPENDENT


def test_a_present_verb_that_also_begins_a_passive_is_not_taken_for_a_past():
    assert attempt("Maya has 14 stickers. She gets 9 more stickers. How many stickers does she have now?").answer == 23
