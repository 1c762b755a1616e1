"""What is asked of Alpaca before a day's first tick."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from fractions import Fraction
from functools import partial
from typing import Any

from tiercel.adapters.alpaca.rest import Rest, nanos, pages, parsing
from tiercel.base.clock import DAY, iso
from tiercel.base.fixed import SCALE
from tiercel.domain.actions import CorporateAction
from tiercel.domain.occ import parse_occ
from tiercel.domain.rows import BAR, NO_SIZE, QUOTE, TRADE, Hours, Row
from tiercel.live.port import Entitlements

FEEDS = {"iex": "indicative", "sip": "opra"}
"""Each feed of shares, with the feed of options that the same subscription has."""
_MOST = {"iex": (30, 200), "sip": (100_000, 1000)}
"""How many shares and how many options that subscription streams."""
_FREE = (
    "the iex feed is one exchange's, so its wide and one-sided quotes are set aside, and its volume is a small part",
    "the indicative option feed has adjusted quotes, and its trades are 15 minutes old, so they are not used",
)
_BLOCKS = ("trading_blocked", "account_blocked", "trade_suspended_by_user")
_SYMBOLS_A_REQUEST = 100
_PAYMENT = timedelta(days=90)


class AlpacaReference:
    def __init__(self, rest: Rest, feed: str) -> None:
        self._rest, self._feed = rest, feed

    @parsing()
    def entitlements(self) -> Entitlements:
        account, (shares, options) = self._rest.get("/account"), _MOST[self._feed]
        return Entitlements(
            account=str(account["id"]),
            blocked=next((name for name in _BLOCKS if account.get(name)), None),
            options_level=account.get("options_trading_level"),
            shorting=account.get("shorting_enabled", True),
            option_stop_orders=False,
            facing_option_orders=True,
            facing_stop_orders=False,
            most_legs=4,
            most_shares=shares,
            most_options=options,
            most_symbols=shares + options,
            remarks=_FREE if self._feed == "iex" else (),
        )

    @parsing()
    def now(self) -> int:
        return nanos(self._rest.get("/clock")["timestamp"])

    @parsing()
    def spots(self, shares: Collection[str]) -> dict[str, int]:
        snapshots = self._rest.data("v2", "/stocks/snapshots", symbols=",".join(shares), feed=self._feed)
        return {symbol: _spot(one) for symbol, one in snapshots.items() if one is not None}

    @parsing()
    def expiries(self, underlying: str, first: date, last: date) -> list[date]:
        listed = self._contracts(underlying, expiration_date_gte=str(first), expiration_date_lte=str(last), type="call")
        return sorted({date.fromisoformat(one["expiration_date"]) for one in listed})

    @parsing()
    def contracts(self, underlying: str, expiry: date) -> list[str]:
        return sorted(one["symbol"] for one in self._contracts(underlying, expiration_date=str(expiry)))

    @parsing()
    def bars(self, shares: Collection[str], start: int, end: int, length: int) -> list[Row]:
        query = {"timeframe": "1Day" if length == DAY else "1Min", "start": iso(start), "end": iso(end - 1)}
        fetch = partial(self._rest.data, "v2", "/stocks/bars", feed=self._feed, adjustment="split", limit=10_000)
        return [
            _bar_row(symbol, bar, length)
            for page in pages(fetch, symbols=",".join(shares), **query)
            for symbol, bars in (page["bars"] or {}).items()
            for bar in bars
        ]

    @parsing()
    def quotes(self, options: Sequence[str], since: int) -> list[Row]:
        rows = []
        for first in range(0, len(options), _SYMBOLS_A_REQUEST):
            symbols = ",".join(options[first : first + _SYMBOLS_A_REQUEST])
            latest = self._rest.data("v1beta1", "/options/quotes/latest", symbols=symbols, feed=FEEDS[self._feed])
            rows += [quote_row(nanos(one["t"]), symbol, one) for symbol, one in latest["quotes"].items()]
        return [row for row in rows if row.ts >= since]

    @parsing()
    def actions(self, closes: Mapping[str, int], after: Hours, until: Hours) -> list[CorporateAction]:
        fetch = partial(self._rest.data, "v1", "/corporate-actions")
        found = [
            one for page in pages(fetch, **actions_query(closes, after.date, until.date)) for one in actions_in(page)
        ]
        return sorted((one for one in found if after.date < one.date <= until.date), key=lambda one: one.date)

    def _contracts(self, underlying: str, **query: str) -> Iterator[Any]:
        fetch = partial(self._rest.get, "/options/contracts", underlying_symbols=underlying, limit=10_000)
        for one in (one for page in pages(fetch, **query) for one in page["option_contracts"]):
            if one["tradable"] and (contract := parse_occ(one["symbol"])) and contract.root.isalpha():
                yield one


def quote_row(ts: int, symbol: str, quote: Any) -> Row:
    sizes = float(quote["bs"] or NO_SIZE), float(quote["as"] or NO_SIZE)
    return Row(ts, symbol, QUOTE, _price(quote["bp"]), _price(quote["ap"]), *sizes)


def trade_row(ts: int, symbol: str, trade: Any) -> Row:
    price = _price(trade["p"])
    return Row(ts, symbol, TRADE, open=price, high=price, low=price, close=price, volume=float(trade["s"] or NO_SIZE))


def _bar_row(symbol: str, bar: Any, length: int) -> Row:
    start, (first, high, low, close) = nanos(bar["t"]), (_price(bar[key]) for key in "ohlc")
    return Row(
        start + length, symbol, BAR, open=first, high=high, low=low, close=close, volume=float(bar["v"]), start=start
    )


def actions_query(shares: Collection[str], first: date, last: date) -> dict[str, str]:
    # Alpaca's dates select by the day of payment, which for a dividend is weeks after the shares go ex.
    dates = {"start": str(first), "end": str(last + _PAYMENT)}
    return {"symbols": ",".join(shares), "types": "forward_split,reverse_split,cash_dividend", **dates}


def actions_in(page: Any) -> list[CorporateAction]:
    return [_action(one) for listed in page["corporate_actions"].values() for one in listed]


def _action(one: Any) -> CorporateAction:
    day = date.fromisoformat(one["ex_date"])
    if "rate" in one:
        return CorporateAction(day, one["symbol"], dividend=_price(one["rate"]))
    return CorporateAction(day, one["symbol"], Fraction(str(one["new_rate"])) / Fraction(str(one["old_rate"])))


def _spot(snapshot: Any) -> int:
    places = ("latestTrade", "p"), ("dailyBar", "c"), ("prevDailyBar", "c")
    return next((_price(snapshot[part][key]) for part, key in places if snapshot.get(part)), 0)


def _price(dollars: float) -> int:
    if not 0 <= dollars < 10**7:
        raise ValueError(f"{dollars} is not a price")
    return round(dollars * SCALE)
