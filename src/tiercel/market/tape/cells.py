"""One table's cells by role: its times, its numbers and its symbols."""

from pathlib import PurePath

import numpy as np
import polars as pl

from tiercel.base.clock import DAY, HOUR, to_datetime
from tiercel.market.occ import occ_symbol
from tiercel.market.rows import Floats, Ints, Mask
from tiercel.market.tape.columns import assign_roles, zone_in
from tiercel.market.tape.findings import Findings, counted, not_a_tape, quoted
from tiercel.market.tape.numbers import Numbers, as_text, decimal_mark
from tiercel.market.tape.options import TapeOptions
from tiercel.market.tape.stamps import NO_TIME, Stamps, read_stamps
from tiercel.market.tape.symbols import Codes, factorize, unstated_symbol
from tiercel.market.tape.table import Table

PRICES = ("bid", "ask", "open", "high", "low", "close", "price", "last", "spot", "strike")
SIZES = ("bid_size", "ask_size", "size", "volume", "tick_volume")
_RIGHTS = {"C": "C", "CALL": "C", "P": "P", "PUT": "P"}


class Cells:
    def __init__(self, table: Table, options: TapeOptions, findings: Findings) -> None:
        self.table, self.options, self.findings = table, options, findings
        self.roles = assign_roles(table.names)
        if not self.roles.keys() & {"ts", "date", "time"}:
            raise not_a_tape(f"no column holds the time; there are {quoted(', '.join(table.names))}")
        types = table.frame.collect_schema().dtypes()
        text = [self[role] for role in (*PRICES, *SIZES) if role in self and types[self.roles[role]] == pl.String]
        self._numbers = Numbers(table.lines, findings, options.decimal or decimal_mark(text, table.lines, findings))

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pl.Series:
        return self.table.column(self.roles[role])

    def words(self, role: str) -> pl.Series:
        return as_text(self[role]).str.strip_chars().str.to_uppercase().fill_null("")

    def prices(self, role: str) -> Ints:
        return self._numbers.prices(self[role])

    def sizes(self, role: str) -> Floats:
        return self._numbers.sizes(self[role])

    def stamps(self, cells: pl.Series) -> Stamps:
        order = self.options.date_order or self.table.layout.date_order
        return read_stamps(cells, order, self.table.lines, self.findings)

    def times(self, priced: Mask) -> Stamps:
        """Each row's own stamp. A row with neither a time nor a price is a note, and no damage."""
        cells = self._time_cells()
        stamps = self.stamps(cells)
        if (bad := stamps.values == NO_TIME).any():
            text = as_text(cells).fill_null("")
            note = bad & (~priced | text.str.contains(r"(?i)^\s*total").to_numpy())
            note &= ~text.str.contains(r"^\s*\d").to_numpy()
            if note.any():
                self.findings.assume(f"passed over {counted(int(note.sum()), 'row')} of notes")
            self.findings.flag("bad-time", bad & ~note, self.table.lines, lambda i: _bad_time(text[i]))
        return Stamps(stamps.values, stamps.zone or zone_in(cells.name))

    def _time_cells(self) -> pl.Series:
        """One column that has the date and the time, made from two where they are apart."""
        clock = next((self[role] for role in ("ts", "time") if role in self), None)
        if clock is None:
            return self["date"]
        if "date" not in self or isinstance(clock.dtype, pl.Datetime):
            return clock
        text = as_text(clock).str.strip_chars().str.replace(r"^1899-12-3[01] ", "")
        if (text.str.contains(r"^\d{1,4}[-/.]\d\d?[-/.]\d|^\d{8}")).sum() * 2 > len(text):
            return clock
        dates = as_text(self["date"]).str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", "")
        if text.str.contains(r"^\d+$").all():
            text = text.str.zfill(6 if text.str.contains(r"\d{5}").any() else 4)
        return (dates + " " + text).alias(clock.name)

    def symbols(self, path: PurePath, used: Mask) -> tuple[tuple[str, ...], Codes]:
        """The symbol as written, which in a chain is the underlying's."""
        role = next((role for role in ("underlying" if "strike" in self else "symbol", "symbol") if role in self), None)
        if role is None:
            symbol = unstated_symbol(path, self.options.symbol, self.findings)
            return (symbol,), np.broadcast_to(np.int32(0), len(used))
        names, codes = factorize(as_text(self[role]))
        names = tuple(name.strip() for name in names)
        if "" in names:
            blank = np.array([not name for name in names])[codes] & used
            self.findings.flag("no-symbol", blank, self.table.lines, lambda i: "the row has no symbol")
        if self.options.symbol and self.options.symbol.upper() not in map(str.upper, names):
            self.findings.assume(f"the file names its own symbols, so --symbol {self.options.symbol} does not apply")
        return names, codes

    def contracts(self, roots: tuple[str, ...], codes: Codes, used: Mask) -> tuple[tuple[str, ...], Codes]:
        """OCC symbols for a chain that spells out each contract's expiry, right and strike."""
        expiry, strike = self.stamps(self["expiry"]).values, self.prices("strike")
        right = self.words("right").replace_strict(_RIGHTS, default="")
        bad = (expiry == NO_TIME) | (right == "").to_numpy() | (strike == 0) | (strike % 10**6 > 0) | (strike >= 10**14)
        message = "the expiry, right and strike do not name an option"
        self.findings.flag("bad-contract", bad & used, self.table.lines, lambda i: message)
        terms = pl.DataFrame({"root": np.array(codes), "expiry": expiry, "right": right, "strike": strike, "bad": bad})
        distinct = terms.unique(maintain_order=True)
        names = tuple(
            "" if unnamed else occ_symbol(roots[root], to_datetime(day).date(), side, price)
            for root, day, side, price, unnamed in distinct.rows()
        )
        found = terms.join(distinct.with_row_index(), on=terms.columns, how="left", maintain_order="left")
        return names, found["index"].cast(pl.Int32).to_numpy()

    def flag_stale(self, ts: Ints) -> None:
        """A recorder that polls a closed or frozen feed writes down an earlier day's quotes."""
        fetched = self.stamps(self["fetched"]).values
        stale = (ts != NO_TIME) & (fetched != NO_TIME) & (fetched - ts > 6 * HOUR) & (fetched // DAY > ts // DAY)

        def describe(i: int) -> str:
            return (
                f"the quote is stale: it dates from {to_datetime(int(ts[i])):%Y-%m-%d %H:%M}, "
                f"before the day on which it was recorded, {to_datetime(int(fetched[i])):%Y-%m-%d}"
            )

        self.findings.flag("stale-quotes", stale, self.table.lines, describe)


def _bad_time(cell: str) -> str:
    if not cell.strip():
        return "the row has no time"
    return f"{quoted(cell)} is not a real date and time in the form that the other rows have"
