"""Downloads, from a stand-in on loopback. Nothing here can reach another host."""

import json
import socket
import threading
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import msgspec
import polars as pl
import pytest

from tiercel.adapters.alpaca import history as fetch_alpaca
from tiercel.adapters.downloads import fetch
from tiercel.adapters.yahoo import history as fetch_yahoo
from tiercel.base.errors import BadInput, TiercelError, Unavailable
from tiercel.base.fixed import to_text
from tiercel.data.fetch_options import FetchOptions
from tiercel.data.tape import open_tape

DAY = date(2024, 3, 5)
SECRET = "stand-in-secret"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/v1/corporate-actions":
            status, body, *headers = 200, {"corporate_actions": self.server.actions, "next_page_token": None}
        else:
            self.server.asked.append((url.path, query, self.headers))
            status, body, *headers = self.server.answer(url.path, query)
        if status is None:
            return
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


class Simulator(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.asked, self.script, self.pauses = f"http://127.0.0.1:{self.server_port}", [], [], []
        self.actions = {}

    def answer(self, path, query):
        """The script in order; its last answer repeats."""
        return self.script.pop(0) if len(self.script) > 1 else self.script[0]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    stand_in, lookup = Simulator(), socket.getaddrinfo

    def only_the_stand_in(host, port, *rest, **named):
        if (host, port) != stand_in.server_address:
            pytest.fail(f"a test asked for {host}:{port}")
        return lookup(host, port, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    monkeypatch.setattr(fetch_alpaca, "DATA_URL", stand_in.url)
    for module in (fetch_alpaca, fetch_yahoo):
        monkeypatch.setattr(module, "sleep", stand_in.pauses.append)
    settings = {"APCA_API_DATA_URL": stand_in.url, "APCA_API_KEY_ID": "stand-in-id", "APCA_API_SECRET_KEY": SECRET}
    for name, value in (settings | {"no_proxy": "*", "NO_PROXY": "*"}).items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=stand_in.serve_forever, args=(0.005,), daemon=True).start()
    yield stand_in
    stand_in.shutdown()
    stand_in.server_close()


def options(**changes):
    return msgspec.structs.replace(FetchOptions(("SPY",), DAY, DAY), **changes)


def page(*minutes, token=None, symbol="SPY"):
    bars = [{"t": f"2024-03-05T14:{m}:00Z", "o": 510, "h": 511.5, "l": 509, "c": 510.13, "v": 7} for m in minutes]
    return 200, {"bars": {symbol: bars} if bars else {}, "next_page_token": token}


def fetched(**changes):
    return pl.read_parquet(fetch(options(**changes)).path)


def test_short_and_empty_pages_do_not_end_a_download(server):
    server.script = [page(30, token="a=="), page(token="b"), page(31, 32)]
    tape = fetched()
    assert tape.columns == ["ts", "symbol", "open", "high", "low", "close", "volume"]
    assert tape.row(2) == (datetime(2024, 3, 5, 14, 32, tzinfo=UTC), "SPY", 510, 511.5, 509, 510.13, 7)
    assert [query.get("page_token") for _, query, _ in server.asked] == [None, "a==", "b"]
    path, query, headers = server.asked[0]
    assert (path, query["timeframe"], query["adjustment"]) == ("/v2/stocks/bars", "1Min", "raw")
    assert (query["start"], query["end"]) == ("2024-03-05T05:00:00Z", "2024-03-06T04:59:59.999999999Z")
    assert query["feed"] == "sip"
    assert headers["APCA-API-SECRET-KEY"] == SECRET


def declared(**changes):
    tape = open_tape(fetch(options(**changes)).path)
    return [(one.date.day, one.symbol, one.split, to_text(one.dividend)) for one in tape.actions]


@pytest.mark.parametrize(("bar", "times"), [("1d", ["05:00"]), ("1m", ["15:00", "15:01"])])
def test_a_download_has_its_splits_and_dividends(server, bar, times):
    prices = {5: 400, 6: 399, 7: 100}
    bars = [
        {"t": f"2024-03-0{day}T{time}:00Z", "v": 7} | dict.fromkeys("ohlc", price)
        for day, price in prices.items()
        for time in times
    ]
    server.script = [(200, {"bars": {"SPY": bars, "QQQ": bars[:1]}})]
    paid = [("2024-03-01", 9), ("2024-03-06", 0.75), ("2024-03-06", 0.5), ("2024-03-08", 9)]
    server.actions = {
        "cash_dividends": [{"symbol": "SPY", "ex_date": day, "rate": rate} for day, rate in paid],
        "forward_splits": [{"symbol": "SPY", "ex_date": "2024-03-07", "new_rate": 4, "old_rate": 1}],
    }
    found = declared(symbols=("SPY", "QQQ"), last=date(2024, 3, 7), bar=bar)
    assert found == [(6, "SPY", 1, "1.25"), (7, "SPY", 4, "0")]


def test_a_download_records_its_format(server):
    server.script = [page(30)]
    assert pl.read_parquet_metadata(fetch(options()).path)["tiercel.tape.version"] == "1"


def test_symbols_are_merged_by_time(server):
    server.script = [page(30, 32, symbol="QQQ", token="a"), page(31)]
    assert fetched(symbols=("spy", "QQQ"))["symbol"].to_list() == ["QQQ", "SPY", "QQQ"]


def test_the_cache_serves_until_refreshed_or_damaged(server):
    server.script = [page(30)]
    first = fetch(options())
    assert (first.cached, fetch(options()).cached, len(server.asked)) == (False, True, 1)
    assert not fetch(options(refresh=True)).cached
    assert fetch(options(bar="5m")).path != first.path
    with open(first.path, "r+b") as file:
        file.truncate(40)
    assert fetch(options()) == first


def test_a_range_that_has_not_ended_is_fetched_again(server):
    server.script = [page(30)]
    assert [fetch(options(last=date(2199, 1, 1))).cached for _ in range(2)] == [False, False]


def test_a_failed_refresh_keeps_the_old_tape(server):
    server.script = [page(30, 31), page(30, token="a"), (500, "down")]
    fetch(options())
    with pytest.raises(Unavailable, match="500"):
        fetch(options(refresh=True))
    assert fetch(options()).rows == 2


def test_it_backs_off_when_limited_or_cut_off(server):
    server.script = [(429, {}, ("Retry-After", "9")), (None, ""), (429, {}), (503, {}), page(30)]
    assert fetch(options()).rows == 1
    assert server.pauses == [9, 2, 4, 8]


def test_a_silent_server_times_out(server, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(fetch_alpaca, "TIMEOUT", 0.05)
    server.answer = lambda *_: released.wait(10) and (None, "")
    with pytest.raises(Unavailable, match="Timeout"):
        fetch(options())
    released.set()


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((429, {}), "rate-limited"),
        ((403, {"message": f"{SECRET} is wrong"}), "fetch-denied"),
        ((400, {"message": "invalid symbol"}), "fetch-refused"),
        ((302, "", ("Location", "/elsewhere")), "fetch-failed"),
        ((200, "<html>"), "bad-response"),
        ((200, {"bars": {"SPY": [{"t": "soon"}]}}), "bad-response"),
        (page(30, token="again"), "bad-response"),
        (page(), "nothing-fetched"),
        (page(30, symbol="QQQ"), "nothing-fetched"),
    ],
)
def test_a_bad_answer_is_a_typed_error_without_the_key_and_saves_nothing(server, home, answer, code):
    server.script = [answer]
    with pytest.raises(TiercelError) as raised:
        fetch(options())
    assert raised.value.code == code
    assert SECRET not in str(raised.value)
    assert not (home / "tapes").exists()
    assert {path for path, *_ in server.asked} == {"/v2/stocks/bars"}


