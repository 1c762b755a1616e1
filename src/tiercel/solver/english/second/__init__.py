"""The second reader of controlled English, written from docs/controlled-english.md alone.

It matches whole sentences against patterns in that page's notation, and only then works out what they mean.
"""

from collections.abc import Iterable

from tiercel.solver.english.second.reader import parse
from tiercel.solver.english.structure import structure_of
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.trust.structure import Structure


def read(text: str, facts: Iterable[UnitFact] = ()) -> Structure:
    return structure_of(text, facts, parse)
