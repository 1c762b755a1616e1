"""A whole account, read from the loopback simulator."""

import json
import re
from decimal import ROUND_HALF_UP, Decimal

import anyio
import pytest
from starlette.testclient import TestClient

import tiercel
from bench.account_tokens import MIXED, SHARES, environment, screen_over_mcp, simulated
from tests.faces.callers import over_mcp
from tests.live.test_alpaca import faults, plain, resolved
from tiercel.adapters.alpaca.simulator.server import Simulator
from tiercel.api.remote.settings import ServerOptions, ServerSettings
from tiercel.api.remote.toolsets import open_toolset
from tiercel.base.fixed import to_decimal
from tiercel.faces.http.api import api
from tiercel.models.tokens import estimate

SCREEN = """\
Alpaca simulated account, 2024-03-05 10:30 New York, market open
Balances: equity $143637.30, day result -$1392.70, cash $93315.70, buying power $226777
Positions:
long 2 AAPL covered call (200 shares, -180 call), expires Mar 15: cost 179.22 debit, mark 169.95, value $33990, \
result -$1854, today -$766, max loss $35844
short 300 F: cost 12.61, mark 12.58, value -$3774, result +$9, today +$48
long 40 MSFT: cost 394.35, mark 404.19, value $16167.60, result +$393.80, today -$268.70
long 1 NVDA straddle (+850 put, +850 call), expires Mar 8: cost 43.95 debit, mark 35.75, value $3575, result -$820, \
today -$450, max loss $4395, bid/ask 35.55/35.95
long 3 QQQ vertical (+440/-445 call), expires Mar 15: cost 2.07 debit, mark 2.03, value $609, result -$12, \
today -$12, max loss $621, bid/ask 1.99/2.07
short 2 SPY iron condor (+495/-500 put, -520/+525 call), expires Mar 15: cost 1.56 credit, mark 1.23, value -$246, \
result +$66, today +$56, max loss $688, bid/ask 1.19/1.27
Working orders:
sell 40 MSFT: limit 425.50, day
buy 300 F: limit 11.95, day
sell 1 NVDA 850 call, expires Mar 8: limit 36.50, day
Fills today:
09:51 buy 15 MSFT at 404.22
10:30 buy 3 QQQ vertical (+440/-445 call), expires Mar 15, at 2.07 debit
Quotes:
AAPL: last 170.41 (-2.7%), range 170.16-175.35
F: last 12.57 (-1.3%), range 12.32-12.99
MSFT: last 404.16 (-2.6%), range 403.91-415.17
NVDA: last 848.55 (-0.4%), range 848.30-852.62
QQQ: last 437.28 (-1.5%), range 437.03-444.27
SPY: last 508.16 (-0.8%), range 507.91-512.55
Left out to fit: open, VWAP, shares' bid/ask"""


@pytest.fixture
def simulator(request, monkeypatch):
    """With the `requests` that came over its socket once the book was set up, each with its reply."""
    requests, answer = [], Simulator.answer

    def recorded(self, *asked):
        requests.append((*asked, reply := answer(self, *asked)))
        return reply

    monkeypatch.setattr(Simulator, "answer", recorded)
    with simulated(getattr(request, "param", MIXED)) as simulator:
        for name, value in environment(simulator).items():
            monkeypatch.setenv(name, value)
        requests.clear()
        simulator.requests = requests
        yield simulator


def toolset():
    return open_toolset(ServerSettings(ServerOptions(toolset="account")), "mcp")


def figure(line, label):
    found = re.search(rf"(?:[:,] ){label} ([-+]?)\$?([0-9.]+)( credit)?", line)
    return Decimal(found[2]) * (-1 if found[1] == "-" or found[3] else 1)


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def test_one_call_of_the_official_client_gives_the_whole_screen(simulator):
    _, result = over_mcp(toolset(), ("account", {}))
    assert [block.text for block in result.content] == [SCREEN]
    assert len(simulator.exchange.positions) == 12 and estimate(SCREEN) < 900
    assert {method for method, *_ in simulator.requests} == {"GET"}


@pytest.mark.slow
def test_so_does_a_server_on_stdio(simulator):
    assert anyio.run(screen_over_mcp, simulator) == SCREEN


