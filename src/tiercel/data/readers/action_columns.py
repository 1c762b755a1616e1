"""The splits and dividends that a table lists beside its prices."""

from fractions import Fraction

import numpy as np

from tiercel.base.fixed import SCALE
from tiercel.data.actions.declared import Declared, simple_ratio
from tiercel.data.readers.cells import Cells
from tiercel.data.readers.naming import Names
from tiercel.data.readers.numbers import as_text
from tiercel.domain.actions import CorporateAction
from tiercel.domain.calendar import date_of
from tiercel.domain.instrument import CENT
from tiercel.domain.rows import Ints, Mask

_MOSTLY = 0.5


def declared_in(cells: Cells, days: Ints, names: Names, close: Ints, used: Mask) -> Declared:
    """`days` are the rows' own dates, counted from 1970."""
    symbols, codes = names
    nothing = np.zeros(len(days), np.int64)
    cash = _paid(cells, *(cells.prices(role) if role in cells else nothing for role in ("dividend", "capital_gain")))
    new, old = _split_sides(cells) if "split" in cells and _has_digits(cells) else (nothing, nothing)
    adjusted = _adjusted(cells, days, names, close, used & (cash > 0))
    if adjusted and cash.any():
        cells.findings.assume("prices already allow for dividends, so those that the tape lists are not paid")
    actions = [
        CorporateAction(
            date_of(days[i]),
            symbols[codes[i]],
            simple_ratio(Fraction(int(new[i]), int(old[i]))) if new[i] else Fraction(1),
            0 if symbols[codes[i]] in adjusted else int(cash[i]),
        )
        for i in np.flatnonzero(used & ((cash > 0) | (new > 0) & (new != old)))
    ]
    return Declared(tuple(actions), adjusted)


def _paid(cells: Cells, dividend: Ints, gain: Ints) -> Ints:
    """Yahoo often adds a fund's capital gain into the same day's dividend, and lists it apart as well."""
    if (included := (gain > 0) & (dividend >= gain)).any():
        cells.findings.assume("a dividend that is no less than the same day's capital gain is taken to include it")
    return np.where(included, dividend, dividend + gain)


def _has_digits(cells: Cells) -> bool:
    """A column named `split` may say `train` and `test`."""
    return as_text(cells.peek("split")).str.contains(r"\d").any()


def _split_sides(cells: Cells) -> tuple[Ints, Ints]:
    """New shares and old, from 4, 4:1 or 3/2. A day with no split has 0 or 1."""
    text = as_text(cells["split"])
    sides = text.str.replace("/", ":").str.splitn(":", 2).struct.unnest()
    new, old = (cells.numbers.prices(side.alias(text.name)) for side in sides)
    return new, np.where(old > 0, old, SCALE)


def _adjusted(cells: Cells, days: Ints, names: Names, close: Ints, paying: Mask) -> tuple[str, ...]:
    """The symbols whose prices allow for dividends: they equal the adjusted close, or Yahoo left that column out."""
    symbols, codes = names
    if "adjusted" not in cells:
        if not cells.table.layout.adjusts_prices:
            return ()
        if "dividend" in cells:
            return symbols
        # With no dividends listed the table may not be Yahoo's, but adjusted prices are seldom whole cents.
        uneven = np.abs((close + CENT // 2) % CENT - CENT // 2) > CENT // 100
        shares = np.bincount(codes, uneven, len(symbols)) / np.maximum(np.bincount(codes, None, len(symbols)), 1)
        return tuple(symbol for symbol, share in zip(symbols, shares, strict=True) if share > _MOSTLY)
    differs, found = cells.optional_prices("adjusted") != close, []
    for code in np.unique(codes[paying]):
        own = codes == code
        before = own & (days < days[paying & own].max())
        if before.any() and not differs[before].any():
            found.append(symbols[code])
    return tuple(found)
