"""What amounts are of, and which groups hold what."""

from collections.abc import Iterable
from typing import TypeVar

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.syntax import MONEY, Thing
from tiercel.solver.english.vocabulary import Units

T = TypeVar("T")


def only(candidates: Iterable[T], what: str) -> T:
    found = list(candidates)
    if len(found) != 1:
        raise Unreadable(f"the text gives {'more than one' if found else 'no'} {what}")
    return found[0]


def is_security(thing: str) -> bool:
    return thing.split()[-1] in ("share", "contract")


def is_contract(thing: str) -> bool:
    return thing.split()[-1] == "contract"


class Things:
    def __init__(self, units: Units) -> None:
        self.units = units
        self.last = ""
        # The unit last used for each thing named, which is empty for a count.
        self.unit_of: dict[str, str] = {}
        # Each label, and the thing of which it names a part.
        self.labels: dict[str, str] = {}
        # What the `Each` clauses put in each group, and the things that the question is about.
        self.groups: dict[str, Thing] = {}
        self.wanted: tuple[Thing, ...] = ()
        self._contents: dict[str, str] = {}

    def identify(self, thing: Thing) -> str:
        if thing.noun:
            return thing.noun
        if not thing.unit:
            return only((each for each in self.unit_of if self.is_counted(each)), "counted thing for a bare number")
        itself = self.family_itself(thing.unit)
        measured = (each for each, unit in self.unit_of.items() if self.are_akin(unit, thing.unit))
        return only([each for each in measured if each != itself] or [itself], f"substance for {thing.unit!r}")

    def name(self, thing: Thing) -> str:
        """Identify a thing, and remember that it was named."""
        self.last = named = self.identify(thing)
        self.unit_of[named] = thing.unit or self.unit_of.get(named, "")
        if thing.contents and self._contents.setdefault(named, thing.contents) != thing.contents:
            raise Unreadable(f"{named!r} is of two things")
        return named

    def family_itself(self, unit: str) -> str:
        # No noun has brackets, so a family cannot be taken for a group of the same name.
        return f"({self.units.family(unit)})"

    def are_akin(self, unit: str, other: str) -> bool:
        return self.units.family(unit) is not None and self.units.family(unit) == self.units.family(other)

    def is_time(self, unit: str) -> bool:
        return self.are_akin(unit, "hour") or self.are_akin(unit, "year")

    def is_counted(self, thing: str) -> bool:
        thing = self.labels.get(thing, thing)
        return thing != MONEY and not self.unit_of.get(thing)

    def kinds(self, thing: str) -> list[str]:
        """The thing itself or, if it was never named, the two or more that end in its word."""
        kinds = [each for each in self.unit_of if each.endswith(f" {thing}")]
        return kinds if len(kinds) > 1 and thing not in self.unit_of and thing not in self.labels else [thing]

    def layers(self, group: str) -> list[tuple[str, Thing]]:
        """Each group and what it holds, from this one down to a thing that is asked about; else nothing."""
        layers: list[tuple[str, Thing]] = []
        if self._is_wanted(Thing(group)):
            return layers
        while group in self.groups and len(layers) < len(self.groups):
            inner = self.groups[group]
            layers.append((group, inner))
            if self._is_wanted(inner):
                return layers
            group = inner.noun
        return []

    def _is_wanted(self, thing: Thing) -> bool:
        return any(
            thing.noun == wanted.noun if thing.noun and wanted.noun else self.are_akin(thing.unit, wanted.unit)
            for wanted in self.wanted
        )
