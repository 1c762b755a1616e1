"""What practice keeps: the vault of verified cases, and changed habits. Neither is ever served."""

from dataclasses import replace

import msgspec

from tiercel.base.canonical import identity
from tiercel.solver.free.pruning import Habits, Pruning, shipped
from tiercel.solver.results import Line
from tiercel.store.store import Kind, Store


class Verified(msgspec.Struct, frozen=True):
    """A derivation that passed the four tests and reached gold."""

    answer: str
    steps: tuple[Line, ...]


VAULT = Kind("vault", Verified)
# A log for each set of networks. An entry holds the whole judge, and only the patterns and cases that are new.
HABITS = Kind("habits", Habits)


def recall(store: Store, question: str) -> Verified | None:
    return store.get(VAULT, _key(question))


def deposit(store: Store, question: str, case: Verified) -> bool:
    return recall(store, question) is None and store.put(VAULT, _key(question), case)


def practised(store: Store) -> Pruning:
    """The shipped pruning, as this owner's practice has left it."""
    pruning = shipped()
    for learned in store.entries(HABITS, pruning.id):
        pruning = taught(pruning, learned)
    return pruning


def taught(pruning: Pruning, learned: Habits) -> Pruning:
    old = pruning.habits
    return replace(pruning, habits=Habits(learned.judge, old.patterns | learned.patterns, old.seen | learned.seen))


def _key(question: str) -> str:
    return identity(" ".join(question.split()))
