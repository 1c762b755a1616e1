"""NautilusTrader: a market entry with a bracket, or one pegged order. Logging, risk checks and analysis are off."""

from time import perf_counter_ns, process_time

import harness
from nautilus_trader.backtest.engine import BacktestEngine
from nautilus_trader.config import BacktestEngineConfig, LoggingConfig, RiskEngineConfig, StrategyConfig
from nautilus_trader.model.currencies import USD
from nautilus_trader.model.data import QuoteTick
from nautilus_trader.model.enums import AccountType, OmsType, OrderSide
from nautilus_trader.model.objects import Money, Price, Quantity
from nautilus_trader.test_kit.providers import TestInstrumentProvider
from nautilus_trader.trading.strategy import Strategy

SHARE, LOT = TestInstrumentProvider.equity(), Quantity.from_int(100)


class Subscriber(Strategy):
    trades = 0

    def __init__(self, number):
        super().__init__(StrategyConfig(order_id_tag=f"{number:03}"))

    def on_start(self):
        self.subscribe_quote_ticks(SHARE.id)


class Breakout(Subscriber):
    # The clock starts when the first strategy is handed the quote, which leaves out Nautilus's own dispatch.
    arrival, waits = (0, 0), []

    def __init__(self, number, signals, exits, timed):
        super().__init__(number)
        self.signals, (self.target, self.stop_by), self.timed, self.flat = signals, exits, timed, True

    def on_quote_tick(self, tick):
        if self.timed and Breakout.arrival[0] != tick.ts_event:
            Breakout.arrival = tick.ts_event, perf_counter_ns()
        if self.flat and tick.ts_event in self.signals:
            self.flat, ask = False, tick.ask_price.as_double()
            target, stop = Price(ask + self.target / 100, 2), Price(ask - self.stop_by / 100, 2)
            orders = self.order_factory.bracket(SHARE.id, OrderSide.BUY, LOT, tp_price=target, sl_trigger_price=stop)
            if self.timed:
                self.waits.append(perf_counter_ns() - Breakout.arrival[1])
            self.submit_order_list(orders)

    def on_position_closed(self, event):
        self.flat, self.trades = True, self.trades + 1


class Peg(Subscriber):
    order = None

    def on_quote_tick(self, tick):
        price = Price(tick.bid_price.as_double() - 5, 2)
        if self.order is None:
            self.order = self.order_factory.limit(SHARE.id, OrderSide.BUY, LOT, price)
            self.submit_order(self.order)
        elif price != self.order.price:
            self.modify_order(self.order, price=price)


work, tape, plans, quotes = harness.arguments()
started = process_time()
ts, bid, ask, signal, *exits = harness.load(tape, quotes)
quiet = {"logging": LoggingConfig(bypass_logging=True), "risk_engine": RiskEngineConfig(bypass=True)}
engine = BacktestEngine(BacktestEngineConfig(run_analysis=False, **quiet))
engine.add_venue(SHARE.id.venue, OmsType.HEDGING, AccountType.MARGIN, [Money(10**9, USD)], base_currency=USD)
engine.add_instrument(SHARE)
cents, depth = {c: Price(c / 100, 2) for c in range(bid.min(), ask.max() + 1)}, Quantity.from_int(100_000)
rows = zip(ts.tolist(), bid.tolist(), ask.tolist(), strict=True)
engine.add_data([QuoteTick(SHARE.id, cents[b], cents[a], depth, depth, t, t) for t, b, a in rows])
signals = set(ts[signal].tolist())
breakouts = [Breakout(n, signals, harness.exits(n, *exits), work == "intent") for n in range(plans)]
engine.add_strategies(strategies := [Peg(0)] if work == "peg" else breakouts)
started = process_time() if work == "feed" else started
engine.run()
waits = harness.microseconds(Breakout.waits) if work == "intent" else {}
harness.report(len(ts), started, sum(one.trades for one in strategies), **waits)
