"""vectorbt: a column for each plan, compiled by numba beforehand.

Its stops are fractions of the entry. For many plans they are taken from the first price, since exact cents would
need a float for every quote and plan.
"""

from time import process_time

import harness
import numpy as np
import vectorbt as vbt


def backtest(plans, ts, bid, ask, signal, target, stop):
    bid, ask = bid[:, None].astype(float), ask[:, None].astype(float)
    up, down = (
        (cents - 0.5) / (ask if plans == 1 else ask[:1]) for cents in harness.exits(np.arange(plans), target, stop)
    )
    portfolio = vbt.Portfolio.from_signals(
        bid, signal[:, None], False, size=100, price=ask, init_cash=10**12, tp_stop=up, sl_stop=down,
        stop_entry_price="fillprice", max_orders=4000 * plans,
    )  # fmt: skip
    return len(ts), int(portfolio.order_records["side"].sum())


_, tape, plans, quotes = harness.arguments()
backtest(plans, *harness.load(tape, 5000))
started = process_time()
count, trades = backtest(plans, *harness.load(tape, quotes))
harness.report(count, started, trades)
