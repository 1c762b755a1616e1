"""The second reader of controlled English, against docs/controlled-english.md."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from tiercel.solver.english.lane import attempt
from tiercel.solver.english.second import read
from tiercel.solver.english.second.reader import parse
from tiercel.solver.english.vocabulary import UnitFact, Units

# Each line is `answer | problem`.
PROBLEMS = [
    line.split(" | ") for line in Path(__file__).with_name("second_reader_problems.txt").read_text().splitlines()
]
HOW_MANY = " How many pens does Tom have now?"


@pytest.mark.parametrize(("answer", "text"), PROBLEMS)
def test_problems_in_the_language_are_answered(answer, text):
    assert attempt(text).answer == Decimal(answer)


@pytest.mark.parametrize(
    ("words", "value"),
    [("1,200", 1200), ("twenty-five", 25), ("two thousand three hundred and six", 2306), ("half a dozen", 6)],
)
def test_a_number_is_one_given_that_cites_its_words(words, value):
    text = f"Tom has {words} pens. How many pens does he have?"
    (given,) = parse(text, Units()).givens
    assert (given.value, given.role, given.owners, text[slice(*given.span)]) == (value, "state", ("Tom",), words)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Tom has 9 pens. Tom never loses 2 pens." + HOW_MANY, "reading stopped"),
        ("Tom has 9 pens. Tom is happy. Tom loses 2 pens." + HOW_MANY, "reading stopped"),
        ("Tom has 9 pens. Tom loses 1,2 pens." + HOW_MANY, "reading stopped"),
        ("Tom has 9 pens. Tom loses -2 pens." + HOW_MANY, "reading stopped"),
        ("Tom has 9 pens. Loses 2 pens." + HOW_MANY, "no subject"),
        ("Tom has 9 pens. Ann has 3 pens. He loses 2 pens." + HOW_MANY, "one person"),
        ("Tom has 9 pens and 3 hats. He loses 2." + HOW_MANY, "more than one counted thing"),
        ("Tom has 9 pens. He loses 1 pen. He loses half of them." + HOW_MANY, "'remaining'"),
        ("Tom has 9 pens. He loses 1 pen. How many pens did he have?", "before the change or after"),
        ("Tom spends $10. He saves half of the rest. How much does he save?", "remains"),
        ("Tom buys 3 boxes of 12 pens for $2 each. How much does he spend?", "each box or each pen"),
        ("Tom earns $15 per hour. How much does he earn in 2 days?", "no pace per day"),
        ("Tom buys 2 contracts at $3. What is the cost?", "multiplier"),
        ("Tom shorts 10 shares at $5. The target is $4. What is the profit?", "short sale"),
        ("Tom buys 10 shares at $5. Ann buys 10 shares at $6. What is Ann's total cost?", "not every trade"),
        ("The entry is $5. The position is 9. The fee is $1 per trade. What is the break-even?", "once or twice"),
        ("Ann has 20 sweets. Tom eats 3 sweets. How many sweets are left?", "nothing has changed"),
        ("The account has $900. Tom loses $80. How much money is left in the account?", "nothing has changed"),
        ("The account has $900. Tom buys 10 shares at $5 from Ann. What is the balance?", "could be that of"),
        ("The dividend is $0.50 per share. The bonus is twice the dividend. What is the bonus?", "needs 'times'"),
        (
            "The dividend is $2 per share. Raj owns 20 shares. He sells them. What is the total dividend?",
            "no one count",
        ),
        ("The strike is $50. The premium is $3. What is the break-even price?", "no kind of option"),
        ("The stop is 8 ticks. The point value is $50. The position is 2. What is the risk?", "ticks need"),
        ("The stop is 8 points. The tick value is $5. The position is 2. What is the risk?", "ticks need"),
        ("Ann buys 10 shares at $2. She sells them at $3. The fee is 1%. What is her profit?", "or both"),
        ("Tom has 9 shares and sells 2 at $5. The fee is $1 per share. What are the proceeds?", "size of an order"),
        ("The commission is $5 per trade. What is the total commission?", "how often"),
        ("The speed is 50 miles per hour. The time is 2 days. What is the distance?", "cannot be run"),
        ("The wage is $20 per hour. Tom works 2 days. How much does Tom earn?", "cannot be run"),
        ("Tom's wage is $20 per hour. Ann works 2 hours. How much does Ann earn?", "nothing says"),
        ("The revenue is $9. The income is $8. The cost is $6. What is the profit?", "more than one revenue"),
        ("Tom has 10 pens. The cost is $5. The selling price is $7. What is the profit?", "one thing or"),
        ("The profit per share is $2. The position is 5 contracts. What is the total profit?", "number of contracts"),
        ("The loan is $2,000. The interest rate is 6. What is the interest?", "in that way"),
        ("Each worker earns $50. How much does each worker pay?", "what each worker pays"),
        ("There are 5 hens. Each hen gives 4 eggs. How many eggs do the hens need?", "who needs"),
        ("A book costs $13. Ann pays with $20. How much change does Tom get?", "only Ann"),
        ("The bill is $20 per person. 4 friends split the bill equally. How much does each friend pay?", "no amount"),
        ("The car travels 100 miles in 2 hours. What is the speed of the train?", "only speed"),
    ],
)
def test_all_else_is_refused_with_its_cause(text, why):
    (feature,) = read(text).unsupported_features
    assert why in feature


def test_every_word_must_be_accounted_for():
    text = "Tom has $20. He buys 3 pens for $2 each. How much money does he have left?"
    words = text.split()
    assert not read(" ".join(words)).unsupported_features
    for place in range(len(words) + 1):
        assert read(" ".join([*words[:place], "not", *words[place:]])).unsupported_features


def test_a_missing_conversion_names_both_units_and_a_fact_supplies_it():
    text = "How many yards are in 3 furlongs?"
    assert read(text).unsupported_features == ("missing-conversion: furlong, yard",)
    assert attempt(text, [UnitFact("furlong", Fraction(220), "yard")]).answer == 660
