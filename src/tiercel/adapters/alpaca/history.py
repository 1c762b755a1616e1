"""History from Alpaca's market data API."""

import os
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from fractions import Fraction
from time import sleep, time_ns
from typing import Any
from zoneinfo import ZoneInfo

import httpx
import polars as pl
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result, wait_exponential

from tiercel.adapters.alpaca.reference import actions_in, actions_query
from tiercel.base.clock import DAY, HOUR, MINUTE, SECOND, iso, parse_duration, wall_time
from tiercel.base.errors import BadInput, TiercelError, Unavailable
from tiercel.base.fixed import to_text
from tiercel.data.fetch_options import BAR_COLUMNS, TIMEOUT, FetchOptions
from tiercel.data.instruments.catalogue import Instruments
from tiercel.domain.actions import CorporateAction, ratio_text

DATA_URL = "https://data.alpaca.markets"
ATTEMPTS = 7

_KEYS = {"APCA-API-KEY-ID": "APCA_API_KEY_ID", "APCA-API-SECRET-KEY": "APCA_API_SECRET_KEY"}
_ROUTES = {"share": "v2/stocks", "option": "v1beta1/options", "crypto": "v1beta3/crypto/us"}
_COLUMNS = {
    "bars": dict(zip("ohlcv", BAR_COLUMNS, strict=True)),
    "quotes": {"bp": "bid", "ap": "ask", "bs": "bid_size", "as": "ask_size"},
    "trades": {"p": "price", "s": "size"},
}
_NEW_YORK = ZoneInfo("America/New_York")
# Before this, Alpaca gives the size of a share's quote in round lots.
_SIZES_IN_SHARES = datetime(2025, 11, 3, tzinfo=_NEW_YORK).astimezone(ZoneInfo("UTC"))
# A free account is refused the whole market's last 15 minutes.
_DELAY = 16 * MINUTE
_RETRY = "Try again later. Nothing was saved."


def download(options: FetchOptions) -> pl.DataFrame:
    catalogue, groups = Instruments(), dict[str, list[str]]()
    for symbol in options.symbols:
        kind = catalogue.resolve(symbol).kind
        if kind not in _ROUTES or (kind, options.kind) == ("option", "quotes"):
            hint = "It has shares and crypto, and bars and trades of options. Yahoo has bars of most other things."
            raise BadInput("bad-option", f"Alpaca keeps no {options.kind} of {symbol} ({kind})", hint)
        groups.setdefault(kind, []).append(symbol)
    queries = {kind: _query(options, kind, symbols) for kind, symbols in groups.items()}
    # Redirects stay off, so that the keys go to no other host.
    with httpx.Client(base_url=_base_url(), headers=_headers(set(groups) != {"crypto"}), timeout=TIMEOUT) as client:
        frames = [
            _in_shares(frame) if (kind, options.kind) == ("share", "quotes") else frame
            for kind, query in queries.items()
            for page in _pages(client, f"{_ROUTES[kind]}/{options.kind}", query)
            for frame in _frames(page, options.kind)
        ]
        if not frames:
            return pl.DataFrame()
        actions = _actions(client, groups["share"], options) if "share" in groups else []
    return _with_actions(pl.concat(frames), actions)


def _actions(client: httpx.Client, shares: list[str], options: FetchOptions) -> list[CorporateAction]:
    pages = list(_pages(client, "v1/corporate-actions", actions_query(shares, options.first, options.last)))
    try:
        return [one for page in pages for one in actions_in(page) if options.first <= one.date <= options.last]
    except (LookupError, AttributeError, TypeError, ValueError, ZeroDivisionError):
        raise Unavailable("bad-response", "Alpaca's splits and dividends are not in the known form", _RETRY) from None


def _with_actions(tape: pl.DataFrame, actions: list[CorporateAction]) -> pl.DataFrame:
    """Each stands on its symbol's first row from its date on."""
    if not actions:
        return tape
    day = pl.col("ts").dt.convert_time_zone(_NEW_YORK.key).dt.date()
    firsts = tape.select("symbol", day=day).with_row_index().unique(["symbol", "day"], keep="first")
    found: dict[int, tuple[Fraction, int]] = {}
    for action in actions:
        since = firsts.filter(pl.col("day") >= action.date, symbol=action.symbol).sort("day")
        for at in since["index"].head(1):
            split, dividend = found.get(at, (Fraction(1), 0))
            found[at] = split * action.split, dividend + action.dividend
    cells = {
        "split": [ratio_text(split) if split != 1 else None for split, _ in found.values()],
        "dividend": [to_text(dividend) if dividend else None for _, dividend in found.values()],
    }
    blank = pl.Series([None], dtype=pl.String).new_from_index(0, len(tape))
    return tape.with_columns(blank.alias(name).scatter(list(found), one) for name, one in cells.items() if any(one))


def _base_url() -> str:
    url = os.environ.get("APCA_API_DATA_URL") or DATA_URL
    if not re.fullmatch(r"(https://[A-Za-z0-9.-]+|http://(127\.0\.0\.1|localhost))(:[0-9]{1,5})?/?", url):
        message = "APCA_API_DATA_URL is not a host reached by HTTPS, or on this machine"
        raise BadInput("bad-option", message, f"Unset it, or write it like {DATA_URL}.")
    return url


