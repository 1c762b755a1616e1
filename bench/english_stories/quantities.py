"""Stories of named quantities, prices, qualities and paces."""

from fractions import Fraction

from bench.english_stories.telling import NAMES, Story, Told, sound

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}


def value(story: Story, name: str, low: int, high: int) -> Fraction:
    """State a sum of money, outright or by way of another name."""
    words, amount = story.money(low, high)
    if story.turn("outright", "derived") == "outright":
        story.say(f"the {name} is {words}")
        return amount
    other = story.word(*(each for each in ("grant", "rent", "prize", "loan") if each not in " ".join(story.sentences)))
    story.say(f"the {other} is {words}")
    return _derived(story, name, other, amount)


def moves(story: Story, name: str, amount: Fraction, how_many: int) -> Fraction:
    for _ in range(how_many):
        sign, (gap, size), (share, part) = story.turn(1, -1), story.money(1, 9), story.percent(2, 25)
        words, change = (gap, size) if story.turn("money", "part") == "money" else (share, part * amount)
        verb = story.word("rises", "increases", "goes up") if sign > 0 else story.word("falls", "drops", "decreases")
        story.then(f"the {name} {verb} by {words}")
        amount = sound(amount + sign * change)
    return amount


def named(story: Story) -> Told:
    name, other = story.random.sample(("salary", "bonus", "allowance", "pension"), 2)
    amount = moves(story, name, value(story, name, 200, 900), story.turn(0, 1, 2))
    result = _derived(story, other, name, amount)
    if story.turn("one", "sum") == "one":
        return f"What is the {other}?", result
    return f"What is the sum of the {name} and the {other}?", amount + result


def formulas(story: Story) -> Told:
    match story.turn("profit", "revenue", "interest"):
        case "profit":
            revenue = moves(story, "revenue", value(story, "revenue", 900, 5000), story.turn(0, 1))
            return "What is the profit?", revenue - value(story, "cost", 100, 800)
        case "revenue":
            return "What is the revenue?", value(story, "cost", 100, 800) + value(story, "profit", 50, 400)
    words, principal = story.money(1000, 9000)
    story.say(f"the principal is {words}")
    principal, (words, rate) = moves(story, "principal", principal, story.turn(0, 1, 2)), story.percent(2, 9)
    story.say(f"the interest rate is {words}")
    return "What is the interest?", principal * rate


def prices(story: Story) -> Told:
    thing, (words, price) = story.word("coat", "bicycle", "radio", "tent"), story.money(40, 400)
    story.say(f"a {thing} costs {words}")
    price = moves(story, "price", price, story.turn(0, 1, 2))
    for name, sign in (("discount", -1), (story.word("tax", "tip"), 1)):
        (flat, amount), (share, part) = story.money(2, 15), story.percent(4, 30)
        if form := story.turn("flat", "part", ""):
            story.say(f"the {name} is {flat if form == 'flat' else share}")
            price = sound(price + sign * (amount if form == "flat" else part * price))
    if len(story.sentences) == 1:
        count = story.number(2, 9)
        return f"How much do {count} {thing}s cost?", count * price
    return "What is the final price?", price


def qualities(story: Story) -> Told:
    if story.turn("age", "length") == "age":
        owners, units = story.random.sample(NAMES, 4), {"years": 1}
        plain, more, less = "old", "older", "younger"
    else:
        owners, units = ("the pole", "the ladder", "the fence", "the tower"), {"feet": 12, "inches": 1}
        plain, more, less = "tall", "taller", "shorter"
    size, last = story.number(6, 30), story.turn(1, 2, 3)
    story.say(f"{owners[0]} is {size} {(first := next(iter(units)))} {plain}")
    size *= units[first]
    for index in range(last):
        gap, unit, sign = story.number(2, 5), story.turn(*units), story.turn(1, -1, 0)
        words = f"{gap} {unit} {more if sign > 0 else less} than" if sign else f"{gap} times as {plain} as"
        story.say(f"{owners[index + 1]} is {words} {owners[index]}")
        size = sound(size + sign * gap * units[unit] if sign else size * gap)
    return f"How many {(unit := story.turn(*units))} {plain} is {owners[last]}?", size / units[unit]


def paces(story: Story) -> Told:
    hero, (verb, thing) = story.word(*NAMES), story.word("print pages", "fold shirts", "type words").split()
    rate, unit, other = story.number(6, 60, 6), story.turn("minutes", "hours"), story.turn("minutes", "hours")
    if story.turn("stated", "timed") == "stated":
        story.say(f"{hero} {verb}s {rate} {thing} {story.word('per', 'every')} {unit[:-1]}")
    else:
        story.say(f"{hero} {verb}s {rate * (taken := story.number(2, 6))} {thing} in {taken} {unit}")
    rate, time = rate * _SECONDS[other] / _SECONDS[unit], story.number(10, 90, 10) / (1 if other == "minutes" else 10)
    match story.turn("in", "per", "take", "work"):
        case "in":
            return f"How many {thing} does {hero} {verb} in {time} {other}?", sound(rate * time, whole=True)
        case "per":
            return f"How many {thing} does {hero} {verb} per {other[:-1]}?", rate
        case "take":
            return f"How many {other} does it take {hero} to {verb} {sound(rate * time, whole=True)} {thing}?", time
    made = Fraction(0)
    for day in ("Monday", "Tuesday", "Friday")[: story.turn(1, 2, 3)]:
        shift, length = story.turn("minutes", "hours"), story.number(2, 8)
        length *= 10 if shift == "minutes" else 1
        story.say(f"{hero} works for {length} {shift} on {day}")
        made += rate * length * _SECONDS[shift] / _SECONDS[other]
    return f"How many {thing} does {hero} {verb}?", sound(made, whole=True)


def _derived(story: Story, name: str, other: str, reference: Fraction) -> Fraction:
    (gap, size), (share, part), factor = story.money(5, 40), story.percent(5, 60), story.number(2, 5)
    forms = {
        "more": (f"{gap} {story.word('more than', 'above')} the {other}", reference + size),
        "less": (story.word(f"{gap} less than the {other}", f"the {other} minus {gap}"), reference - size),
        "times": (f"{factor} times the {other}", reference * factor),
        "part": (f"{share} of the {other}", reference * part),
        "divided": (f"the {other} divided by {factor}", reference / factor),
        "percent more": (f"{share} more than the {other}", reference * (1 + part)),
        "percent less": (f"{share} less than the {other}", reference * (1 - part)),
    }
    words, amount = forms[story.turn(*forms)]
    story.say(f"the {name} is {words}")
    return sound(amount)
