"""Stories of what people have: counts, groups, labels, measures and money."""

import math
from fractions import Fraction

from bench.english_stories.telling import MEASURES, NAMES, THINGS, Story, Told, sound


def counts(story: Story) -> Told:
    hero, thing = story.word(*NAMES), story.word(*THINGS)
    asked, size = story.turn("have", "share", "need", "fill", "sell"), story.number(2, 12)
    # Groups are unpacked only for a question about what is in them.
    first = _opening(story, hero, thing) if asked in ("have", "share") else _plain_opening(story, hero, thing)
    held = _changes(story, hero, thing, first, story.turn(1, 2, 3))
    match asked:
        case "share":
            story.say(f"{hero} {story.word('shares', 'divides')} the {thing} equally among {size} friends")
            return f"How many {thing} does each friend get?", sound(held / size, whole=True)
        case "need":
            story.say(f"each jar holds {size} {thing}")
            return f"How many jars does {hero} need?", Fraction(math.ceil(held / size))
        case "fill":
            story.say(f"each tray holds {size} {thing}")
            return f"How many full trays can {hero} fill?", Fraction(held // size)
        case "sell":
            price, each = story.money(1, 9)
            story.say(f"{hero} sells all of the {thing} for {price} each")
            return f"How much money does {hero} earn?", held * each
    return f"How many {thing} does {hero} have now?", held


def backwards(story: Story) -> Told:
    hero, thing, first = story.word(*NAMES), story.word(*THINGS), story.number(40, 200)
    story.say(f"{hero} has some {thing}")
    held = _changes(story, hero, thing, first, story.turn(1, 2, 3))
    story.say(f"{hero} has {held} {thing} now")
    return f"How many {thing} did {hero} {story.word('have at first', 'start with')}?", first


def comparisons(story: Story) -> Told:
    people, thing = story.random.sample(NAMES, story.turn(2, 3)), story.word(*THINGS)
    held = [_opening(story, people[0], thing)]
    for other, person in enumerate(people[1:]):
        words, value = _compared(story, thing, held[other])
        story.say(f"{person} has {words} {people[other]}")
        held.append(sound(value, whole=True))
    if story.turn("transfer", "none") == "transfer":
        moved = story.number(2, 15)
        story.then(f"{people[-1]} {story.word('gives', 'sends', 'lends')} {moved} {thing} to {people[0]}")
        held[0], held[-1] = held[0] + moved, sound(held[-1] - moved)
    match story.turn("last", "total", "difference"):
        case "total":
            return f"How many {thing} do they have {story.word('in total', 'altogether')}?", sum(held)
        case "difference":
            way = "more" if held[-1] > held[0] else "fewer"
            return f"How many {way} {thing} does {people[-1]} have than {people[0]}?", abs(held[-1] - held[0])
    return f"How many {thing} does {people[-1]} have?", held[-1]


def labels(story: Story) -> Told:
    whole = story.number(40, 400, 20)
    story.say(f"there are {whole} people in the {(place := story.word('hall', 'park', 'museum'))}")
    for _ in range(story.turn(0, 1, 2)):
        sign, moved = story.turn(1, -1), story.number(20, 60, 20)
        story.then(f"{moved} people {story.word('arrive', 'come in') if sign > 0 else story.word('leave', 'go home')}")
        whole = sound(whole + sign * moved)
    rest = whole
    for label in ("students", "teachers")[: story.turn(1, 2)]:
        if story.turn("part", "count") == "part":
            words, part = story.part()
            count = sound(part * whole, whole=True)
        else:
            words = count = story.number(4, 40)
        story.say(f"{words} of the people are {label}")
        rest = sound(rest - count)
    if story.turn("rest", "percent") == "rest":
        story.say("the rest are tourists")
        return f"How many tourists are in the {place}?", rest
    story.say("the rest are visitors")
    return "What percent of the people are visitors?", 100 * rest / whole


def measures(story: Story) -> Told:
    hero, stuff = story.word(*NAMES), story.word(*MEASURES)
    large, small = sorted(story.random.sample(list(MEASURES[stuff]), 2), key=MEASURES[stuff].get, reverse=True)
    sizes, first = MEASURES[stuff], story.number(20, 60)
    story.say(f"{hero} has {first} {large} of {stuff}")
    held = first * sizes[large]
    for _ in range(story.turn(1, 2, 3)):
        unit = (large, small)[story.turn(0, 1)]
        sign, amount, days = story.turn(1, -1), story.number(2, 12), story.turn(1, 1, 0) or story.number(2, 6)
        verb = story.word("receives", "finds") if sign > 0 else story.word("uses", "wastes")
        story.then(f"{hero} {verb} {amount} {unit} of {stuff}" + (f" per day for {days} days" if days > 1 else ""))
        held = sound(held + sign * amount * days * sizes[unit])
    asked = (large, small)[story.turn(0, 1)]
    return f"How many {asked} of {stuff} does {hero} have now?", held / sizes[asked]


def shopping(story: Story) -> Told:
    hero, goods = story.word(*NAMES), story.random.sample(THINGS, 4)
    words, held = story.money(150, 600)
    story.say(f"{hero} has {words}")
    for thing in goods[: story.turn(1, 2, 3)]:
        held = sound(held + _dealing(story, hero, thing, held))
    if story.turn("have", "afford") == "have":
        return f"How much money does {hero} have now?", held
    price, each = story.money(3, 30)
    story.say(f"a lamp costs {price}")
    return f"How many lamps can {hero} {story.word('buy', 'afford')}?", Fraction(held // each)


def _opening(story: Story, hero: str, thing: str) -> Fraction:
    groups, size, inner = story.number(2, 9), story.number(4, 24, 2), story.number(2, 6)
    match story.turn("plain", "plain", "groups", "nested"):
        case "groups":
            story.say(f"{hero} has {groups} boxes")
            story.say(story.word(f"each box holds {size} {thing}", f"there are {size} {thing} in each box"))
            return groups * size
        case "nested":
            story.say(f"{hero} has {groups} crates")
            story.say(f"each crate holds {inner} boxes")
            story.say(f"every box contains {size} {thing}")
            return groups * inner * size
    return _plain_opening(story, hero, thing)


def _plain_opening(story: Story, hero: str, thing: str) -> Fraction:
    count = story.number(12, 200, 4)
    story.say(f"{hero} {story.word('has', 'owns', 'starts with')} {count} {thing}")
    return count


def _changes(story: Story, hero: str, thing: str, held: Fraction, how_many: int) -> Fraction:
    for index in range(how_many):
        amount, groups, (words, part) = story.number(2, 20), story.number(2, 5), story.part()
        clause, change = {
            "gain": (f"{story.word('finds', 'gets', 'wins', 'collects')} {amount} {thing}", amount),
            "lose": (f"{story.word('loses', 'gives away', 'uses')} {amount} {thing}", -amount),
            "packed": (f"receives {groups} packs of {amount} {thing}", groups * amount),
            "each": (f"gives {amount} {thing} to each of {groups} cousins", -groups * amount),
            "portion": (f"loses {words} of the {'remaining ' if index else ''}{thing}", -part * held),
        }[story.turn("gain", "lose", "packed", "each", "portion")]
        story.then(f"{hero} {clause}")
        held = sound(held + change, whole=True)
    return held


def _compared(story: Story, thing: str, reference: Fraction) -> Told:
    gap, factor, share = story.number(2, 25), story.number(2, 6), story.number(10, 50, 5)
    forms = {
        "more": (f"{gap} more {thing} than", reference + gap),
        "fewer": (f"{gap} fewer {thing} than", reference - gap),
        "times": (f"{factor} times as many {thing} as", reference * factor),
        "percent more": (f"{share}% more {thing} than", reference * (1 + share / 100)),
        "percent fewer": (f"{share}% fewer {thing} than", reference * (1 - share / 100)),
    }
    return forms[story.turn(*forms)]


def _dealing(story: Story, hero: str, thing: str, held: Fraction) -> Fraction:
    """Tell of one gain or outlay of money, and return the change."""
    count, lot, (price, each) = story.number(2, 9), story.number(2, 5), story.money(1, 15)
    match story.turn("buy", "by the lot", "sell", "spend", "wage", "portion", "cents"):
        case "buy":
            story.then(f"{hero} buys {count} {thing} {story.word('for', 'at')} {price} each")
            return -count * each
        case "by the lot":
            story.say(f"{lot} {thing} cost {price}")
            story.say(f"{hero} buys {count} {thing}")
            return -count * each / lot
        case "sell":
            story.then(f"{hero} sells {count} {thing} for {price} {story.word('each', 'apiece')}")
            return count * each
        case "spend":
            story.then(f"{hero} {story.word('spends', 'pays')} {price}")
            return -each
        case "wage":
            story.then(f"{hero} earns {price} {story.word('an', 'per')} hour for {count} hours")
            return count * each
        case "portion":
            words, part = story.part()
            story.then(f"{hero} spends {words} of the {'remaining ' if len(story.sentences) > 1 else ''}money")
            return -part * held
    story.then(f"{hero} finds {lot * 15} cents")
    return lot * 15 / 100