def test_quotes_keep_nanoseconds_and_count_shares(server):
    stamps = ("2025-10-31T14:30:00.028160898Z", "2025-11-03T14:30:00Z")
    quotes = [{"t": stamp, "bp": 510, "ap": 510.01, "bs": 4, "as": 2} for stamp in stamps]
    server.script = [(200, {"quotes": {"SPY": quotes}})]
    tape = fetched(kind="quotes")
    assert tape["bid_size"].to_list() == [400, 4]
    assert tape["ts"].dt.nanosecond()[0] == 28160898


def test_cancelled_trades_are_left_out(server):
    trade = {"t": "2024-03-05T14:30:00Z", "p": 510, "s": 1}
    server.script = [(200, {"trades": {"SPY": [trade | {"u": "canceled", "p": 51}, trade | {"u": "corrected"}]}})]
    assert fetched(kind="trades")["price"].to_list() == [510]


def test_only_crypto_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("APCA_API_SECRET_KEY")
    server.script = [page(30, symbol="BTC/USD")]
    with pytest.raises(Unavailable, match="APCA_API_SECRET_KEY"):
        fetch(options())
    assert fetch(options(symbols=("BTC/USD",))).rows == 1
    assert [path for path, *_ in server.asked] == ["/v1beta3/crypto/us/bars"]


