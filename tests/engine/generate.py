"""Seeded plans and tapes that fire, fill and collide far more often than real ones."""

from tests.engine.markets import bar, option, quote, trade

STRIKES = range(97, 104)


def tape(rng, kind):
    rows, price, second, faster = [], 100.0, 0, rng.random() < 0.5
    for step in range(rng.randint(20, 120)):
        before, price = price, round(price + rng.choice([-0.6, -0.2, -0.05, -0.01, 0, 0, 0.01, 0.05, 0.2, 0.6]), 2)
        second += rng.choice([1, 1, 5, 20, 60])
        if kind == "bars":
            first = round(before + rng.choice([0, 0, 0.3, -0.3]), 2)
            high, low = max(first, price) + rng.choice([0, 0.1, 0.7]), min(first, price) - rng.choice([0, 0.1, 0.7])
            rows.append(bar(step, first, high, low, price, rng.choice([4, 1000, 1000])))
            rows += [quote(60 * step + 30, 50 + step % 5 / 10, 51, "QQQ")] * faster
            rows += [bar(step, 50, 51, 49, 50 + rng.randint(-9, 9) / 10, symbol="QQQ")] * (
                step == 0 or rng.random() < 0.5
            )
            continue
        if kind != "trades" and (step == 0 or rng.random() < 0.85):
            rows += [_quote(rng, second, price, "XYZ") for _ in range(rng.choice([1, 1, 1, 2]))]
        if kind == "trades" or step == 0 or rng.random() < 0.4:
            rows.append(trade(second, price + rng.choice([0, 0.02, -0.02]), rng.choice([3, 100])))
        if step == 0 or rng.random() < 0.3:
            rows.append(quote(second + rng.choice([0, 0.5]), 50 + step % 7 / 10, 51, "QQQ"))
        if kind == "options" and (step == 0 or rng.random() < 0.6):
            for strike in STRIKES:
                for right, value in (("C", price - strike), ("P", strike - price)):
                    worth = max(value, 0) + 0.5 / (1 + abs(value))
                    rows.append(_quote(rng, second, round(worth, 2), option(strike, right), wide=True))
    return rows


def _quote(rng, second, price, symbol, wide=False):
    half = rng.choice([0.01, 0.01, 0.03, 0.05, 6] if wide else [0, 0.01, 0.01, 0.03])
    bid, ask = max(0, price - half), price + half
    bid, ask = rng.choices([(bid, ask), (ask + 0.01, bid), (0, ask), (bid, 0)], [30, 1, 1, 1])[0]
    return quote(second, bid, ask, symbol, rng.choice([1, 3, 1000, 1000]))


def trigger(rng, own=True, noisy=True, depth=0):
    if depth < 2 and rng.random() < 0.45:
        left, right = trigger(rng, own, noisy, depth + 1), trigger(rng, own, noisy, depth + 1)
        span = rng.choice(["2s", "30s", "3m"])
        forms = [f"({left}) AND ({right})", f"({left}) OR ({right})", f"NOT ({left})"]
        return rng.choice([*forms, f"({left}) held {span}", f"({left}) within {span}"])
    op, level = rng.choice([">", ">=", "<", "<=", "crosses above", "crosses below"]), 100 + rng.randint(-8, 8) / 10
    window = rng.choice(["10s", "1m", "3m"])
    levels = [
        level, level, "HOD", "LOD", "OPEN + 0.2%", "VWAP", f"high({window})", f"low({window}) + 5c", "p80",
        f"sma(3, {window})", f"ema(2, {window})", f"opening_high({window})", f"opening_low({window})", "prior_close",
        "2 * QQQ.spot",
    ]  # fmt: skip
    atoms = [f"spot {op} {one}" for one in levels] + [
        f"velocity({window}) {op} 0.1%", f"abs(velocity({window})) {op} p60", f"range({window}) {op} 40c",
        f"rsi(2, {window}) {op} 50", f"atr(2, {window}) {op} 30c", f"volume {op} 900", f"gap {op} 0%",
        f"time {op} 09:{rng.randint(31, 50)}", "T-380", "phase open", f"spot == {level}", f"spot != {level}",
    ]  # fmt: skip
    if own:
        atoms += ["plan(p0).fired", f"position {op} 2", f"spot {op} fills.avg_px + 20c"] * 2
    if own and noisy:
        atoms += [f"pnl {op} {rng.choice([-0.003, 0, 0.002])}R", f"bid {op} {level}"] * 3
    return rng.choice(atoms)


