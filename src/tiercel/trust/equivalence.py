"""Whether two readers understood the same thing and, if not, where they part."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from enum import StrEnum

import msgspec

from tiercel.trust.graph import Graph, Label, Quantity, Relation, given, meaning
from tiercel.trust.structure import Structure


class Reason(StrEnum):
    """The closed list of reasons for which the gate refuses."""

    MISSING_TARGET = "missing_target"
    RELATION_MISMATCH = "relation_mismatch"
    QUANTITY_MISMATCH = "quantity_mismatch"
    DIMENSION_MISMATCH = "dimension_mismatch"
    ENTITY_BINDING_MISMATCH = "entity_binding_mismatch"
    UNUSED_EVIDENCE_MISMATCH = "unused_evidence_mismatch"
    UNSUPPORTED_FEATURE_MISMATCH = "unsupported_feature_mismatch"
    SAME_ANSWER_DIFFERENT_STRUCTURE = "same_answer_different_structure"
    ORACLE_DISAGREEMENT = "oracle_disagreement"
    READER_NOT_INDEPENDENT = "reader_not_independent"


Part = Quantity | Relation | str


class Verdict(msgspec.Struct, frozen=True):
    """No reason means agreement. `first` and `second` hold the parts of each structure that the other lacks."""

    reason: Reason | None = None
    detail: str = ""
    first: tuple[Part, ...] = ()
    second: tuple[Part, ...] = ()

    @property
    def agreed(self) -> bool:
        return self.reason is None


def compare(
    first: Structure,
    second: Structure,
    *,
    citable: Container[str] | None = None,
    answers: tuple[str | None, str | None] = (None, None),
) -> Verdict:
    """`citable` holds every citation that the source can back. `answers` only ever names a refusal."""
    for verdict in _unfit(first, second, citable):
        return verdict
    if first.graph == second.graph:
        return Verdict()
    for verdict in _differences(first.graph, second.graph):
        if answers[0] is not None and answers[0] == answers[1]:
            detail = f"both reach {answers[0]}, but {verdict.detail}"
            return Verdict(Reason.SAME_ANSWER_DIFFERENT_STRUCTURE, detail, verdict.first, verdict.second)
        return verdict
    return Verdict()


def describe(part: Part) -> str:
    if isinstance(part, Relation):
        return f"{f'{part.result} = ' if part.result else ''}{part.kind}({', '.join(part.operands)})"
    if isinstance(part, Quantity):
        words = (part.name, "=", part.value or "?", part.unit, part.entity and f"of {part.entity}", part.excuse)
        return " ".join(filter(None, words))
    return part


def _unfit(first: Structure, second: Structure, citable: Container[str] | None) -> Iterator[Verdict]:
    """Faults that make a structure equivalent to nothing, itself included."""
    features = first.unsupported_features, second.unsupported_features
    if any(features):
        unread = ", ".join(sorted({*features[0], *features[1]}))
        yield Verdict(Reason.UNSUPPORTED_FEATURE_MISMATCH, f"not everything could be read: {unread}", *features)
    if first.question_target is None or second.question_target is None:
        yield Verdict(Reason.MISSING_TARGET, "a reader found no question")
    if first.source_case_id != second.source_case_id:
        yield Verdict(Reason.MISSING_TARGET, "the structures answer the questions of different sources")
    for reason, kind in ((Reason.QUANTITY_MISMATCH, Quantity), (Reason.RELATION_MISMATCH, Relation)):
        ours, theirs = (
            tuple(part for part in _ungrounded(each, citable) if isinstance(part, kind)) for each in (first, second)
        )
        if ours or theirs:
            yield Verdict(reason, f"the source does not give {describe((*ours, *theirs)[0])}", ours, theirs)


def _ungrounded(structure: Structure, citable: Container[str] | None) -> Iterator[Quantity | Relation]:
    facts: list[Quantity | Relation] = [*filter(given, structure.quantities), *structure.relations]
    return (fact for fact in facts if not fact.source or (citable is not None and fact.source not in citable))


# Each view adds one aspect to the last, so the first in which two graphs differ names the fault.
_VIEWS: tuple[tuple[Reason, str, Label], ...] = (
    (Reason.RELATION_MISMATCH, "the relations differ", given),
    (Reason.QUANTITY_MISMATCH, "the values differ", lambda quantity: quantity.value),
    (Reason.DIMENSION_MISMATCH, "the units differ", lambda quantity: (quantity.value, quantity.unit)),
    (Reason.ENTITY_BINDING_MISMATCH, "the owners differ", lambda each: (each.value, each.unit, each.entity)),
    (Reason.UNUSED_EVIDENCE_MISMATCH, "the excuses differ", meaning),
)


def _differences(first: Graph, second: Graph) -> Iterator[Verdict]:
    ours, theirs = first.needed(), second.needed()
    if ours.form() != theirs.form():
        if first.target and second.target and _whole(first) == _whole(second):
            detail = f"one asks for {first.target} and the other for {second.target}"
            yield Verdict(Reason.MISSING_TARGET, detail, (first.target,), (second.target,))
        for reason, summary, label in _VIEWS:
            if ours.form(label) != theirs.form(label):
                yield _located(reason, summary, ours, theirs, label)
    ours, theirs = first.unused(), second.unused()
    if ours.form() != theirs.form():
        yield _located(Reason.UNUSED_EVIDENCE_MISMATCH, "what is left unused differs", ours, theirs, meaning)


def _whole(graph: Graph) -> object:
    return Graph(graph.quantities, graph.relations, None).form()


def _located(reason: Reason, summary: str, first: Graph, second: Graph, label: Label) -> Verdict:
    ours, theirs = _surplus(first, second, label), _surplus(second, first, label)
    if reason is Reason.QUANTITY_MISMATCH and not any(isinstance(part, Quantity) for part in (*ours, *theirs)):
        reason, summary = Reason.RELATION_MISMATCH, "the same values play different parts"
    if ours or theirs:
        summary += ": " + " against ".join("; ".join(map(describe, side)) or "nothing" for side in (ours, theirs))
    return Verdict(reason, summary, ours, theirs)


def _surplus(graph: Graph, other: Graph, label: Label) -> tuple[Part, ...]:
    """What `graph` has and `other` lacks: quantities where values or units differ, and otherwise relations."""
    if label is not given and Counter(map(label, graph.quantities)) != Counter(map(label, other.quantities)):
        return _unmatched(graph.quantities, map(label, other.quantities), label)
    return _unmatched(graph.relations, map(_sketcher(other), other.relations), _sketcher(graph))


def _sketcher(graph: Graph) -> Callable[[Relation], object]:
    """A relation with each quantity's meaning in place of its name."""
    meanings = {quantity.name: repr(meaning(quantity)) for quantity in graph.quantities}

    def sketch(relation: Relation) -> object:
        operands = tuple(meanings[name] for name in relation.operands)
        result = relation.result and meanings[relation.result]
        return Relation(relation.kind, operands, result, "", relation.symmetric, relation.obligation).sorted()

    return sketch


def _unmatched(parts: Iterable[Part], others: Iterable[object], key: Callable[..., object]) -> tuple[Part, ...]:
    remaining = Counter(others)
    unmatched = []
    for part in parts:
        remaining[key(part)] -= 1
        if remaining[key(part)] < 0:
            unmatched.append(part)
    return tuple(unmatched)
