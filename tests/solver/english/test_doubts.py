"""Wording on which both readers could reach one wrong answer, each beside a plain wording that is answered."""

import pytest

from tiercel.solver.english.lane import attempt

SPEND = " How much does Tom spend?"
CONTRACTS = "The trader buys 2 contracts at $3. The multiplier is 100."
RATIO = " The stop is $2 per share. What is the reward-to-risk ratio?"
SIZE = " The stop is $1 per share. How many shares can be bought?"


@pytest.mark.parametrize(
    ("text", "doubtful", "plain", "answer"),
    [
        ("Tom buys {} pens for $2 each." + SPEND, "a few", "3", 6),
        ("Tom has {} red apples and 3 green apples. How many apples does Tom have?", "a few", "4", 7),
        ("A fund buys {} shares at $5. What is the cost?", "2 billion", "2,000,000,000", 10**10),
        ("A fund buys {} shares at $2. What is the cost?", "5 k", "five thousand", 10_000),
        ("Tom buys {} pens for $2 each." + SPEND, "a lot of", "2 boxes of", 4),
        ("Tom buys 3 dozen donuts for $8 {}." + SPEND, "each", "per donut", 288),
        ("A worker earns $10 per hour. How much {} earn in 2 hours?", "do the workers", "does the worker", 20),
        ("A boy has 3 apples. How many apples {} have?", "do the boys", "does the boy", 3),
        ("A box weighs 3 pounds. How much {} weigh?", "do the boxes", "does the box", 3),
        ("A ticket costs $5. How much {}?", "are the tickets", "is the ticket", 5),
        ("The cost of {} is $30. Tom buys 3 tickets." + SPEND, "the tickets", "a ticket", 90),
        ("Tom has {}. A shirt costs $5. The tax is 10%. What is the total cost?", "3 shirts", "$9", 5.5),
        ("Tom has {}. He buys 50 shares at $10. The stop is at $8. What is the risk?", "100 shares", "$900", 100),
        ("Tom has $100. He earns $50. He {} $20. How much money does he have now?", "saves", "finds", 170),
        (CONTRACTS + " The {} $5. What is the profit?", "stock rises to", "exit is", 400),
        ("The premium is $2. The position is 5.{} What is the cost?", "", " The multiplier is 100.", 1000),
        ("The trader buys 5 {}. What is the cost?", "futures at $2 each", "shares at $2 each", 10),
        (
            "The position is 2. The stop is {}. The multiplier is 50. What is the risk?",
            "$9 per contract",
            "9 points",
            900,
        ),
        ("The premium is {}. The call strike is $50. What is the break-even?", "$300 per contract", "$3", 53),
        ("The trader buys 100 shares at $50. The stop is {}. What is the risk?", "at $52", "at $48", 200),
        (
            "The entry is $50. Tom buys 100 shares. The stop is 2% {} the entry. What is the risk?",
            "above",
            "below",
            100,
        ),
        ("The entry is $50. The stop is at $48.{} The position is 9. What is the risk?", " It rises by $3.", "", 18),
        ("The entry is $50. The target is {}." + RATIO, "$6 per share", "$56 per share", 3),
        ("The entry is $8. The target is {}." + RATIO, "10 points", "$10", 1),
        ("The entry is $5. The position is 10. The profit target is {}. What is the profit?", "$500", "$7", 20),
        ("The {} is $100,000. The risk is 1% of the account." + SIZE, "buying power", "capital", 1000),
    ],
)
def test_the_doubtful_wording_is_refused_and_the_plain_one_answered(text, doubtful, plain, answer):
    assert attempt(text.format(doubtful)).answer is None
    assert attempt(text.format(plain)).answer == answer
