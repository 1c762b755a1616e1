"""The thin front end: a text's quantities, their units, and what is asked. It knows no phrasings."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from tiercel.solver.free.facts import Fact, facts
from tiercel.solver.free.numerals import Kind, Numeral, numerals
from tiercel.solver.free.words import Word, split, stems_of, words_of

Role = Literal["amount", "difference", "factor", "rate"]

_ASKING = words_of("how what calculate find determine compute")
_COMPARING = words_of(
    "more less fewer older younger longer shorter taller heavier lighter faster slower cheaper higher"
)
_MONEY = stems_of("money cost pay spend earn profit price save change charge owe worth dollar revenue income salary")


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction
    kind: Kind
    # The words that state it or call for it. An implied number may have none.
    places: range
    unit: str = ""
    per: str = ""
    role: Role = "amount"
    fact: str = ""

    @property
    def stated(self) -> bool:
        return not self.fact


@dataclass(frozen=True, slots=True)
class Extraction:
    text: str
    words: Sequence[Word]
    quantities: Sequence[Quantity]
    # The words of the question, and the unit that it asks for.
    asked: Sequence[int]
    target: str

    @property
    def stated(self) -> list[int]:
        return [index for index, quantity in enumerate(self.quantities) if quantity.stated]

    def clause(self, quantity: Quantity) -> list[Word]:
        return [word for word in self.words if quantity.places and word.clause == self.words[quantity.places[0]].clause]

    def quote(self, quantity: Quantity) -> str:
        """The words that a quantity rests on."""
        clause = [word for word in self.clause(quantity) if word.text not in ",.;:?"]
        if not clause:
            return ""
        return self.text[clause[0].start : max(clause[-1].end, self.words[quantity.places[-1]].end)]


def extract(text: str) -> Extraction:
    words = split(text)
    asked = _question(words)
    stated = [_stated(numeral, words) for numeral in numerals(words)]
    implied = [_implied(fact) for fact in facts(words, asked)]
    return Extraction(text, words, stated + implied, asked, _target([words[at] for at in asked]))


def _question(words: Sequence[Word]) -> list[int]:
    marks = [word.sentence for word in words if word.text == "?"]
    sentence = marks[-1] if marks else words[-1].sentence if words else 0
    places = [at for at, word in enumerate(words) if word.sentence == sentence]
    opening = next((at for at in places if words[at].text in _ASKING), None)
    if opening is None:
        return places if marks else []
    return [at for at in places if at >= opening]


def _target(question: Sequence[Word]) -> str:
    texts = [word.text for word in question]
    content = [word.stem for word in question if word.content and word.text not in _ASKING]
    if texts[:2] == ["how", "many"] and content:
        return content[0]
    if texts[:2] == ["how", "old"]:
        return "year"
    return "dollar" if _MONEY.intersection(content) and "time" not in texts else ""


def _stated(numeral: Numeral, words: Sequence[Word]) -> Quantity:
    value, kind, first, last = numeral
    clause = words[first].clause
    after = [word for word in words[last + 1 : last + 9] if word.clause == clause and word.text != "-"]
    before = [word for word in words[max(first - 9, 0) : first] if word.clause == clause]
    unit = "dollar" if kind == "money" else _unit(after) if kind == "count" else ""
    per = _per(before, after) if kind in ("money", "count", "factor") else ""
    role: Role = "amount"
    if kind in ("percent", "fraction", "factor", "group"):
        role = "factor"
    elif any(word.text in _COMPARING for word in after[:3]) and any(word.text == "than" for word in after):
        role = "difference"
    elif per:
        role = "rate"
    return Quantity(value, kind, range(first, last + 1), unit, per if per != unit else "", role)


def _unit(after: Sequence[Word]) -> str:
    """The head of the noun phrase that follows: its first plural, or else its first word."""
    phrase: list[Word] = []
    for word in after[:4]:
        if word.content:
            phrase.append(word)
        elif phrase or word.text not in ("more", "fewer", "less", "of", "the", "additional", "extra", "other"):
            break
    return next((word.stem for word in phrase if word.text.endswith("s")), phrase[0].stem if phrase else "")


def _per(before: Sequence[Word], after: Sequence[Word]) -> str:
    if after and after[0].text == "mph":
        return "hour"
    for at, word in enumerate(after[:-1]):
        if word.text[0].isdigit():
            break
        marks = word.text in ("per", "each", "every", "/") or (word.text in ("a", "an") and at < 3)
        if marks and after[at + 1].content and after[at - 1].text not in ("on", "for", "in", "of", "with", "at"):
            return after[at + 1].stem
        if word.text in ("per", "each", "every") and after[at + 1].content:
            return after[at + 1].stem
    opening = next((at for at, word in enumerate(before) if word.text in ("each", "every")), len(before))
    return next((word.stem for word in before[opening:] if word.content), "")


def _implied(fact: Fact) -> Quantity:
    places = range(0) if fact.at is None else range(fact.at, fact.at + 1)
    return Quantity(fact.value, "fact" if fact.per else "implied", places, fact.unit, fact.per, fact=fact.name)
