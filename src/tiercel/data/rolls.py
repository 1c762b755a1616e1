"""Continuous futures: one series for each root, made of whichever dated contract is in front."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from tiercel.base.errors import BadInput
from tiercel.data.days import recode
from tiercel.data.instruments.catalogue import Delivery, Instruments
from tiercel.domain.actions import CorporateAction, Roll
from tiercel.domain.calendar import date_of
from tiercel.domain.rows import Ints, Mask, Rows

_NEVER = 2**40

# A contract's close and volume on each day, counted from 1970, in order.
_Sessions = dict[int, tuple[int, float]]


def dated_futures(symbols: Iterable[str], instruments: Instruments) -> dict[str, dict[str, Delivery]]:
    """The contracts of each root."""
    roots: dict[str, dict[str, Delivery]] = defaultdict(dict)
    for symbol in symbols:
        if delivery := instruments.delivery_of(symbol):
            roots[delivery.root][symbol] = delivery
    return roots


class Rolls:
    """A roll is traded at one session's closes, and the new contract is in front from the next session on."""

    def __init__(
        self, ends: Sequence[pl.DataFrame], rule: str, symbols: Sequence[str], instruments: Instruments
    ) -> None:
        """`rule` is `volume`, or a number of sessions such as `5d`."""
        self.actions: list[CorporateAction] = []
        self.roots: dict[str, str] = {}
        """Of each dated contract."""
        self.days: set[int] = set()
        """Those on which a contract in front has a price."""
        self._rule, self._in_front = rule, dict[str, tuple[int, int]]()
        sessions = _sessions(ends)
        if not (roots := dated_futures(sessions, instruments)):
            hint = "Name each contract as ESH4 or ESH24, in a column or in its file's name, or leave out `roll=`."
            raise BadInput("nothing-to-roll", "the tape has no dated futures", hint)
        for root, contracts in sorted(roots.items()):
            if root in symbols:
                message = f"the tape already has a symbol {root}, which its rolled contracts would be named"
                raise BadInput("bad-option", message, f"Leave out the rows of {root}, or `roll=`.")
            in_order = sorted(contracts, key=lambda name: _delivered(contracts[name], next(iter(sessions[name]))))
            instruments.list_continuous(root, in_order[0])
            self.roots |= dict.fromkeys(contracts, root)
            self._join(root, {name: sessions[name] for name in in_order})

    def in_front(self, rows: Rows, days: Ints) -> tuple[Rows, Mask]:
        """The rows under their roots' names, and which of them to keep. `days` has each one's."""
        spans = np.array(
            [self._in_front.get(name, (0, 0) if name in self.roots else (-_NEVER, _NEVER)) for name in rows.symbols]
        )
        kept = (days > spans[rows.symbol, 0]) & (days <= spans[rows.symbol, 1])
        index = {name: i for i, name in enumerate(dict.fromkeys(self.roots.get(name, name) for name in rows.symbols))}
        return recode(rows, tuple(index), [index[self.roots.get(name, name)] for name in rows.symbols]), kept

    def _join(self, root: str, contracts: dict[str, _Sessions]) -> None:
        first, last = min(min(days) for days in contracts.values()), max(max(days) for days in contracts.values())
        front, since = next(name for name, days in contracts.items() if first in days), -_NEVER
        while True:
            names = list(contracts)
            later = {name: contracts[name] for name in names[names.index(front) + 1 :]}
            own = {day: session for day, session in contracts[front].items() if day > since}
            day, new = self._next_roll(front, own, later, ends=max(own) < last) or (_NEVER, "")
            self._in_front[front] = since, day
            self.days.update(one for one in own if one <= day)
            if not new:
                return
            price = own[day][0]
            self.actions.append(
                CorporateAction(
                    date_of(day + 1), root, dividend=price - later[new][day][0], roll=Roll(front, new, price)
                )
            )
            front, since = new, day

    def _next_roll(self, front: str, own: _Sessions, later: dict[str, _Sessions], ends: bool) -> tuple[int, str] | None:
        """The day at whose closes to roll, and into which contract. `ends` says that the tape outlasts `front`."""
        days = list(own)

        def busiest(day: int, known_on: int) -> str | None:
            """Of the contracts that trade on after that day; of two alike, the nearer."""
            going_on = [name for name, sessions in later.items() if day in sessions and next(reversed(sessions)) > day]
            return max(going_on, key=lambda name: later[name].get(known_on, (0, 0))[1], default=None)

        if self._rule == "volume":
            # A session's volume is known only once it has closed, so the roll is at the next close.
            for before, day in pairwise(days):
                if (new := busiest(day, before)) and later[new].get(before, (0, 0))[1] > own[before][1]:
                    return day, new
        if not ends or not any(next(reversed(sessions)) > days[-1] for sessions in later.values()):
            return None
        wanted = max(len(days) - 1 - (0 if self._rule == "volume" else int(self._rule[:-1])), 0)
        for at in (*range(wanted, len(days)), *reversed(range(wanted))):
            if new := busiest(days[at], days[at - 1] if at else -_NEVER):
                return days[at], new
        raise BadInput(
            "no-overlap",
            f"{front} ends on {date_of(days[-1])}, and shares no session with a later contract to roll into",
            "Give each contract's last days and the next one's prices on them, so that the gap between them is known.",
        )


def _sessions(ends: Sequence[pl.DataFrame]) -> dict[str, _Sessions]:
    found: dict[str, _Sessions] = defaultdict(dict)
    if not ends:
        return found
    # Two files may hold the same session.
    sessions = pl.concat(ends).unique(maintain_order=True)
    for symbol, day, close, volume in sessions.sort("day", "ended").select("symbol", "day", "close", "volume").rows():
        found[symbol][day] = close, volume + found[symbol].get(day, (0, 0.0))[1]
    return found


def _delivered(delivery: Delivery, first_day: int) -> tuple[int, int]:
    """Its year and month. A short year is the first that fits, from the one in which it first trades."""
    since, cycle = date_of(first_day).year, 10 ** len(delivery.year)
    return since + (int(delivery.year) - since) % cycle, delivery.month