@pytest.mark.parametrize(
    ("name", "kind", "symbol", "column", "value"),
    [
        ("stock_bars", "bars", "AAPL", "close", 178.21),
        ("stock_quotes", "quotes", "AAPL", "bid", 177.92),
        ("stock_trades", "trades", "AAPL", "size", 246),
        ("option_bars", "bars", "AAPL240419P00140000", "open", 0.38),
    ],
)
def test_alpacas_published_examples(server, data, name, kind, symbol, column, value):
    server.script = [(200, (data / "market" / "broker_alpaca" / f"{name}.json").read_text()), (200, {kind: None})]
    assert fetched(kind=kind, symbols=(symbol,))[column][0] == value


@pytest.mark.parametrize(
    "changes",
    [
        {"source": "nowhere"},
        {"source": "yahoo", "kind": "quotes"},
        {"source": "yahoo", "bar": "7m"},
        {"bar": "30s"},
        {"symbols": ()},
        {"symbols": ("SPY,QQQ",)},
        {"symbols": ("ESH4",)},
        {"last": date(2024, 3, 4)},
    ],
)
def test_bad_options_are_refused_before_any_request(server, changes):
    with pytest.raises(BadInput):
        fetch(options(**changes))
    assert server.asked == []


@pytest.fixture
def yahoo(server, monkeypatch, tmp_path):
    """The real yfinance, on a session that sends every request to the stand-in."""
    yfinance = pytest.importorskip("yfinance")
    import curl_cffi
    import requests

    class ToStandIn(requests.adapters.HTTPAdapter):
        def send(self, request, **settings):
            request.url = server.url + request.path_url
            return super().send(request, **settings)

    session = requests.Session()
    session.trust_env = False
    session.adapters = dict.fromkeys(("http://", "https://"), ToStandIn())
    # curl opens its own sockets, out of sight of the guard on lookups.
    monkeypatch.setattr(curl_cffi.Curl, "perform", lambda *_, **__: pytest.fail("a test used curl"))
    monkeypatch.setattr(yfinance.data, "new_session", lambda: session)
    monkeypatch.setattr(yfinance.base, "new_session", lambda: session, raising=False)
    monkeypatch.setattr(yfinance.data.SingletonMeta, "_instances", {})
    yfinance.set_tz_cache_location(str(tmp_path / "yfinance"))
    # Early in a process, yfinance also looks for an unknown symbol's zone in its quote.
    others = {"/v7/finance/quote": (200, {"quoteResponse": {"result": [], "error": None}})}
    server.answer = lambda path, query: (
        Simulator.answer(server, path, query) if "/chart/" in path else others.get(path, (200, "crumb"))
    )
    return server


def chart(stamps, closes):
    hours = {"timezone": "EST", "start": 1709649000, "end": 1709672400, "gmtoffset": -18000}
    meta = {
        "currency": "USD",
        "instrumentType": "ETF",
        "exchangeTimezoneName": "America/New_York",
        "priceHint": 2,
        "validRanges": ["1d"],
        "tradingPeriods": [[hours]],
    }
    quote = dict.fromkeys(("open", "high", "low", "close"), closes) | {"volume": [close and 9 for close in closes]}
    result = {"meta": meta, "timestamp": stamps, "indicators": {"quote": [quote]}}
    return 200, {"chart": {"result": [result], "error": None}}


