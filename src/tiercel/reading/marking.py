"""Whether a reply is right. It must commit to one value, however that is spelt."""

import re
from decimal import Decimal

from msgspec import Struct

from tiercel.reading.templates import Tier

_NUMBER = re.compile(r"(-\s?\$?\s?|\$\s?-|\(\$)?(\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)")
# The digits of `10:35` and `5m` are not values.
_NO_VALUE = re.compile(r"\d{1,2}:\d\d(?::\d\d)?|\b\d+[- ]?(?:min(?:ute)?s?\b)")
_HEDGE = re.compile(
    r"[?~≈±<>≤≥]|\+/-|n't\b|\b(?:or|either|maybe|perhaps|possibl[ey]|probabl[ey]|likely|might|may|could|about|around"
    r"|approx\w*|roughly|nearly|almost|ish|least|guess|think|believe|assum\w+|seems?|appears?|estimated?|unsure"
    r"|uncertain|unclear|unknown|cannot|unable|sorry|not|never|neither|than|over|under|if)\b"
)
_DENIAL = re.compile(r"(?:\bnot|n't)(?= in the money|\W*$)")
_SCALED = re.compile(
    r"\d\s?(?:%|[kmb]\b|e[-+]?\d|percent|cents?\b|thousand|million|billion)|\b(?:negative|minus) \$?\d"
)


class Question(Struct, frozen=True, omit_defaults=True):
    """`answer` is one of `choices`, which are in the order that `text` lists them, or else a number."""

    template: str
    tier: Tier
    text: str
    answer: str
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (self.answer in self.choices if self.choices else re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", self.answer)):
            raise ValueError(f"the answer {self.answer!r} is neither a number nor one of the choices")

    @property
    def chance(self) -> float:
        return 1 / len(self.choices) if self.choices else 0.0


def numbers(text: str) -> set[Decimal]:
    found = _NUMBER.findall(_NO_VALUE.sub(" ", text))
    return {Decimal(f"{'-' if sign else ''}{digits.replace(',', '')}") for sign, digits in found}


def is_right(question: Question, reply: str) -> bool:
    """A sentence is fine, and may repeat the question's strike. A hedge, a refusal or a second value is not."""
    text = reply.lower().replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if question.answer == "no":
        # "No idea" is no answer, and "No, it is not" is no hedge.
        text = _DENIAL.sub("", text) if re.match(r"\W*no(?![\w ])", text.strip()) else ""
    if _HEDGE.search(text):
        return False
    if question.choices:
        return set(re.findall("[a-z]+", text)) & set(question.choices) == {question.answer}
    return not _SCALED.search(text) and numbers(text) - numbers(question.text) == {Decimal(question.answer)}
