"""Whether a reply is right. It must commit to one value, however that is spelt.

An exported task carries a copy of this module, so it imports only the standard library.
"""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

_CENT = Decimal("0.01")
# A sum of money is right to the nearest cent. A distance between prices is not one.
_MONEY = re.compile(r"dollars(?! apart)")
_NUMBER = re.compile(r"(-\s?\$?\s?|\$\s?-|\(\$)?(\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)")
# The digits of `10:35` and `5m` are not values.
_NO_VALUE = re.compile(r"\d{1,2}:\d\d(?::\d\d)?|\b\d+[- ]?(?:min(?:ute)?s?\b)")
_HEDGE = re.compile(
    r"[?~≈±<>≤≥]|\+/-|n't\b|\b(?:or|either|maybe|perhaps|possibl[ey]|probabl[ey]|likely|might|may|could|about|around"
    r"|approx\w*|roughly|nearly|almost|ish|least|guess|think|believe|assum\w+|seems?|appears?|estimated?|unsure"
    r"|uncertain|unclear|unknown|cannot|unable|sorry|not|never|neither|than|over|under|if|presum\w+|suppos\w+"
    r"|apparently|suspect|reckon|circa|ballpark|thereabouts|somewhere|something like|d say|would say|at most)\b"
)
# "Below 5" is a bound, and "5 below the high" a value.
_BOUND = re.compile(r"\b(?:above|below|near|close to|up to|upwards of|within|towards?)\W+\d|\d(?:\+(?! ?\d)|ish\b)")
# "No, it is" and "the answer is no" say no. "No idea" does not.
_NO = re.compile(r"\bno\b(?![ -]+(?!it\b|the\b)[a-z])")
_DENIAL = re.compile(r"(?:\bnot|n't)(?= in the money|\W*$)")
_SCALED = re.compile(
    r"\d\s?(?:%|[kmb]\b|e[-+]?\d|percent|cents?\b|thousand|million|billion)|\b(?:negative|minus) \$?\d"
)


def numbers(text: str) -> set[Decimal]:
    found = _NUMBER.findall(_NO_VALUE.sub(" ", text))
    return {Decimal(f"{'-' if sign else ''}{digits.replace(',', '')}") for sign, digits in found}


def mark(question: str, answer: str, choices: Sequence[str], reply: str) -> bool:
    """A sentence is fine, and may repeat the question's strike. A hedge, a refusal or a second value is not."""
    text = reply.lower().replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if answer == "no":
        # "No, it is not" is no hedge.
        text = _DENIAL.sub("", text) if _NO.search(text) else ""
    if _HEDGE.search(text):
        return False
    if choices:
        return set(re.findall("[a-z]+", text)) & set(choices) == {answer}
    if _SCALED.search(text) or _BOUND.search(text):
        return False
    given, truth = numbers(text) - numbers(question), Decimal(answer)
    cents = [truth.quantize(_CENT, way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)] if _MONEY.search(question) else []
    return any(given == {right} for right in (truth, *cents))
