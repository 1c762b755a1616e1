"""A run of sessions that are merged at once, so that cutting out a day costs little however few rows it has."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import structs

from tiercel.data.checks.overlap import once_each
from tiercel.data.days import Closes, compact, concatenate, has_spans, rows_digest, session_of_each
from tiercel.data.instruments.catalogue import Instruments
from tiercel.domain.instrument import Instrument
from tiercel.domain.rows import Ints, Rows, is_broadcast


class Block:
    """Sessions are numbered from 0. Each part is one file's rows in them, and how many each has."""

    def __init__(
        self, parts: Sequence[tuple[Rows, Ints]], opens: Ints, instruments: Instruments, overlap: bool
    ) -> None:
        """`overlap` says that two files may hold the same bar."""
        rows, counts = concatenate([rows for rows, _ in parts]), parts[0][1]
        if len(parts) > 1:
            session = np.concatenate([session_of_each(counts) for _, counts in parts])
            order = np.lexsort((rows.ts, session))
            order = order[once_each(rows.take(order))] if overlap else order
            rows, counts = rows.take(order), np.bincount(session[order], minlength=len(opens))
        self._rows, self._instruments, self._opens = rows, instruments, opens
        self._bounds = [0, *np.cumsum(counts).tolist()]
        self._one_symbol = is_broadcast(rows.symbol)
        self._straddled: set[int] = set()
        if has_spans(rows):
            session = session_of_each(counts)
            if (early := (rows.start != 0) & (rows.start < opens[session])).any():
                self._straddled = set(session[early].tolist())
                rows, counts = rows.take(~early), np.bincount(session[~early], minlength=len(opens))
        self.closes = Closes(rows, counts, instruments)
        self._last_cut: tuple[tuple[int, bytes], Rows, dict[str, Instrument]] | None = None

    def cut(self, session: int, prior_close: Mapping[str, int]) -> tuple[Rows, dict[str, Instrument], str]:
        """One session's rows, their instruments and their digest."""
        first, end = self._bounds[session], self._bounds[session + 1]
        rows = self._rows.take(slice(first, end))
        # Most days of a daily tape list the same symbols as the day before.
        listing = end - first, b"" if self._one_symbol else rows.symbol.tobytes()
        if self._last_cut is None or self._last_cut[0] != listing:
            named = compact(rows)
            self._last_cut = listing, named, self._instruments.resolve_all(named.symbols)
        _, named, listed = self._last_cut
        rows = hashed = structs.replace(rows, symbols=named.symbols, symbol=named.symbol)
        if session in self._straddled:
            hashed = compact(rows.take((rows.start == 0) | (rows.start >= self._opens[session])))
        return rows, listed, rows_digest(hashed, prior_close)
