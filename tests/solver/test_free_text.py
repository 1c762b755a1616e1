from fractions import Fraction

import pytest

from tiercel.solver.free.attempt import case_key
from tiercel.solver.free.derivation import Leaf, combine
from tiercel.solver.free.elimination import failures, unused
from tiercel.solver.free.extraction import extract
from tiercel.solver.free.formula import formula
from tiercel.solver.free.grounding import ground
from tiercel.solver.free.telling import tell


def stated(text):
    return [quantity for quantity in extract(text).quantities if quantity.stated]


def step(text, left, operator, right):
    """One step on the quantities with these values."""
    extraction = extract(text)
    values = [quantity.value for quantity in extraction.quantities]
    operands = [Leaf(values.index(Fraction(value)), Fraction(value)) for value in (left, right)]
    return combine(operator, *operands), extraction


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("$1,250.50 and .5 of 12.5%", "2501/2 1/2 1/8"),
        ("twenty-five cats, two hundred and six dogs, 3 million ants", "25 206 3000000"),
        ("1 1/2 cups, two and a half miles, ¾ of it", "3/2 5/2 3/4"),
        ("twice as many, half, two-thirds, a dozen", "2 1/2 2/3 12"),
        ("three quarters and three quarters of a pie on the 2nd day", "3 3/4"),
        ("10/0", "10 0"),
    ],
)
def test_numbers_are_read_as_people_write_them(text, values):
    assert [str(quantity.value) for quantity in stated(text)] == values.split()


def test_units_and_roles_come_from_the_words():
    wage, more = stated("Ann earns $12 an hour. Bo has 3 more apples than Ann.")
    assert (wage.unit, wage.per, wage.role, more.role) == ("dollar", "hour", "rate", "difference")


def test_a_conversion_is_offered_only_when_the_words_call_for_it():
    def values(text):
        return {quantity.value for quantity in extract(text).quantities}

    assert 60 in values("He ran for 2 hours. How many minutes is that?")
    assert 60 not in values("He ran for 2 hours. How far is that?")


@pytest.mark.parametrize(
    ("text", "left", "operator", "right", "failed"),
    [
        ("Ann has 5 pens and buys 7 pens. How many pens are there?", 5, "+", 7, ()),
        ("Ann has 5 pens. How many pens are there?", 5, "*", 3, ("grounding",)),
        ("Ann works 5 hours for $7. What is it?", 5, "+", 7, ("units",)),
        ("Ann has 5 pens, buys 7 pens and loses 4 pens. How many pens are there?", 5, "+", 7, ("coverage",)),
        ("Ann has 5 pens. Bo has 7 more pens than Ann. How many pens has Bo?", 5, "*", 7, ("tell_back",)),
        ("A hat costs $50. It is 20% off. What does it cost?", 50, "-", "1/5", ("tell_back",)),
    ],
)
def test_each_of_the_four_tests_can_fail_alone(text, left, operator, right, failed):
    assert failures(*step(text, left, operator, right)) == failed


def test_a_count_of_the_parts_is_excused():
    derivation, extraction = step("Ann has two bags, with 5 pens and 7 pens. How many pens are there?", 5, "+", 7)
    assert list(unused(derivation, extraction).values()) == ["it counts the parts that are summed"]


def test_a_step_is_told_with_its_operation_and_words():
    (line,) = tell(*step("Ann has 5 pens. Bo has 7 more pens than Ann. How many pens has Bo?", 5, "+", 7))
    assert line.text == "compare_additive: 5 + 7 = 12"
    assert line.words == ("Ann has 5 pens", "Bo has 7 more pens than Ann")


def test_every_way_of_writing_a_discount_is_one_formula():
    extraction = extract("A coat costs $60. It is 25% off. What does it cost?")
    ways = (
        "60 * 25/100 = 15\n60 - 15 = 45",
        "<<60*.75=45>>",
        "100 - 25 = 75\n$60 x 75% = $45",
        "60/4 = 15\n60-15 = 45",
    )
    assert len({formula(ground(extraction, way, Fraction(45)), extraction) for way in ways}) == 1


@pytest.mark.parametrize("worked", ["60 - 17 = 43", "60 * 25% = 43", "43", "60 / 0 = 43"])
def test_a_foreign_number_or_wrong_arithmetic_grounds_nothing(worked):
    assert ground(extract("A coat costs $60. It is 25% off. What does it cost?"), worked, Fraction(43)) is None


def test_other_names_and_numbers_are_the_same_case():
    texts = ("Ann has 5 pens. How many has she?", "Bo has nine pens. How many has he?", "Bo lost 9 pens. How many?")
    first, copy, other = (case_key(extract(text)) for text in texts)
    assert first == copy != other
