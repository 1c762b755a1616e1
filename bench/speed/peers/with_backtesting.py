"""backtesting.py: a bar for each quote, at the bid."""

from time import process_time

import harness
import pandas as pd
from backtesting import Backtest, Strategy

_, tape, _, quotes = harness.arguments()
started = process_time()
ts, bid, ask, signal, target, stop = harness.load(tape, quotes)
asks, signals = ask.tolist(), signal.tolist()


class Breakout(Strategy):
    def init(self):
        """It needs no indicator."""

    def next(self):
        row = len(self.data) - 1
        if signals[row] and not self.position:
            self.buy(size=100, tp=asks[row] + target, sl=asks[row] - stop)


bars = pd.DataFrame(dict.fromkeys(("Open", "High", "Low", "Close"), bid.astype(float)), index=pd.to_datetime(ts))
statistics = Backtest(bars, Breakout, cash=10**12, trade_on_close=True).run()
harness.report(len(ts), started, int(statistics["# Trades"]))
