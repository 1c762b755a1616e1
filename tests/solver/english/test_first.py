from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.solver.english.problems import DOUBTFUL, REFUSED, SERVED
from tiercel.base.errors import Refused
from tiercel.solver.english import first, oracle
from tiercel.solver.english.derivation import solve
from tiercel.solver.english.lane import outcome
from tiercel.solver.english.vocabulary import BUILT_IN, UnitFact, Units
from tiercel.trust.equivalence import Reason, Verdict
from tiercel.trust.gate import Decision


def alone(text, facts=()):
    """What the lane would report if the second reader agreed with the first."""
    structure = first.read(text, facts)
    if structure.unsupported_features:
        return outcome(text, Decision(Verdict(Reason.UNSUPPORTED_FEATURE_MISMATCH), None, None, (structure,)))
    try:
        return outcome(text, Decision(Verdict(), None, solve(structure), (structure,)))
    except Refused:
        return outcome(text, Decision(Verdict(Reason.MISSING_TARGET), None, None, (structure,)))


@pytest.mark.parametrize(("gold", "text"), SERVED)
def test_the_solver_and_the_arbiter_reach_the_answer(gold, text):
    attempt = alone(text)
    assert attempt.refusal is None
    assert attempt.answer == Fraction(gold) == Fraction(oracle.answer(text, attempt.structure))


@pytest.mark.parametrize(("code", "text"), REFUSED, ids=lambda value: value[:60])
def test_a_doubtful_problem_is_refused_with_its_cause(code, text):
    attempt = alone(text)
    assert attempt.answer is None
    assert attempt.refusal.code == code, attempt.refusal


@pytest.mark.parametrize("text", DOUBTFUL)
def test_wording_that_could_mean_something_else_is_refused(text):
    assert alone(text).refusal.code in ("unreadable", "unused-quantity")


def test_a_fact_turns_a_knowledge_refusal_into_an_answer():
    text = "Tom walks 3 furlongs. How many yards does Tom walk?"
    refusal = alone(text).refusal
    assert (refusal.diagnosis, refusal.missing) == ("knowledge", ("furlong", "yard"))
    assert alone(text, [UnitFact("furlong", Fraction(220), "yard")]).answer == 660


def test_each_step_cites_its_words():
    attempt = alone("Tom has 5 apples. Ann has 4 pens. Tom eats 2 apples. How many apples does Tom have left?")
    assert [step.words for step in attempt.steps][:2] == ["Tom has 5 apples", "Tom eats 2 apples"]
    assert attempt.steps[1].text.endswith("5 - 2 = 3")
    assert [step.words for step in attempt.excused] == ["4"]


def test_the_unit_facts_are_pints():
    import pint

    registry, units = pint.UnitRegistry(), Units()
    for fact in BUILT_IN[1:]:
        if fact.unit not in ("decade", "century"):
            assert registry.Quantity(1, fact.unit).to(fact.of).magnitude == pytest.approx(float(fact.size))
    assert units.factor("mile", "kilometer") == Fraction("1.609344")


WORDS = sorted({word for _, text in SERVED for word in text.replace("?", " ?").split()})


@settings(max_examples=300)
@given(st.sampled_from(SERVED), st.integers(0, 40), st.sampled_from([*WORDS, ""]))
def test_a_changed_word_gives_an_answer_or_a_refusal_and_never_an_error(case, place, word):
    words = case[1].split()
    words[place % len(words)] = word
    attempt = alone(" ".join(words))
    assert (attempt.answer is None) != (attempt.refusal is None)
