"""What a day's tape or feed carries, as is known before the open."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from operator import attrgetter

import numpy as np

from tiercel.domain.instrument import Instrument
from tiercel.domain.rows import BAR, QUOTE, Day, Hours, Mask, Rows, is_broadcast


@dataclass
class Listing:
    """`begins` is when its first row starts."""

    hours: Hours
    instruments: Mapping[str, Instrument]
    prior_close: Mapping[str, int]
    with_volume: Collection[str]
    with_quotes: Collection[str]
    with_trades: Collection[str] = ()
    with_bars: Collection[str] = ()
    begins: int = 0
    daily: bool = False

    @classmethod
    def of(cls, day: Day) -> "Listing":
        rows, hours, count = day.rows, day.hours, len(day.rows)
        carried: Iterable[Collection[str]]
        if count == 1:
            kind, only = rows.kind.item(), (rows.symbols[rows.symbol.item()],)
            quoted = kind == QUOTE
            carried = only * (rows.volume.item() > 0), only * quoted, only * (not quoted), only * (kind == BAR)
        else:
            volumes, kinds = (column[:1] if is_broadcast(column) else column for column in (rows.volume, rows.kind))
            carried = (_symbols(rows, mask) for mask in (volumes > 0, kinds == QUOTE, kinds != QUOTE, kinds == BAR))
        first = rows.ts.item(0) if count else hours.close
        begins = rows.start.item(0) or first if count else first
        daily = begins <= hours.open and first >= hours.close
        volume, quotes, trades, bars = carried
        return cls(hours, day.instruments, day.prior_close, volume, quotes, trades, bars, begins, daily)

    def lists_the_same(self, other: "Listing") -> bool:
        carried = self.with_volume, self.with_quotes, self.with_trades
        same = carried == (other.with_volume, other.with_quotes, other.with_trades)
        return same and (self.instruments is other.instruments or self.instruments.keys() == other.instruments.keys())

    def after(self, earlier: "Listing") -> "Listing":
        """In a sequence of days, a symbol that misses one has not gone."""
        if self.lists_the_same(earlier):
            return self
        pairs = (
            (earlier.with_volume, self.with_volume),
            (earlier.with_quotes, self.with_quotes),
            (earlier.with_trades, self.with_trades),
        )
        kept = {symbol: one for symbol, one in earlier.instruments.items() if one.kind != "option"}
        lost = [() if then == now else {s for s in kept if s in then and s not in now} for then, now in pairs]
        if not any(lost) and kept.keys() <= self.instruments.keys():
            return self
        volume, quotes, trades = ({*now, *more} for (_, now), more in zip(pairs, lost, strict=True))
        instruments = kept | {**self.instruments}
        return replace(self, instruments=instruments, with_volume=volume, with_quotes=quotes, with_trades=trades)

    @cached_property
    def underlyings(self) -> list[str]:
        return sorted(
            {one.underlying or one.symbol if one.kind == "option" else one.symbol for one in self.instruments.values()}
        )

    @cached_property
    def chains(self) -> dict[tuple[str, date], list[Instrument]]:
        """The contracts of each underlying and expiry, by strike."""
        chains: dict[tuple[str, date], list[Instrument]] = {}
        for one in self.instruments.values():
            if one.kind == "option" and one.underlying and one.expiry:
                chains.setdefault((one.underlying, one.expiry), []).append(one)
        return {key: sorted(chain, key=attrgetter("strike", "symbol")) for key, chain in chains.items()}

    @cached_property
    def expiries(self) -> list[tuple[str, date]]:
        """The keys of `chains` in order, at a small part of its cost."""
        found = set(map(attrgetter("underlying", "expiry", "kind"), self.instruments.values()))
        return sorted((name, expiry) for name, expiry, kind in found if kind == "option" and name and expiry)


def _symbols(rows: Rows, chosen: Mask) -> frozenset[str]:
    """`chosen` has an item for each row, or one for them all."""
    if not chosen.any():
        return frozenset()
    if len(rows.symbols) == 1 or (len(rows) == len(rows.symbols) and chosen.all()):
        return frozenset(rows.symbols)
    codes = rows.symbol if len(chosen) == 1 else rows.symbol[chosen]
    return frozenset(map(rows.symbols.__getitem__, np.flatnonzero(np.bincount(codes)).tolist()))
