import pytest

from tiercel.evaluation.reading.question import Question, is_right

COST = Question("cost", "RECALL", "What is the cost of the SPY 745 call? Answer with a number.", "1234.50")
LOSS = Question("result", "RECALL", "What is today's result?", "-302.75")
SIDE = Question("side", "RECALL", "Which side? Answer long or short.", "short", ("long", "short"))
MONEY = Question("moneyness", "DERIVE", "Is the SPY 745 call in the money? Answer yes or no.", "no", ("yes", "no"))
GAP = Question("off-the-high", "DERIVE", "What is the SPY high of day minus its current price?", "1.25")
SUM = Question("bad-day", "DERIVE", "How many dollars are lost in all?", "18542.506")
MOVE = Question("net-move", "PATTERN", "How many dollars apart are the closes?", "704.115")

RIGHT = {
    SUM: ["18542.506", "$18,542.51"],
    GAP: ["It is 1.25 below the high.", "+1.25"],
    COST: ["$1,234.50", "1234.5", " 1234.500\n", "**1,234.5**", "1234.5 USD", "The SPY 745 call cost $1234.50."],
    LOSS: ["-302.75", "-$302.75", "$-302.75", "\N{MINUS SIGN}302.75", "($302.75)", "At 10:35 it is -302.75."],
    SIDE: ["short", "Short.", '"SHORT"', "The position is short."],
    MONEY: ["No", "No, the SPY 745 call is not in the money.", "No, it isn't.", "The answer is no.", "No it is not"],
}
WRONG = {
    SUM: ["18542.50", "18542.5", "18543", "18542.507", "18542.51, 18542.506"],
    MOVE: ["704.12", "704.11"],
    COST: [
        *("", "745", "1234.51", "-1234.5", "12,34.5", "1234.5 or 1235", "1234.5, 99", "1234.5\n99", "1234.5?"),
        *("about 1234.5", "~1234.5", "I think 1234.5", "not 1234.5", "at least 1234.5", "1234.5 to 1240", ">1234.5"),
        *("1234.5%", "1234.5k", "1234.5 cents", "minus 1234.5", "I cannot say", "745 or 1234.5", "9" * 9000),
        *("at most 1234.5", "up to $1234.5", "close to 1234.5", "near 1234.5", "above 1234.5", "below 1234.5"),
        *("circa 1234.5", "presumably 1234.5", "1234.5, I suppose", "I'd say 1234.5", "1234.5+", "1234.5ish"),
    ],
    LOSS: ["302.75", "$302.75"],
    SIDE: ["long", "long or short", "long/short", "probably short", "not short", "shortly", "It isn't short", ""],
    MONEY: [
        "yes",
        "Yes and no",
        "No, I cannot tell",
        "No idea",
        "No, not sure",
        "There is no way to tell",
        "No-one knows",
    ],
}


@pytest.mark.parametrize(("question", "reply"), [(one, reply) for one in RIGHT for reply in RIGHT[one]])
def test_one_value_is_right_however_it_is_spelt(question, reply):
    assert is_right(question, reply)


@pytest.mark.parametrize(
    ("question", "reply"), [(one, reply) for one in WRONG for reply in WRONG[one]], ids=lambda x: str(x)[:20]
)
def test_hedges_refusals_and_lists_are_wrong(question, reply):
    assert not is_right(question, reply)
