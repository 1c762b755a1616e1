"""Merging rows, dividing them into sessions, and hashing a day's."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from msgspec import structs
from numpy.typing import NDArray

from tiercel.base.canonical import canonical_bytes
from tiercel.data.instruments.catalogue import Instruments
from tiercel.domain.calendar import Schedule
from tiercel.domain.rows import BAR, QUOTE, Day, Hours, Ints, Mask, Row, Rows, Selection, is_broadcast

_FEW = 64


def concatenate(parts: Sequence[Rows]) -> Rows:
    parts = [part for part in parts if len(part)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    symbols = tuple(dict.fromkeys(symbol for part in parts for symbol in part.symbols))
    index = {symbol: i for i, symbol in enumerate(symbols)}
    parts = [recode(part, symbols, [index[symbol] for symbol in part.symbols]) for part in parts]
    return Rows(symbols, *(_joined([getattr(part, name) for part in parts]) for name in Row._fields))


def _joined(columns: list[NDArray[Any]]) -> Any:
    if all(map(is_broadcast, columns)) and len({column[:1].tobytes() for column in columns}) == 1:
        return np.broadcast_to(columns[0][0], sum(map(len, columns)))
    return np.concatenate(columns)


def recode(rows: Rows, symbols: tuple[str, ...], places: Sequence[int] | NDArray[np.int32]) -> Rows:
    """The same rows under another list of symbols, in which each of the old ones is at `places`."""
    table = np.asarray(places, np.int32)
    if is_broadcast(rows.symbol):
        return structs.replace(rows, symbols=symbols, symbol=np.broadcast_to(table[rows.symbol[0]], len(rows)))
    return structs.replace(rows, symbols=symbols, symbol=table[rows.symbol])


def merge(parts: Sequence[Rows]) -> Rows:
    """By stamp, and then in the order given."""
    rows = concatenate(parts)
    return rows if is_rising(rows.ts) else rows.take(np.argsort(rows.ts, kind="stable"))


def interleave(parts: list[tuple[Rows, Mask]]) -> tuple[Rows, Selection]:
    """The chosen rows of each part in the file's order, and where in the file each comes from."""
    parts = [(rows, mask) for rows, mask in parts if mask.any()] or parts[:1]
    if len(parts) == 1 and parts[0][1].all():
        return parts[0][0], slice(None)
    source = np.concatenate([np.flatnonzero(mask) for _, mask in parts])
    order = np.argsort(source, kind="stable")
    return concatenate([rows.take(mask) for rows, mask in parts]).take(order), source[order]


def is_rising(ts: NDArray[np.int64]) -> bool:
    return bool((ts[1:] >= ts[:-1]).all())


def compact(rows: Rows) -> Rows:
    """With only the symbols that occur, in order of first appearance."""
    present = rows.symbol[:1] if is_broadcast(rows.symbol) else _in_order_of_appearance(rows.symbol)
    if len(present) == 1:
        return structs.replace(
            rows, symbols=(rows.symbols[present[0]],), symbol=np.broadcast_to(np.int32(0), len(rows))
        )
    places = np.zeros(len(rows.symbols), np.int32)
    places[present] = np.arange(len(present))
    return recode(rows, tuple(map(rows.symbols.__getitem__, present.tolist())), places)


def _in_order_of_appearance(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    if len(codes) < 200:
        return np.array(list(dict.fromkeys(codes.tolist())), np.int32)
    return pl.Series(codes).unique(maintain_order=True).to_numpy()


def has_spans(rows: Rows) -> bool:
    """Whether any row has a `start`, as a bar does."""
    return bool((rows.start[:1] if is_broadcast(rows.start) else rows.start).any())


def in_sessions(rows: Rows, schedule: Schedule) -> tuple[Rows, Ints]:
    """The rows that are replayed, session by session, and how many each session has. `rows.ts` must be rising.

    A session has the ticks from its open up to its close, the bars that start in that time, and a bar that starts in
    no session and spans its open.
    """
    if is_broadcast(rows.start) and not rows.start[0]:
        firsts, ends = np.searchsorted(rows.ts, schedule.opens), np.searchsorted(rows.ts, schedule.closes)
        if len(firsts) and (firsts[1:] == ends[:-1]).all():
            return rows.take(slice(firsts[0], ends[-1])), ends - firsts
        lengths = np.diff(np.column_stack((firsts, ends)).ravel(), prepend=0, append=len(rows))
        return rows.take(np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)), ends - firsts
    _, opens, closes = schedule.padded()
    began = np.where(rows.start != 0, rows.start, rows.ts)
    place = np.searchsorted(closes, began, "right")
    inside = (began >= opens[place]) | (rows.kind == BAR) & (rows.ts > opens[place])
    if not inside.all():
        rows, place = rows.take(inside), place[inside]
    rows = structs.replace(rows, ts=np.minimum(rows.ts, closes[place]))
    rows = rows if is_rising(place) else rows.take(np.argsort(place, kind="stable"))
    return rows, np.bincount(place, minlength=len(schedule.days))


