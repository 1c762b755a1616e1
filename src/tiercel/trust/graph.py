"""Quantities joined by relations, and a form for them that does not depend on what a reader called them."""

from collections import Counter
from collections.abc import Callable

import msgspec


class Quantity(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Anything that has a value: an amount, an option, a truth value."""

    name: str  # The reader's own handle. It is never compared.
    value: str | None = None  # None until derived. Numbers are normalised; other text is compared as it stands.
    unit: str = ""  # Its unit or type.
    entity: str = ""  # Whose or what it is.
    source: str = ""  # Where the source gives the value: a span, a path or a hash.
    excuse: str = ""  # Why the answer does not need it.


class Relation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`result = kind(operands)`, or with no result the claim `kind(operands)`."""

    kind: str
    operands: tuple[str, ...]
    result: str | None = None
    source: str = ""
    symmetric: bool = False  # The order of the operands means nothing.
    obligation: bool = False  # Not a fact to use, but a condition that the answer must be shown to meet.

    @property
    def names(self) -> tuple[str, ...]:
        return self.operands if self.result is None else (*self.operands, self.result)

    def sorted(self) -> "Relation":
        return msgspec.structs.replace(self, operands=tuple(sorted(self.operands) if self.symmetric else self.operands))


Label = Callable[[Quantity], object]
_Edge = tuple[str, bool, bool, tuple[int, ...], int]


def meaning(quantity: Quantity) -> object:
    return (quantity.value, quantity.unit, quantity.entity, quantity.excuse)


def given(quantity: Quantity) -> object:
    return quantity.value is not None


class Graph(msgspec.Struct, frozen=True):
    quantities: tuple[Quantity, ...]
    relations: tuple[Relation, ...]
    target: str | None

    def needed(self) -> "Graph":
        """The target, and all that relations join to it."""
        return self._only(self._reached(), self.target)

    def unused(self) -> "Graph":
        return self._only({quantity.name for quantity in self.quantities} - self._reached(), None)

    def form(self, label: Label = meaning) -> object:
        """The graph with its quantities numbered by their place in it. Equal forms mean the same graph."""
        colours = self._refine(self._paint(label))
        while len(set(colours.values())) < len(colours):
            # Some quantities play the same part, so single one out and see what follows.
            tied = min(colour for colour, count in Counter(colours.values()).items() if count > 1)
            chosen = next(name for name, colour in colours.items() if colour == tied)
            colours = self._refine(colours | {chosen: len(colours)})
        return self._written(colours, label)

    def shape(self) -> object:
        """What is left without names, numbers and units. A graph has one shape, however it is written."""
        return self._written(self._refine(self._paint(given)), given)

    def _reached(self) -> set[str]:
        reached = set() if self.target is None else {self.target}
        size = 0
        while size < len(reached):
            size = len(reached)
            for relation in self.relations:
                if not reached.isdisjoint(relation.names):
                    reached.update(relation.names)
        return reached

    def _only(self, names: set[str], target: str | None) -> "Graph":
        quantities = tuple(quantity for quantity in self.quantities if quantity.name in names)
        return Graph(quantities, tuple(relation for relation in self.relations if relation.names[0] in names), target)

    def _paint(self, label: Label) -> dict[str, int]:
        return _ranked({each.name: repr((each.name == self.target, label(each))) for each in self.quantities})

    def _refine(self, colours: dict[str, int]) -> dict[str, int]:
        """Colour refinement: tell quantities apart by their neighbours, until that tells no more."""
        while len(set(colours.values())) < len(colours):
            parts: dict[str, list[tuple[int, _Edge]]] = {name: [] for name in colours}
            for relation in self.relations:
                edge = _edge(relation, colours)
                for place, name in enumerate(relation.operands):
                    parts[name].append((0 if relation.symmetric else place, edge))
                if relation.result is not None:
                    parts[relation.result].append((-1, edge))
            finer = _ranked({name: repr((colours[name], sorted(parts[name]))) for name in colours})
            if len(set(finer.values())) == len(set(colours.values())):
                return finer
            colours = finer
        return colours

    def _written(self, colours: dict[str, int], label: Label) -> object:
        quantities = sorted(
            (colours[each.name], each.name == self.target, repr(label(each))) for each in self.quantities
        )
        return quantities, sorted(_edge(relation, colours) for relation in self.relations)


def _edge(relation: Relation, colours: dict[str, int]) -> _Edge:
    operands = [colours[name] for name in relation.operands]
    ordered = tuple(sorted(operands) if relation.symmetric else operands)
    result = -1 if relation.result is None else colours[relation.result]
    return relation.kind, relation.symmetric, relation.obligation, ordered, result


def _ranked(signatures: dict[str, str]) -> dict[str, int]:
    ranks = {signature: rank for rank, signature in enumerate(sorted(set(signatures.values())))}
    return {name: ranks[signature] for name, signature in signatures.items()}
