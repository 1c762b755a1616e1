"""What the text has said so far: who has what, who did what, and the equations between them."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from tiercel.solver.english.first.templates import plain
from tiercel.solver.english.first.tokens import Token
from tiercel.solver.english.problem import (
    Condition,
    Equation,
    Expression,
    Given,
    MissingConversion,
    Operation,
    Span,
    Unknown,
    Unreadable,
)
from tiercel.solver.english.vocabulary import WORDS, Units, singular

MONEY = "money"
TWO = Fraction(2)
_PEOPLE = frozenset(WORDS["people"].split())


def add(*operands: Expression) -> Expression:
    return Operation("add", operands)


def subtract(left: Expression, right: Expression) -> Expression:
    return Operation("subtract", (left, right))


def multiply(*operands: Expression) -> Expression:
    return Operation("multiply", operands)


def divide(left: Expression, right: Expression) -> Expression:
    return Operation("divide", (left, right))


def moved(old: Expression, up: bool, amount: Expression) -> Expression:
    return add(old, amount) if up else subtract(old, amount)


def is_person(owner: str) -> bool:
    return owner[0].isupper() or owner.split()[-1] in _PEOPLE


def is_lot(thing: str) -> bool:
    return thing.split()[-1] in ("share", "contract")


class Item(NamedTuple):
    amount: Expression
    thing: str


class Trade(NamedTuple):
    """A purchase or a sale. `each` is None when only the total was given."""

    buying: bool
    owner: str
    item: Item
    each: Expression | None
    total: Expression


class World:
    def __init__(self, text: str, tokens: list[Token], units: Units) -> None:
        self.text, self.tokens, self.units = text, tokens, units
        self.span: Span = (0, 0)
        self.givens: list[Given] = []
        self.equations: list[Equation] = []
        self.conditions: list[Condition] = []
        # The successive values of each holding, keyed (owner, thing), and of each name, keyed ("", name).
        self.values: dict[tuple[str, str], list[Unknown]] = {}
        self.stated: list[tuple[str, str]] = []
        self.changes: dict[tuple[str, str], list[Expression | None]] = defaultdict(list)
        self.deeds: dict[tuple[str, str, str], list[Expression]] = defaultdict(list)
        self.paces: dict[tuple[str, str, str], tuple[Unknown, str]] = {}
        self.trades: list[Trade] = []
        self.labels: dict[tuple[str, str], list[str]] = defaultdict(list)
        # The unit in which each thing was last given, which is empty for one that is counted.
        self.things: dict[str, str] = {}
        self.last_thing = ""
        # What each group holds; the groups that the question unpacks; and the noun after each group's `of`.
        self.contents: dict[str, str] = {}
        self.unpacked: set[str] = set()
        self.made_of: dict[str, str] = {}
        # Whether each owner or name was spoken of in the plural.
        self.plurals: dict[str, bool] = {}
        self.people: list[str] = []
        self.parties: list[str] = []
        self.subject = self.opener = self.last_name = ""
        self.bound: dict[str, str] = {}
        # Marks that one clause leaves for a later one, such as how the commission is charged.
        self.notes: dict[str, str] = {}
        # The holdings that an event has lowered.
        self.lowered: set[tuple[str, str]] = set()
        # The tense of the clause in hand, and the tenses in which each holding or name was spoken of.
        self.tense = ""
        self.tenses: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.tenses_used: set[str] = set()
        # The holdings that have fallen or risen in any way, and the people whose trade the terms describe.
        self.fallen: set[tuple[str, str]] = set()
        self.risen: set[tuple[str, str]] = set()
        self.traders: set[str] = set()
        # What later clauses will measure or price.
        self.measured: set[str] = set()
        self.priced: set[str] = set()
        # The prices that were given for several things at once.
        self.lot_prices: set[str] = set()
        # The row of the verb in each group's clause, the words of each name's value, and the noun of a rate's `per`.
        self.each_does: dict[str, str] = {}
        self.wordings: dict[str, str] = {}
        self.rates: dict[str, str] = {}
        # Each (person, store, thing) drawn on, and the money that someone pays with.
        self.draws: set[tuple[str, str, str]] = set()
        self.tendered: dict[str, Given] = {}
        # What last changed hands in a trade or between two parties, and each (owner, thing) dealt with no one named.
        self.exchanged: dict[tuple[str, str], Expression] = {}
        self.unnamed: set[tuple[str, str]] = set()

    def refuse(self, why: str) -> Unreadable:
        quoted = self.text[slice(*self.span)]
        return Unreadable(f"{why}: {quoted!r}" if quoted else why)

    def token(self, tagged: str) -> Token:
        return self.tokens[int(tagged.split()[0][1:])]

    def wording(self, tagged: str) -> str:
        """A numeral as it was written."""
        return self.text[slice(*self.token(tagged).span)].lower()

    def is_one(self, tagged: str) -> bool:
        return self.wording(tagged) == "one"

    def given(self, tagged: str, **fields: Any) -> Given:
        token = self.token(tagged)
        fields.setdefault("unit", token.unit if token.sign == "$" else "")
        self.givens.append(Given(token.value, token.span, **fields))
        return self.givens[-1]

    def says(self, *words: str) -> bool:
        """Whether those words stand together anywhere in the text."""
        return f" {' '.join(words)} " in f" {' '.join(singular(token.word.lower()) for token in self.tokens)} "

    def noun(self, tagged: str) -> str:
        *modifiers, head = plain(tagged).split()
        if any(singular(word) != word or self.units.family(word) for word in modifiers):
            raise self.refuse(f"{plain(tagged)!r} is not a noun")
        return " ".join([*modifiers, singular(head)])

    def is_counted(self, thing: str) -> bool:
        measured = self.things.get(thing) or thing in self.measured or self.units.family(thing)
        return thing != MONEY and not measured

    def value(self, owner: str, thing: str) -> Unknown:
        """The holding now, or with no owner the named quantity."""
        return self.history(owner, thing)[-1]

    def history(self, owner: str, thing: str) -> list[Unknown]:
        if (owner, thing) not in self.values:
            self.values[owner, thing] = [self._unknown(owner, thing, "")]
        return self.values[owner, thing]

    def has_changed(self, owner: str, thing: str) -> bool:
        return len(self.history(owner, thing)) > 1

    def has(self, name: str) -> bool:
        return ("", name) in self.stated

    def state(self, owner: str, thing: str, value: Expression) -> None:
        self.stated.append((owner, thing))
        self.tenses[owner, thing].add(self.tense)
        self.equate(self.value(owner, thing), value)

    def equate(self, unknown: Unknown, value: Expression) -> None:
        self.equations.append(Equation(unknown, value, self.span))

    def change(self, owner: str, thing: str, up: bool, amount: Expression | None) -> None:
        """With no amount, the holding is spoiled."""
        if self.labels.get((owner, thing)) or any(thing in labels for labels in self.labels.values()):
            raise self.refuse("a thing changes after it was sorted into kinds")
        self._check_order((owner, thing))
        (self.risen if up else self.fallen).add((owner, thing))
        history = self.history(owner, thing)
        history.append(self._unknown(owner, thing, f" after change {len(history)}"))
        self.changes[owner, thing].append(amount)
        if amount is not None:
            self.equate(history[-1], moved(history[-2], up, amount))

    def _check_order(self, key: tuple[str, str]) -> None:
        earlier = self.tenses[key]
        follows = self.opener in ("then", "later", "next", "finally", "after that")
        looks_back = self.tense == "past" and earlier & {"present", "future"} and not follows
        if looks_back or (self.opener == "at first" and earlier):
            raise self.refuse("it may have happened before what was said earlier")
        earlier.add(self.tense)

    def holders(self, thing: str) -> list[str]:
        return list(dict.fromkeys(owner for owner, held in self.stated if owner and held == thing))

    def only(self, candidates: Iterable[str], what: str) -> str:
        found = set(candidates)
        if len(found) != 1:
            raise self.refuse(f"{'more than one' if found else 'no'} {what} fits")
        return found.pop()

    def done(self, owner: str, verb: str, thing: str) -> Expression:
        if amounts := self.deeds.get((owner, verb, thing)):
            return add(*amounts)
        self.suspect_conversion(thing, [key[2] for key in self.deeds if key[:2] == (owner, verb)])
        raise self.refuse(f"the text does not say how much {owner} did")

    def suspect_conversion(self, wanted: str, others: list[str]) -> None:
        """Yards were asked for and only furlongs given."""
        if len(set(others)) == 1 and MONEY not in (wanted, others[0]) and wanted != others[0]:
            units = [self.things.get(thing) or thing for thing in (others[0], wanted)]
            if any(map(self.units.family, units)) and all(map(self._is_bare, (wanted, others[0]))):
                raise MissingConversion(*units)

    def _is_bare(self, thing: str) -> bool:
        return self.is_counted(thing) or self.units.family(thing) is not None

    def _unknown(self, owner: str, thing: str, suffix: str) -> Unknown:
        if not owner:
            return Unknown(f"the {thing.replace('_', ' ')}{suffix}")
        held = "amount" if self.units.family(thing) else thing
        name = f"the {held} count" if self.is_counted(thing) else f"the {held}"
        return Unknown(f"{name}{'' if owner == 'there' else ' of ' + owner}{suffix}", self.is_counted(thing))

    def size(self, group: str, thing: str) -> Unknown:
        return Unknown(f"the {thing} per {group}", self.is_counted(thing))