def session_of_each(counts: Ints) -> Ints:
    return np.repeat(np.arange(len(counts)), counts)


def is_priced(rows: Rows) -> Mask:
    """The mid of a wide quote, as at the open, is no price."""
    return np.asarray(
        (rows.kind != QUOTE) | (rows.bid > 0) & (rows.ask >= rows.bid) & (rows.ask - rows.bid <= rows.bid // 10)
    )


def near_ends(rows: Rows, counts: Ints) -> tuple[Rows, Ints]:
    """Rows with the same first and last prices in each session as these, and the session of each.

    Of one symbol's many ticks, the few at each end nearly always suffice.
    """
    if len(rows.symbols) == 1 and len(sessions := np.flatnonzero(counts)) and counts[sessions].min() > 4 * _FEW:
        ends = np.cumsum(counts)[sessions]
        starts = np.column_stack((ends - counts[sessions], ends - _FEW))
        few = rows.take((starts.reshape(-1, 1) + np.arange(_FEW)).ravel())
        # A quote anywhere in a session makes a better close than its last trade.
        enough = is_priced(few) & ((few.kind == QUOTE) | is_broadcast(rows.kind))
        if enough.reshape(-1, _FEW).any(axis=1).all():
            return few, np.repeat(sessions, 2 * _FEW)
    return rows, session_of_each(counts)


def last_of_each(keys: Ints) -> NDArray[np.intp]:
    """Where each distinct key occurs last, in order of place."""
    ends = np.flatnonzero(np.append(keys[1:] != keys[:-1], True)[: len(keys)])
    return ends if is_rising(keys) else ends[pl.Series(keys[ends]).is_last_distinct().to_numpy()]


class Closes:
    """For each symbol but options, the mid of its last sound quote in a session, or else its last trade or close."""

    def __init__(self, rows: Rows, counts: Ints, instruments: Instruments) -> None:
        """`counts` has how many of the rows are in each session."""
        rows, session = near_ends(rows, counts)
        wanted = np.array([not instruments.is_option(symbol) for symbol in rows.symbols], np.bool_)
        counted = wanted.all() or wanted[rows.symbol]

        def lasts(places: Ints) -> Ints:
            return places[last_of_each(session[places] * len(wanted) + rows.symbol[places])]

        quote = rows.kind == QUOTE
        kinds = (~quote, quote & (rows.bid != 0) & (rows.ask != 0) & (rows.ask >= rows.bid))
        places = lasts(np.concatenate([lasts(np.flatnonzero(kind & counted)) for kind in kinds]))
        by_name = np.argsort(np.argsort(np.array(rows.symbols, object)))
        places = places[np.lexsort((by_name[rows.symbol[places]], session[places]))]
        mids = (rows.bid[places] + rows.ask[places]) // 2
        self._names: list[str] = np.array(rows.symbols, object)[rows.symbol[places]].tolist()
        self._prices: list[int] = np.where(quote[places], mids, rows.close[places]).tolist()
        self._bounds: list[int] = np.searchsorted(session[places], np.arange(len(counts) + 1)).tolist()

    def __getitem__(self, session: int) -> dict[str, int]:
        """In order of symbol."""
        first, end = self._bounds[session], self._bounds[session + 1]
        return dict(zip(self._names[first:end], self._prices[first:end], strict=True))


def make_day(hours: Hours, rows: Rows, instruments: Instruments, prior_close: Mapping[str, int]) -> Day:
    rows = compact(rows)
    listed = {symbol: instruments.resolve(symbol) for symbol in rows.symbols}
    closes = Closes(rows, np.array([len(rows)]), instruments)[0]
    return Day(hours, rows, listed, prior_close, rows_digest(rows, prior_close), closes=closes)


def rows_digest(rows: Rows, prior_close: Mapping[str, int]) -> str:
    """The same for the same rows, however they are held in memory. Their symbols must be `compact`."""
    count = len(rows)
    hashed = hashlib.sha256(canonical_bytes(["rows-v1", count, rows.symbols, dict(prior_close)]))
    if count == 1:
        hashed.update(b"=" + b"=".join(map(np.ndarray.tobytes, structs.astuple(rows)[1:])))
        return hashed.hexdigest()
    for column in structs.astuple(rows)[1:]:
        first = column[:1].tobytes()
        if is_broadcast(column) or (count and _is_all(column, first)):
            hashed.update(b"=" + first)
        else:
            hashed.update(b"[")
            hashed.update(np.ascontiguousarray(column).data)
    return hashed.hexdigest()


def _is_all(column: NDArray[Any], value: bytes) -> bool:
    return column[-1:].tobytes() == value and column.tobytes() == value * len(column)
