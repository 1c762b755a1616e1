"""A trader's stories: sizes, risks, costs, results and break-evens."""

from fractions import Fraction

from bench.english_stories.quantities import moves
from bench.english_stories.telling import NAMES, Story, Told, dollars, sound


def sizing(story: Story) -> Told:
    words, account = story.money(10_000, 90_000)
    story.say(story.word(f"the account has {words}", f"the account balance is {words}"))
    for _ in range(story.turn(0, 1, 2)):
        sign, (words, amount), (share, part) = story.turn(1, -1), story.money(200, 3000), story.percent(2, 12)
        if story.turn("money", "part") == "money":
            story.then(f"the trader {'deposits' if sign > 0 else 'withdraws'} {words}")
            account += sign * amount
        else:
            story.then(f"the account {'gains' if sign > 0 else 'loses'} {share}")
            account += sign * part * account
    share, part = story.percent(1, 3)
    story.say(f"the {story.word('risk', 'risk per trade', 'risk budget')} is {share} of the account")
    kind, multiplier = _instrument(story)
    return f"How many {kind} can be bought?", Fraction(account * part // (_stop(story, kind) * multiplier))


def exposure(story: Story) -> Told:
    kind, multiplier = _instrument(story)
    size = _position(story, kind)
    if story.turn("risk", "value") == "risk":
        return story.word("What is the total risk?", "How much is at risk?"), size * _stop(story, kind) * multiplier
    words, quote = story.money(20, 200)
    story.say(f"the current price is {words}")
    return "What is the position value?", size * multiplier * moves(story, "current price", quote, story.turn(0, 1, 2))


def results(story: Story) -> Told:
    kind, multiplier = _instrument(story)
    size, entry = _position(story, kind), _entry(story)
    asked = story.turn("profit", "loss", "break-even price", "total cost")
    if asked == "total cost":
        return "What is the total cost?", size * entry * multiplier + _commission(story, kind, size, orders=1)
    if asked == "break-even price":
        fee = sound(_commission(story, kind, size, orders=2))
        return "What is the break-even price?", entry + fee / (size * multiplier)
    sign = 1 if asked == "profit" else -1
    gross = abs(_level(story, "exit price", entry, sign) - entry) * size * multiplier
    return f"What is the net {asked}?", gross - sign * _commission(story, kind, size, orders=2)


def round_trips(story: Story) -> Told:
    hero, (kind, multiplier) = story.word(*NAMES), _instrument(story)
    short, lots = story.turn(False, True), [story.number(10, 200, 10) for _ in range(story.turn(1, 2, 3))]
    opened = sum(_trade(story, f"{hero} {'shorts' if short else 'buys'}", lot, kind) for lot in lots)
    size = sum(lots)
    if not short and kind == "shares" and len(lots) > 1 and story.turn("average", "close") == "average":
        return "What is the average price?", opened / size
    exits = [size] if story.turn(1, 2) == 1 else [size - 4, Fraction(4)]
    closed = sum(_trade(story, f"{hero} {'covers' if short else 'sells'}", lot, kind) for lot in exits)
    gross = (opened - closed if short else closed - opened) * multiplier
    net = gross - (_commission(story, kind, size, orders=2) if len(lots) == len(exits) == 1 else 0)
    story.plot.append(net > 0)
    return f"What is the {'profit' if net > 0 else 'loss'}?", abs(net)


def levels(story: Story) -> Told:
    match story.turn("call", "put", "ratio", "return"):
        case "ratio":
            entry = _entry(story)
            risk = entry - _level(story, "stop price", entry, -1)
            return "What is the reward-to-risk ratio?", (_level(story, "target", entry, 1) - entry) / risk
        case "return":
            entry = _entry(story)
            return "What is the percent return?", 100 * (_level(story, "exit price", entry, 1) - entry) / entry
        case right:
            (words, strike), (price, premium) = story.money(40, 300), story.money(1, 9)
            story.say(f"the {right} strike is {words}")
            story.say(f"the premium is {price}")
            premium = moves(story, "premium", premium, story.turn(0, 1))
            return "What is the break-even price?", strike + premium if right == "call" else strike - premium


def _instrument(story: Story) -> tuple[str, Fraction]:
    if story.turn("shares", "contracts") == "shares":
        return "shares", Fraction(1)
    size = story.word("10", "50", "100")
    story.say(story.word(f"the multiplier is {size}", f"each contract covers {size} shares"))
    return "contracts", Fraction(size)


def _position(story: Story, kind: str) -> Fraction:
    size = story.number(50, 800, 50) if kind == "shares" else story.number(2, 10)
    story.say(f"the {story.word('position', 'position size')} is {size} {kind}")
    return size


def _entry(story: Story) -> Fraction:
    words, entry = story.money(20, 200)
    story.say(f"the {story.word('entry', 'entry price', 'purchase price')} is {words}")
    return entry


def _level(story: Story, name: str, entry: Fraction, sign: int) -> Fraction:
    (gap, size), (share, part), side = story.money(1, 8), story.percent(2, 10), "above" if sign > 0 else "below"
    forms = {
        "plain": (dollars(entry + sign * size), size),
        "gap": (f"{gap} {side} the entry price", size),
        "part": (f"{share} {side} the entry price", part * entry),
    }
    words, distance = forms[story.turn(*forms)]
    story.say(f"the {name} is {words}")
    return entry + sign * distance


def _stop(story: Story, kind: str) -> Fraction:
    if story.turn("distance", "level", "level") == "level":
        entry = _entry(story)
        return entry - _level(story, "stop price", entry, -1)
    words, distance = story.money(1, 6)
    story.say(f"the stop is {words} per share" if kind == "shares" else f"the stop distance is {words}")
    return distance


def _trade(story: Story, opening: str, size: Fraction, kind: str) -> Fraction:
    words, price = story.money(30, 45)
    story.then(f"{opening} {size} {kind} at {words}{story.word('', ' each')}")
    return size * price


def _commission(story: Story, kind: str, size: Fraction, orders: int) -> Fraction:
    if not (form := story.turn("", "flat", "by size")):
        return Fraction(0)
    fee = story.number(2, 12) / (100 if form == "by size" else 1)
    both_ways = orders == 2 and story.turn(False, True)
    ending = story.word(" each way", " per side") if both_ways else " round trip" if orders == 2 else ""
    story.say(f"the commission is {dollars(fee)}{f' per {kind[:-1]}' if form == 'by size' else ''}{ending}")
    return fee * (size if form == "by size" else 1) * (2 if both_ways else 1)
