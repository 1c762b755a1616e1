"""hftbacktest: each quote becomes depth events, and the strategy is compiled by numba beforehand."""

from time import process_time

import harness
import hftbacktest as hft
import numpy as np
from hftbacktest import GTC, LIMIT, MARKET
from numba import njit


def depth_events(ts, bid, ask):
    """For each quote: empty the levels that moved, then set both sides."""
    before = [np.append(side[0], side[:-1]) for side in (bid, ask)]
    events = np.zeros((len(ts), 4), hft.event_dtype)
    events["ev"] = np.array([hft.BUY_EVENT, hft.SELL_EVENT] * 2, np.uint64) | np.uint64(
        hft.DEPTH_EVENT | hft.EXCH_EVENT | hft.LOCAL_EVENT
    )
    events["px"], events["qty"] = np.column_stack([*before, bid, ask]), [0, 0, 100_000, 100_000]
    events["exch_ts"] = events["local_ts"] = ts[:, None]
    return events[np.column_stack([before[0] != bid, before[1] != ask, bid > 0, ask > 0])]


@njit
def trade(market, ts, signal, target, stop):
    row = orders = trades = 0
    entry = 0.0
    while market.wait_next_feed(False, 10**15) == 2:
        while row + 1 < len(ts) and ts[row + 1] <= market.current_timestamp:
            row += 1
        book = market.depth(0)
        if not entry and signal[row]:
            entry, orders = book.best_ask, orders + 3
            market.submit_buy_order(0, orders, entry, 100.0, GTC, MARKET, True)
            market.submit_sell_order(0, orders + 1, entry + target, 100.0, GTC, LIMIT, True)
        elif entry and (not market.position(0) or book.best_bid <= entry - stop):
            if market.position(0):
                market.cancel(0, orders + 1, True)
                market.submit_sell_order(0, orders + 2, book.best_bid, 100.0, GTC, MARKET, True)
            market.clear_inactive_orders(0)
            entry, trades = 0.0, trades + 1
    return trades


def backtest(ts, bid, ask, signal, target, stop):
    events = depth_events(ts, bid, ask)
    asset = hft.BacktestAsset().data([events]).linear_asset(1.0).tick_size(1.0).lot_size(1.0)
    asset = asset.constant_order_latency(0, 0).risk_adverse_queue_model().no_partial_fill_exchange()
    asset = asset.trading_value_fee_model(0, 0).roi_lb(max(0.0, bid.min() - 500.0)).roi_ub(ask.max() + 500.0)
    market = hft.ROIVectorMarketDepthBacktest([asset])
    trades = trade(market, ts, signal, target, stop)
    market.close()
    return trades


_, tape, _, quotes = harness.arguments()
backtest(*harness.load(tape, 5000))
started = process_time()
columns = harness.load(tape, quotes)
harness.report(len(columns[0]), started, backtest(*columns))
