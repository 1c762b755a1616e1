"""What every kind of story needs: chance, figures that know their value, and a record of the plot."""

from decimal import Decimal
from fractions import Fraction
from random import Random

NAMES = ("Ada", "Bruno", "Chloe", "Dev", "Elena", "Farid", "Grace", "Hugo", "Ines", "Jack", "Kofi", "Lucy", "Mr. Ito")
THINGS = ("apples", "beads", "candles", "coins", "marbles", "pencils", "shells", "stamps", "stickers", "tickets")
# The size of each unit in the last of its row.
MEASURES = {
    "water": {"liters": 1000, "milliliters": 1},
    "juice": {"gallons": 16, "quarts": 4, "pints": 2, "cups": 1},
    "rice": {"kilograms": 1000, "grams": 1},
    "flour": {"pounds": 16, "ounces": 1},
    "rope": {"meters": 100, "centimeters": 1},
    "ribbon": {"yards": 36, "feet": 12, "inches": 1},
}
_PARTS = {"half": "1/2", "a quarter": "1/4", "two fifths": "2/5", "3/4": "3/4", "10%": "1/10", "20 percent": "1/5"}

Told = tuple[str, Fraction]


class Unsound(Exception):
    """The numbers drawn make no sense in this story."""


class Story:
    """`plot` holds the choices that change the arithmetic. Wording is drawn from `random` and leaves no trace."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.sentences: list[str] = []
        self.plot: list[object] = []

    def turn(self, *options):
        self.plot.append(self.random.choice(options))
        return self.plot[-1]

    def word(self, *options: str) -> str:
        return self.random.choice(options)

    def say(self, clause: str) -> None:
        self.sentences.append(f"{clause[0].upper()}{clause[1:]}.")

    def then(self, clause: str) -> None:
        self.say(self.word("", "", "then ", "later ", "after that, ") + clause)

    def number(self, low: int, high: int, step: int = 1) -> Fraction:
        return Fraction(self.random.randrange(low, high + 1, step))

    def money(self, low: int, high: int) -> Told:
        value = self.number(low * 100, high * 100, self.random.choice((100, 100, 25, 10))) / 100
        return dollars(value), value

    def percent(self, low: int, high: int) -> Told:
        value = self.number(low, high)
        return f"{value}{self.word('%', '%', ' percent')}", value / 100

    def part(self) -> Told:
        words = self.word(*_PARTS)
        return words, Fraction(_PARTS[words])


def sound(value: Fraction, *, whole: bool = False) -> Fraction:
    if value <= 0 or (value if whole else value * 10**6).denominator != 1:
        raise Unsound
    return value


def decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def dollars(value: Fraction) -> str:
    return f"${decimal(value):,}" if value.denominator == 1 else f"${decimal(value):,.2f}"
