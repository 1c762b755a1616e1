"""The ledger: for each lane, a hash-chained log of attempts from which every count is replayed."""

from collections import defaultdict
from collections.abc import Iterable

from tiercel.store.store import Kind, Store
from tiercel.trust.tally import Attempt, Counts, Tally

ATTEMPT = Kind("attempt", Attempt)


def record(store: Store, lane: str, attempts: Iterable[Attempt]) -> int:
    """Enter attempts, and return how many told something new. This reads the log, so pass them in batches."""
    attempts = list(attempts)
    with store.transaction():
        by_skill = tallies(history(store, lane))
        news = [attempt for attempt in attempts if by_skill[attempt.skill].add(attempt)]
        store.append(ATTEMPT, lane, news)
    return len(news)


def history(store: Store, lane: str) -> list[Attempt]:
    return store.entries(ATTEMPT, lane)


def lanes(store: Store) -> list[str]:
    return store.logs(ATTEMPT)


def counts(store: Store, lane: str, skill: str) -> Counts:
    return tallies(history(store, lane))[skill].counts


def tallies(attempts: Iterable[Attempt]) -> defaultdict[str, Tally]:
    by_skill: defaultdict[str, Tally] = defaultdict(Tally)
    for attempt in attempts:
        by_skill[attempt.skill].add(attempt)
    return by_skill