def price(rng, closing=False, quiet=False):
    prices = ["ask", "bid", "mid", "fair", "ask+20c", "bid-15c", "join", "improve", "lean(bid, ask, 0.3)", "ask+1%"]
    words = [rng.choice(prices + ["basis+10c"] * closing)]
    words += ["peg"] * (rng.random() < 0.3) + ["cap fair+5c"] * (rng.random() < 0.1)
    words += [f"esc {rng.choice(['ask', 'bid', *['market'] * 2 * closing])} 40s"] * (rng.random() < 0.3)
    words += [f"cancel-if {trigger(rng, noisy=not quiet)}"] * (rng.random() < 0.15)
    return " ".join(words)


def _tickets(rng, options, side):
    if not options:
        return [f"{side} {rng.randint(1, 9)} shares"]
    n = rng.randint(1, 3)
    shapes = [
        [f"buy {n} ATM C"], [f"buy {n} 30d P"], [f"buy {n} ATM C", f"sell {n} +1 C"],
        [f"sell {n} ATM C", f"buy {n} +2 C"], [f"sell {n} 100 P", f"buy {n} 98 P"], [f"buy {n} -1 C", f"buy {n} +1 P"],
        [f"buy {2 * n} 101 C", f"sell {n} 99 C"],
        [f"buy {n} 98 P", f"sell {n} 99 P", f"sell {n} 101 C", f"buy {n} 102 C"], ["sell 1 ATM P"],
    ]  # fmt: skip
    return rng.choice(shapes)


def plan(rng, number, options, risk):
    def maybe(chance, clause):
        return [clause] * (rng.random() < chance)

    side = "sell" if risk == "stop" and not options and rng.random() < 0.5 else "buy"
    first, *others = _tickets(rng, options, side)
    adding = "buy 1 +1 C" if options else f"{side} 2 shares"
    exits = [f"EXIT {trigger(rng, noisy=not options)}" for _ in range(2)]
    clauses = [
        *maybe(0.7, f"WHEN {trigger(rng)}"),
        f"DO {first} @ {price(rng)}",
        *(f"ALSO {other} @ {price(rng)}" for other in others),
        *maybe(0.2, f"RELOAD WHEN {trigger(rng)} {adding} @ {price(rng)}"),
        *maybe(0.15 * (not others), "RELOAD +1 rung every 20c, up to 2"),
        *maybe(0.4, f"TP {rng.choice(['+20c', '+0.3%', '1.2x'])} frac 0.5"),
        *maybe(0.4, f"TP +40c{rng.choice(['', ' @ ' + price(rng, True, options)])}"),
        *maybe((side == "sell") + 0.5 * (not options), f"STOP {rng.choice(['-40c', '-0.5%', '-30c trail'])}"),
        *maybe(0.4, exits[0]),
        *maybe(0.3, f"{exits[1]} @ {price(rng, True, options)}"),
        *maybe(0.1, f"INVALIDATE {trigger(rng)}"),
        *maybe(0.15, f"CANCEL-IF {trigger(rng)}"),
        *maybe(0.5, rng.choice(["REPEAT", "REPEAT 2", "REPEAT after 30s"])),
        *maybe(0.2 * (number == 1), "ARM p0"),
    ]
    head = f"PLAN p{number} budget {rng.choice([0.15, 0.3, 0.6, 1, 12])}R ttl {rng.choice(['15:55', '09:45', '+5m'])}"
    head += "".join(maybe(0.2, " regime {day: up}") + maybe(0.3, " priority 2") + maybe(0.5, " IN desk"))
    return "\n  ".join([head, *clauses])


def document(rng, kind, risk="worst"):
    return "\n".join(
        [
            f"USING signal XYZ exec XYZ{' 0dte' * (kind == 'options')}",
            f"REGIME day: up WHEN {trigger(rng, own=False)}",
            f"REGIME day: down WHEN {trigger(rng, own=False)}",
            f"POD firm budget 12R\n  RISK day-loss {rng.choice([0.004, 0.05, 5])}R -> halt",
            "  BOOK desk budget 12R coverage XYZ",
            f"WAKE look WHEN {trigger(rng, own=False)} OR plan(p0).fired DELIVER default BUDGET 5 wakes/day",
            "WAKE hurt WHEN pnl < -0.004R DELIVER default",
            "SCAN movers OVER all WHEN velocity(1m) > 0.2% TOP 1 BY velocity(1m) DELIVER default",
            *(plan(rng, number, kind == "options", risk) for number in range(rng.randint(1, 4))),
        ]
    )
