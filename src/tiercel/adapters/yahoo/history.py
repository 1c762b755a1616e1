"""Bars from Yahoo, through yfinance."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import sleep
from typing import Any

import polars as pl
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from tiercel.base.clock import parse_duration
from tiercel.base.errors import BadInput, Unavailable
from tiercel.base.extras import needs
from tiercel.data.fetch_options import BAR_COLUMNS, TIMEOUT, FetchOptions

ATTEMPTS = 4

_INTERVALS = {parse_duration(name, "`bar=`"): name for name in ("1m", "2m", "5m", "15m", "30m", "1h", "1d")}
_LIMITS = "Yahoo gives 1m bars for the last 30 days and 8 days at a time, 1h for 730 days, and those between for 60."


def download(options: FetchOptions) -> pl.DataFrame:
    interval = _INTERVALS.get(parse_duration(options.bar, "`bar=`"))
    if interval is None:
        raise BadInput("bad-option", f"Yahoo has no bars of {options.bar}", f"Use {', '.join(_INTERVALS.values())}.")
    if slashed := [symbol for symbol in options.symbols if "/" in symbol]:
        raise BadInput("bad-option", f"Yahoo has no symbol {slashed[0]}", "It writes BTC-USD, EURUSD=X and BRK-B.")
    with needs("yahoo"):
        import yfinance
    with _raising(yfinance):
        histories = {symbol: _history(yfinance, symbol, interval, options) for symbol in options.symbols}
    frames = [_plain(symbol, history, interval) for symbol, history in histories.items() if len(history)]
    return pl.concat(frames, how="diagonal") if frames else pl.DataFrame()


@contextmanager
def _raising(yfinance: Any) -> Iterator[None]:
    """Left alone, yfinance logs a failure and returns no rows."""
    debug = yfinance.config.debug
    before, debug.hide_exceptions = debug.hide_exceptions, False
    try:
        yield
    finally:
        debug.hide_exceptions = before


def _history(yfinance: Any, symbol: str, interval: str, options: FetchOptions) -> Any:
    dates = {"start": str(options.first), "end": str(options.last + timedelta(days=1))}
    limited = yfinance.exceptions.YFRateLimitError
    retrying = Retrying(
        sleep, stop_after_attempt(ATTEMPTS), wait_exponential(2), retry_if_exception_type(limited), reraise=True
    )
    try:
        history = yfinance.Ticker(symbol).history
        return retrying(history, interval=interval, auto_adjust=False, actions=True, timeout=TIMEOUT, **dates)
    except limited:
        hint = "Try again later. Nothing was saved."
        raise Unavailable("rate-limited", "Yahoo is refusing requests for now", hint) from None
    except Exception as error:  # yfinance lets through whatever its HTTP library or its parsing raises.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, yfinance.exceptions.YFTickerMissingError) or status in (400, 404, 422):
            message = f"Yahoo has no {interval} bars of {symbol} from {options.first} to {options.last}"
            raise BadInput("nothing-fetched", message, f"Check the spelling. {_LIMITS}") from None
        message = f"the download of {symbol} from Yahoo failed ({type(error).__name__})"
        raise Unavailable("fetch-failed", message, "Check the network, or upgrade yfinance.") from None


def _plain(symbol: str, history: Any, interval: str) -> pl.DataFrame:
    if interval == "1d":
        # Midnight in the exchange's zone can be another date in UTC.
        stamps = pl.Series(list(history.index.date), dtype=pl.Date)
    else:
        stamps = pl.Series(history.index.as_unit("ns").asi8).cast(pl.Datetime("ns", "UTC"))
    columns = {name: history[name.title()].to_numpy(dtype="float64") for name in BAR_COLUMNS}
    # Splits are left out, since both the prices and the dividends already allow for them.
    for ours, theirs in (("dividend", "Dividends"), ("capital_gains", "Capital Gains")):
        if theirs in history and (paid := history[theirs].fillna(0).to_numpy("float64")).any():
            columns[ours] = paid
    bars = pl.DataFrame({"ts": stamps, "symbol": symbol, **columns}).drop_nans(BAR_COLUMNS[:4])
    # Yahoo keeps prices in single precision, so 510.13 arrives as 510.1300048828125.
    return bars.with_columns(pl.col(BAR_COLUMNS[:4]).cast(pl.Float32).cast(pl.String).cast(pl.Float64))