def test_yahoo_bars_lose_their_float_noise_and_blank_minutes(yahoo):
    yahoo.script = [chart([1709649000, 1709649060, 1709649120], [510.1300048828125, None, 510.25])]
    assert fetched(source="yahoo").select("ts", "close", "volume").rows() == [
        (datetime(2024, 3, 5, 14, 30, tzinfo=UTC), 510.13, 9),
        (datetime(2024, 3, 5, 14, 32, tzinfo=UTC), 510.25, 9),
    ]


@pytest.mark.parametrize("bar", ["1d", "1h"])
def test_yahoo_bars_have_their_dividends(yahoo, bar):
    stamps = [1709649000, 1709649000 + 86400]
    status, body = chart(stamps, [510.25, 509])
    (result,) = body["chart"]["result"]
    result["events"] = {"dividends": {str(stamps[1]): {"amount": 1.25, "date": stamps[1]}}}
    (hours,) = result["meta"]["tradingPeriods"][0]
    result["meta"]["tradingPeriods"].append([hours | {"start": stamps[1], "end": hours["end"] + 86400}])
    yahoo.script = [(status, body)]
    assert declared(source="yahoo", bar=bar, last=date(2024, 3, 6)) == [(6, "SPY", 1, "1.25")]


def test_yahoo_daily_bars_keep_the_exchanges_date(yahoo):
    yahoo.script = [chart([1709649000], [510.25])]
    assert fetched(source="yahoo", bar="1d")["ts"].to_list() == [DAY]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((404, {"chart": {"result": None, "error": {"code": "Not Found", "description": "None"}}}), "nothing-fetched"),
        ((429, "Too Many Requests"), "rate-limited"),
        ((200, "<html>"), "fetch-failed"),
    ],
)
def test_yahoos_failures_are_typed(yahoo, answer, code):
    yahoo.script = [answer]
    with pytest.raises(TiercelError) as raised:
        fetch(options(source="yahoo"))
    assert raised.value.code == code
    assert yahoo.pauses == ([2, 4, 8] if code == "rate-limited" else [])


def test_the_command_downloads_a_tape_that_a_plan_can_trade(server, cli, tmp_path):
    server.script = [page(30, token="a"), page(31, 32)]
    command = ("tape", "fetch", "spy", "--from", DAY, "--to", DAY, "--json")
    first, again = cli(*command).json, cli(*command, "--out", tmp_path / "copy.csv").json
    assert (first["rows"], first["cached"], again["cached"], len(server.asked)) == (3, False, True, 2)
    (plan := tmp_path / "p.kestrel").write_text("PLAN p budget 1R ttl +1h\n  DO buy 1 shares @ ask\n")
    for path in (first["path"], again["path"]):
        [fill] = cli("run", plan, "--tape", path, "--json").json["fills"]
        assert (fill["ts"], fill["symbol"], fill["price"]) == ("2024-03-05T14:31:00Z", "SPY", "510.00")


def test_the_command_downloads_daily_bars_from_yahoo(yahoo, cli):
    yahoo.script = [chart([1709649000], [510.25])]
    done = cli("tape", "fetch", "SPY", "--from", DAY, "--to", DAY, "--source", "yahoo", "--bar", "1d", "--json").json
    info = cli("tape", "info", done["path"], "--json").json
    assert (info["days"], info["first"][:10], info["needs"]) == (1, "2024-03-05", [])


def test_the_command_keeps_an_earlier_output_when_the_download_fails(server, cli, tmp_path):
    server.script = [page(30, token="a"), (500, "down")]
    (out := tmp_path / "SPY.csv").write_text("earlier")
    failed = cli("tape", "fetch", "SPY", "--from", DAY, "--to", DAY, "--out", out)
    assert (failed.code, out.read_text(), SECRET in failed.err) == (4, "earlier", False)


def test_a_download_ends_where_a_free_account_may_read(server):
    server.script = [page(30)]
    fetched(last=datetime.now(UTC).date() + timedelta(days=2))
    end = datetime.fromisoformat(server.asked[0][1]["end"])
    assert timedelta(minutes=15) < datetime.now(UTC) - end < timedelta(minutes=20)
