"""The first reader of controlled English: tagged words, matched clause by clause against templates."""

from collections.abc import Iterable

from tiercel.solver.english.first.sentences import parse
from tiercel.solver.english.structure import structure_of
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.trust.structure import Structure


def read(text: str, facts: Iterable[UnitFact] = ()) -> Structure:
    return structure_of(text, facts, parse)
