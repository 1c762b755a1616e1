"""The catalogue: from a symbol to its kind, tick, lot, multiplier and calendar."""

import os
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.base.files import read_text
from tiercel.base.fixed import SCALE, to_fixed
from tiercel.data.instruments.listings import terms_abroad
from tiercel.data.instruments.pairs import STABLECOINS, parse_pair
from tiercel.data.instruments.specifications import Specification, bad_field, parse_specifications
from tiercel.domain.calendar import ALWAYS, CME, DEFAULT, WEEKDAYS, Calendar
from tiercel.domain.instrument import CENT, Instrument
from tiercel.domain.occ import CLOSE_SETTLED_ROOTS, Contract, occ_symbol, parse_occ

FILE_LIMIT = 4 * 2**20

_CALENDARS = {"future": CME, "fx": WEEKDAYS, "crypto": ALWAYS}
_STEPS = {"fx": (SCALE // 10**5, SCALE), "crypto": (SCALE // 10**8, SCALE // 10**8)}
_MONTH_CODES = "FGHJKMNQUVXZ"
_MONTH = f"[{_MONTH_CODES}](?:[0-9]{{1,2}}|[0-9]{{4}})"
# These spellings can only be futures: /ES, /ESH4 and @ES, then ES=F, ES1!, ES.FUT, ES.c.0 and ES 03-24.
_MARKED = re.compile(r"[/@](\w+)|(\w+?)(?:=F|[12]!|\.FUT|\.[CNV]\.[0-9]| [0-9]{2}-[0-9]{2})")
_DATED = re.compile(rf"(\w+?){_MONTH}(?:-\1{_MONTH}|\.[A-Z]{{3}})?")
_ON_FUTURE = re.compile(rf"(\w+{_MONTH}) ([CP])([0-9]{{1,9}})")
_INDEX = re.compile(r"[\^$.](\w+)(?:\.X)?")


class Delivery(NamedTuple):
    root: str
    month: int
    year: str
    """As the symbol has it, in one digit, two or four."""


@cache
def _built_in() -> dict[str, Specification]:
    return parse_specifications(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Instruments:
    """The built-in instruments, with those of the user's file over them."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._listed = dict(_built_in())
        if path is not None:
            try:
                for symbol, terms in parse_specifications(read_text(path, FILE_LIMIT)).items():
                    self._add(symbol, terms)
            except BadInput as error:
                raise error.in_file(str(path)) from None
        self._underlyings = {
            root.upper(): symbol for symbol, terms in self._listed.items() for root in terms.option_roots
        }
        self._resolved: dict[str, Instrument] = {}
        self._found: dict[str, Specification] = {}
        self._series: dict[tuple[str, date], Instrument] = {}

    def resolve(self, symbol: str) -> Instrument:
        """The instrument keeps the symbol as it is spelled, but an option's is always the unpadded OCC form."""
        if symbol not in self._resolved:
            self._resolved[symbol] = self._instrument(symbol)
        return self._resolved[symbol]

    def resolve_all(self, symbols: Sequence[str]) -> dict[str, Instrument]:
        try:
            return dict(zip(symbols, map(self._resolved.__getitem__, symbols), strict=True))
        except KeyError:
            return {symbol: self.resolve(symbol) for symbol in symbols}

    def may_be_negative(self, symbol: str) -> bool:
        return self.resolve(symbol).kind == "future" and self._terms(symbol).negative

    def delivery_of(self, symbol: str) -> Delivery | None:
        """For a dated future."""
        if self.resolve(symbol).kind != "future":
            return None
        if found := re.fullmatch(rf"[/@]?(\w+?)({_MONTH})(?:\.[A-Z]{{3}})?", _name(symbol)):
            return Delivery(found[1], _MONTH_CODES.index(found[2][0]) + 1, found[2][1:])
        found = re.fullmatch(r"(\w+) ([0-9]{2})-([0-9]{2})", _name(symbol))
        return Delivery(found[1], int(found[2]), found[3]) if found else None

    def list_continuous(self, root: str, contract: str) -> None:
        """From here on the bare root means the future, with the terms of that contract."""
        self._resolved[root] = replace(self.resolve(contract), symbol=root)

    def underlying_of(self, root: str) -> str:
        return self._underlyings.get(root, root)

    def is_option(self, symbol: str) -> bool:
        return self.resolve(symbol).kind == "option"

    def calendar_of(self, symbol: str) -> str:
        instrument = self.resolve(symbol)
        if instrument.kind == "option" and instrument.expiry is None:
            return CME
        return _calendar_of(self._terms(instrument.underlying or symbol))

    def assumption(self, symbol: str) -> str | None:
        """What was taken for granted about a symbol that could mean something else."""
        name = _name(symbol)
        if name in self._listed and self._listed[name].also_share:
            return f"{symbol} is taken for a share; for the future, write /{name} or a contract such as {name}Z5"
        if (pair := parse_pair(name)) and pair.quote in STABLECOINS:
            return f"{symbol} is priced in {pair.quote}, which is counted as one dollar"
        kind = self.resolve(symbol).kind
        if kind == "index" and _is_future(name):
            return f"{symbol} is a future of unknown size, and cannot be traded until an instruments file lists it"
        if kind == "share" and name not in self._listed and (abroad := terms_abroad(name)):
            return (
                f"{symbol} is taken to be priced in {abroad.currency}, so it can be watched and not traded; "
                'if its prices are dollars, give it currency = "USD" in an instruments file'
            )
        if kind == "share" and name not in self._listed and _DATED.fullmatch(name):
            return f"{symbol} is taken for a share; if it is a future, list its root in an instruments file"
        return None

    def _add(self, symbol: str, terms: Specification) -> None:
        known = self._listed.get(symbol) if terms.kind == "future" else None
        merged = terms.over(known or self._find(symbol))
        for field in ("multiplier", "tick"):
            if merged.kind == "future" and getattr(merged, field) is None:
                raise bad_field(f"{symbol}.{field}", "is missing", "A future needs its multiplier and its tick.")
        replaced = self._listed.get(symbol)
        if replaced and replaced.kind == "future" and merged.kind != "future":
            # The bare ticker now means the user's entry, and /CL and CLZ5 still mean the future.
            self._listed.setdefault(f"/{symbol}", replaced)
        self._listed[symbol] = merged
        if pair := parse_pair(symbol):
            self._listed.setdefault(pair.base + pair.quote, merged)

    def _terms(self, symbol: str) -> Specification:
        if symbol not in self._found:
            self._found[symbol] = self._find(symbol)
        return self._found[symbol]

    def _find(self, symbol: str) -> Specification:
        name = _name(symbol)
        if terms := self._listed.get(symbol.strip().upper()) or self._listed.get(name):
            return Specification() if terms.also_share else terms
        if future := self._future(name):
            return future
        if pair := parse_pair(name):
            return self._listed.get(pair.base + pair.quote, pair.terms)
        if found := _INDEX.fullmatch(name):
            terms = self._find(found[1])
            return terms if terms.kind == "index" or name.startswith("$") else Specification("index")
        # Any multiplier would be a guess, so an unlisted future is only watched, as an index is.
        return Specification("index", calendar=CME) if _is_future(name) else terms_abroad(name) or Specification()

    def _future(self, name: str) -> Specification | None:
        if marked := _MARKED.fullmatch(name):
            name = marked[1] or marked[2]
        dated = _DATED.fullmatch(name)
        for root in (name, dated[1]) if dated else (name,):
            terms = self._listed.get(f"/{root}") or self._listed.get(root)
            if terms and terms.kind == "future":
                return terms
        return None

    def _instrument(self, symbol: str) -> Instrument:
        if contract := parse_occ(symbol):
            return self._option(contract)
        if found := _ON_FUTURE.fullmatch(_name(symbol)):
            # The exchange's name for an option on a future holds no expiry date, so no plan can pick it.
            multiplier = _fixed(self._find(found[1]).multiplier, SCALE)
            strike = int(found[3]) * SCALE
            return Instrument(
                symbol, "option", CENT, SCALE, multiplier, found[1], None, "C" if found[2] == "C" else "P", strike
            )
        terms = self._find(symbol)
        tick, lot = _STEPS.get(terms.kind or "share", (CENT, SCALE))
        return Instrument(
            symbol,
            terms.kind or "share",
            tick=_fixed(terms.tick, tick),
            lot=_fixed(terms.lot, lot),
            multiplier=_fixed(terms.multiplier, SCALE),
            currency=terms.currency or "USD",
            margin=None if terms.margin is None else to_fixed(terms.margin),
        )

    def _option(self, contract: Contract) -> Instrument:
        if (key := (contract.root, contract.expiry)) not in self._series:
            self._series[key] = self._option_series(*key)
        symbol = occ_symbol(*contract)
        option = replace(self._series[key], symbol=symbol, right=contract.right, strike=contract.strike)
        if own := self._listed.get(symbol):
            return replace(
                option, tick=_fixed(own.tick, option.tick), multiplier=_fixed(own.multiplier, option.multiplier)
            )
        return option

    def _option_series(self, root: str, dated: date) -> Instrument:
        """What the options of one root and date have in common."""
        underlying = self.underlying_of(root)
        terms = self._terms(underlying)
        return Instrument(
            root,
            "option",
            tick=_fixed(terms.option_tick, CENT),
            multiplier=_fixed(terms.multiplier, SCALE) if terms.kind == "future" else 100 * SCALE,
            underlying=underlying,
            expiry=Calendar(_calendar_of(terms)).on_or_before(dated),
            currency=terms.currency or "USD",
            settles_on_open=root in CLOSE_SETTLED_ROOTS,
        )


def _calendar_of(terms: Specification) -> str:
    return terms.calendar or _CALENDARS.get(terms.kind or "share", DEFAULT)


def _name(symbol: str) -> str:
    """In capitals, and without a venue in front as in CME_MINI:ES1!."""
    return symbol.strip().upper().rpartition(":")[2]


def _is_future(name: str) -> bool:
    """Whether the spelling alone says so. A month code is too little, since SYM1 has one."""
    return _MARKED.fullmatch(name) is not None


def _fixed(amount: Decimal | None, default: int) -> int:
    return default if amount is None else to_fixed(amount)