def _headers(needed: bool) -> dict[str, str]:
    headers = {header: os.environ.get(variable, "").strip() for header, variable in _KEYS.items()}
    lacking = [_KEYS[header] for header, value in headers.items() if not re.fullmatch("[!-~]+", value)]
    if lacking and needed:
        hint = "Set APCA_API_KEY_ID and APCA_API_SECRET_KEY. The keys of a free paper account will do."
        raise Unavailable("missing-key", f"{lacking[0]} is not set to a key", hint)
    return {} if lacking else headers


def _query(options: FetchOptions, kind: str, symbols: list[str]) -> dict[str, str]:
    def midnight(day: date) -> int:
        return wall_time(day, 0, ZoneInfo("UTC") if kind == "crypto" else _NEW_YORK)

    # Alpaca includes the end.
    start, end = midnight(options.first), midnight(options.last + timedelta(days=1)) - 1
    end = max(
        start, min(end, time_ns() // SECOND * SECOND - (0 if kind == "crypto" or options.feed == "iex" else _DELAY))
    )
    query = {"symbols": ",".join(symbols), "start": iso(start), "end": iso(end), "limit": "10000", "sort": "asc"}
    if options.kind == "bars":
        query["timeframe"] = _timeframe(options.bar)
    if kind == "share":
        query |= {"feed": options.feed} | ({"adjustment": "raw"} if options.kind == "bars" else {})
    return query


def _timeframe(bar: str) -> str:
    length = parse_duration(bar, "`bar=`")
    for unit, name, most in ((MINUTE, "Min", 59), (HOUR, "Hour", 23), (DAY, "Day", 1)):
        if length % unit == 0 and 1 <= length // unit <= most:
            return f"{length // unit}{name}"
    raise BadInput("bad-option", f"Alpaca has no bars of {bar}", "Use 1m to 59m, 1h to 23h, or 1d.")


def _pages(client: httpx.Client, route: str, query: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Only a missing token ends the pages: one may be short, or empty, with more to come."""
    seen: set[str] = set()
    while True:
        page = _get(client, route, query)
        yield page
        if not page.get("next_page_token"):
            return
        if (token := str(page["next_page_token"])) in seen:
            raise Unavailable("bad-response", "Alpaca sent the same page twice", _RETRY)
        seen.add(token)
        query = query | {"page_token": token}


def _get(client: httpx.Client, route: str, query: dict[str, str]) -> dict[str, Any]:
    retrying = Retrying(
        retry=retry_if_exception_type(httpx.HTTPError) | retry_if_result(_may_pass),
        stop=_has_tried_enough,
        wait=_pause,
        sleep=sleep,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    try:
        response: httpx.Response = retrying(client.get, route, params=query)
    except httpx.HTTPError as error:
        message = f"no answer from Alpaca ({type(error).__name__})"
        raise Unavailable("fetch-failed", message, "Check the network and try again.") from None
    if response.status_code != 200:
        raise _refusal(response)
    try:
        return {**response.json()}
    except (ValueError, TypeError):
        raise Unavailable("bad-response", "Alpaca's answer is not a JSON object", _RETRY) from None


def _may_pass(response: httpx.Response) -> bool:
    return response.status_code == 429 or response.status_code >= 500


def _has_tried_enough(state: RetryCallState) -> bool:
    """A rate limit passes within a minute. A dead network is not worth that wait."""
    return state.attempt_number >= (3 if state.outcome and state.outcome.failed else ATTEMPTS)


def _pause(state: RetryCallState) -> float:
    asked = state.outcome.result().headers.get("Retry-After", "") if state.outcome and not state.outcome.failed else ""
    return min(int(asked), 60) if re.fullmatch("[0-9]{1,9}", asked) else wait_exponential(max=60)(state)


def _refusal(response: httpx.Response) -> TiercelError:
    said = response.text
    for header in _KEYS:
        if key := response.request.headers.get(header):
            said = said.replace(key, "***")
    message = f"Alpaca answered {response.status_code}: {re.sub('[^!-~]+', ' ', said)[:200].strip()}"
    if response.status_code in (400, 404, 422):
        return BadInput("fetch-refused", message, "Check the symbols and dates. A crypto pair is written BTC/USD.")
    if response.status_code in (401, 403):
        return Unavailable("fetch-denied", message, "Check the keys, and that your subscription covers this `feed=`.")
    return Unavailable("rate-limited" if response.status_code == 429 else "fetch-failed", message, _RETRY)


def _frames(page: dict[str, Any], kind: str) -> Iterator[pl.DataFrame]:
    try:
        for symbol, sent in (page[kind] or {}).items():
            rows = [row for row in sent if row.get("u") not in ("canceled", "incorrect")]
            stamps = pl.Series([row["t"] for row in rows], dtype=pl.String)
            columns = {name: pl.Series([float(row[key]) for row in rows]) for key, name in _COLUMNS[kind].items()}
            if rows:
                ts = stamps.str.to_datetime("%+", time_unit="ns", time_zone="UTC")
                yield pl.DataFrame({"ts": ts, "symbol": symbol, **columns})
    except (LookupError, AttributeError, TypeError, ValueError, pl.exceptions.PolarsError):
        raise Unavailable("bad-response", f"Alpaca's answer does not hold {kind} in the known form", _RETRY) from None


def _in_shares(quotes: pl.DataFrame) -> pl.DataFrame:
    lot = pl.when(pl.col("ts") < _SIZES_IN_SHARES).then(100).otherwise(1)
    return quotes.with_columns(pl.col("bid_size", "ask_size") * lot)