@pytest.mark.parametrize(("simulator", "book"), [(MIXED, MIXED), (SHARES, SHARES)], indirect=["simulator"])
def test_every_figure_is_that_of_the_books(simulator, book):
    """Worked out here from the simulator's positions and the prices that it was given. It started with $100,000."""
    shown = tiercel.account("alpaca")
    lines, listed = shown.text.splitlines(), {one.symbol: one for one in book.listed}
    assert shown.tokens < 900
    cash, totals = Decimal(100_000), {}
    for symbol, (qty, cost) in simulator.exchange.positions.items():
        one, size = listed[symbol], 100 if len(symbol) > 15 else 1
        qty, bid, ask = to_decimal(qty), Decimal(one.bid), Decimal(one.ask)
        paid = (qty - one.held) * size * (ask if qty > one.held else bid)
        value, cash = qty * size * (bid + ask) / 2, cash - paid
        day = value - one.held * size * Decimal(one.prior_close) - paid
        # What was sold today is in the day's result, and no longer in the position's.
        held_day = day if abs(qty) >= abs(one.held) else value - qty * size * Decimal(one.prior_close)
        figures = value, qty * size * to_decimal(cost), held_day, day
        root = re.match("[A-Z]+", symbol)[0]
        totals[root] = [sum(pair) for pair in zip(totals.get(root, [0] * 4), figures, strict=True)]
    for root, (value, basis, today, _) in totals.items():
        (line,) = [line for line in lines if re.match(rf"(long|short) \d+ {root}\b", line)]
        side, qty = line.split()[:2]
        shares, sign = int(qty) * (100 if "(" in line else 1), 1 if side == "long" else -1
        expected = value, value - basis, today, sign * value / shares, (1 if "(" in line else sign) * basis / shares
        assert [figure(line, name) for name in ("value", "result", "today", "mark", "cost")] == [*map(cents, expected)]
    value, _, _, day = map(sum, zip(*totals.values(), strict=True))
    assert [figure(lines[1], name) for name in ("equity", "day result", "cash")] == [cash + value, day, cash]


def test_what_is_asked_for_comes_on_top(simulator, cli):
    out = cli("account", "--broker", "alpaca", "--chain", "spy", "--strikes", 0, "--symbols", "nvda,zzzz").out
    assert out.endswith("SPY options, expires Mar 15:\n500 put: bid/ask 1.76/1.78\n" + out.splitlines()[-1] + "\n")
    assert "NVDA: last 848.55 (-0.4%), bid/ask 848.55/848.75, range 848.30-852.62, open 852.37, VWAP 850.46, " in out
    assert "ZZZZ: bid/ask unknown/unknown" in out and "range 170.16-175.35" in out
    assert "[no-expiry]" in cli("account", "--broker", "alpaca", "--chain", "SPY", "--expiry", "2024-03-14").err


def test_a_budget_never_sheds_a_position_or_an_order(simulator):
    small = tiercel.account("alpaca", budget=600)
    kept = [line.partition(":")[0] for line in SCREEN.splitlines()[2:13]]
    assert small.tokens <= 600 and all(line in small.text for line in kept)
    assert "Fills today: none" not in small.text and "fills" in small.account.left_out
    assert not tiercel.account("alpaca", budget=5000).account.left_out


def test_http_serves_the_same_tools_and_reads_no_file(simulator, tmp_path):
    client, file = TestClient(api(toolset(), False)), tmp_path / "held.json"
    file.write_text('{"positions": []}')
    assert client.post("/v1/account", json={}).json() == {"screen": SCREEN}
    assert "Positions: none" in client.post("/v1/read_replies", json={"replies": file.read_text()}).json()["screen"]
    for replies in (str(file), [str(file)]):
        assert client.post("/v1/read_replies", json={"replies": replies}).is_client_error
    assert {name: one.records for name, one in toolset().tools.items()} == {"account": False, "read_replies": False}


@pytest.mark.parametrize("command", [("serve",), ("mcp", "--http")])
def test_an_account_is_served_over_http_only_with_a_token(cli, monkeypatch, command):
    served = []
    monkeypatch.setattr(f"tiercel.faces.cli.{command[0]}.listen", lambda app, address, _: served.append(address.token))
    monkeypatch.delenv("TIERCEL_TOKEN", raising=False)
    refused = cli(*command, "--toolset", "account")
    assert (refused.code, "Set TIERCEL_TOKEN" in refused.err, served) == (3, True, [])
    monkeypatch.setenv("TIERCEL_TOKEN", "a-token-for-this-test")
    assert (cli(*command, "--toolset", "account").code, served) == (0, ["a-token-for-this-test"])


def test_the_toolset_takes_no_flag_of_a_tape(cli, monkeypatch):
    monkeypatch.setenv("TIERCEL_TOKEN", "a-token-for-this-test")
    assert cli("mcp", "--toolset", "account", "--r-usd", 5).code == cli("mcp", "--broker", "alpaca").code == 2
    assert "[unknown-broker]" in cli("serve", "--toolset", "account", "--broker", "robinhood").err


def test_every_request_and_reply_meets_the_specifications(simulator, data):
    folder = data / "market" / "broker_alpaca"
    specifications = [plain(json.loads(file.read_text("utf-8"))) for file in folder.glob("openapi_*.json")]
    tiercel.account("alpaca", chain="SPY")
    problems = []
    for _, path, query, (status, body) in simulator.requests:
        path = path.replace("FILL", "{activity_type}")
        (specification,) = [one for one in specifications if path in one["paths"]]
        operation = specification["paths"][path]["get"]
        problems += query.keys() - {resolved(specification, one)["name"] for one in operation.get("parameters", ())}
        if status == 200:
            schema = resolved(specification, operation["responses"]["200"])["content"]["application/json"]["schema"]
            # The specification's two kinds of activity require no field, so nothing can be just one of them.
            if "activities" in path:
                schema = schema | {"items": schema["items"]["oneOf"][0]}
            problems += faults(specification, schema, body)
    assert problems == [] and len({path for _, path, *_ in simulator.requests}) == 8
