"""Seeded problems whose answers are known by construction: values are worked forward, then some are hidden."""

import random
from collections import Counter
from fractions import Fraction
from math import prod

from tiercel.trust.trial import Case

ADDITIVE = ("add", "subtract", "transfer", "compare_additive")
MULTIPLICATIVE = ("multiply", "divide", "apply_rate", "compare_multiplicative")
UNITS = ({}, {"usd": 1}, {"share": 1}, {"usd": 1, "share": -1}, {"day": -1}, {"m": 2})


def cases(seed, count):
    return [Story(random.Random(f"{seed}/{index}")).case(index) for index in range(count)]


class Story:
    def __init__(self, rng):
        self.rng = rng
        self.values, self.units, self.given, self.relations = {}, {}, [], []

    def case(self, index):
        rng = self.rng
        kinds = (ADDITIVE, MULTIPLICATIVE, ADDITIVE + MULTIPLICATIVE)[index % 3]
        target = self.fresh(rng.choice(UNITS))
        for _ in range(rng.randint(1, 8)):
            start = target if rng.random() < 0.6 else rng.choice(list(self.values))
            target = getattr(self, rng.choice(kinds))(start)
        shown = set(self.given)
        if rng.random() < 0.4:  # Backwards: state the outcome, and ask for something that went into it.
            shown.add(target)
            target = rng.choice(self.given)
            shown.discard(target)
        if rng.random() < 0.3:
            shown.add(self.fresh(rng.choice(UNITS)))
        quantities = [self.declare(name, name in shown) for name in self.values]
        rng.shuffle(quantities)
        rng.shuffle(self.relations)
        problem = {"quantities": quantities, "relations": self.relations, "target": target}
        return Case(problem, None if rng.random() < 0.1 and self.spoil(problem) else str(self.values[target]))

    def spoil(self, problem):
        """Make the problem one that has no right answer."""
        fault = self.rng.choice(["kind", "units", "contradiction", "target"])
        names = ["p", "q", "r"]
        problem["quantities"] += [{"id": name, "value": value} for name, value in zip(names, (1, 2, 3), strict=True)]
        if fault == "target":
            del problem["target"]
        elif fault == "kind":
            problem["relations"].append({"kind": "square_root", "of": problem["target"], "result": "r"})
        else:
            problem["quantities"][-1] |= {"unit": "day"} if fault == "units" else {"value": 4}
            problem["relations"].append({"kind": "add", "terms": ["p", "q"], "result": "r"})
        return True

    def derived(self, value, unit):
        name = f"x{len(self.values)}"
        self.values[name], self.units[name] = value, {base: power for base, power in unit.items() if power}
        return name

    def fresh(self, unit):
        value = Fraction(self.rng.randint(1, 400), self.rng.choice([1, 1, 1, 2, 3, 4, 100]))
        self.given.append(self.derived(-value if self.rng.random() < 0.08 else value, unit))
        return self.given[-1]

    def like(self, name):
        alike = [other for other in self.values if self.units[other] == self.units[name]]
        return self.rng.choice(alike) if self.rng.random() < 0.25 else self.fresh(self.units[name])

    def scale(self):
        nonzero = [name for name in self.given if self.values[name]]
        return self.rng.choice(nonzero) if self.rng.random() < 0.2 else self.fresh(self.rng.choice(UNITS))

    def times(self, names, powers):
        unit = Counter()
        for name, power in zip(names, powers, strict=True):
            unit.update({base: each * power for base, each in self.units[name].items()})
        return self.derived(prod(self.values[name] ** power for name, power in zip(names, powers, strict=True)), unit)

    def plus(self, name, other, sign):
        return self.derived(self.values[name] + sign * self.values[other], self.units[name])

    def state(self, kind, **fields):
        self.relations.append({"kind": kind, **fields})
        return list(fields.values())[-1]

    def add(self, start):
        terms = [start, *(self.like(start) for _ in range(self.rng.randint(1, 3)))]
        total = self.derived(sum(self.values[name] for name in terms), self.units[start])
        return self.state("add", terms=terms, result=total)

    def subtract(self, start):
        first, second = self.rng.sample([start, self.like(start)], 2)
        return self.state("subtract", minuend=first, subtrahend=second, result=self.plus(first, second, -1))

    def transfer(self, start):
        amount, giver, receiver = self.rng.sample([start, self.like(start), self.like(start)], 3)
        after = {"giver_after": self.plus(giver, amount, -1), "receiver_after": self.plus(receiver, amount, 1)}
        self.state("transfer", amount=amount, giver_before=giver, receiver_before=receiver, **after)
        return self.rng.choice(list(after.values()))

    def compare_additive(self, start):
        by, (direction, sign) = self.like(start), self.rng.choice([("more", 1), ("less", -1)])
        subject = self.plus(start, by, sign)
        return self.state("compare_additive", reference=start, by=by, direction=direction, subject=subject)

    def multiply(self, start):
        factors = [start, *(self.scale() for _ in range(self.rng.randint(1, 2)))]
        return self.state("multiply", factors=factors, result=self.times(factors, [1] * len(factors)))

    def divide(self, start):
        divisor = self.scale()
        return self.state("divide", dividend=start, divisor=divisor, result=self.times([start, divisor], [1, -1]))

    def apply_rate(self, start):
        rate = self.scale()
        return self.state("apply_rate", rate=rate, amount=start, result=self.times([start, rate], [1, 1]))

    def compare_multiplicative(self, start):
        factor, (direction, power) = self.fresh({}), self.rng.choice([("more", 1), ("less", -1)])
        fields = {"reference": start, "factor": factor, "direction": direction}
        return self.state("compare_multiplicative", **fields, subject=self.times([start, factor], [1, power]))

    def declare(self, name, shown):
        quantity = {"id": name}
        if shown:
            quantity["value"] = self.spell(self.values[name])
        if self.units[name]:
            quantity["unit"] = self.spell_unit(self.units[name])
        if self.rng.random() < 0.3:
            quantity["entity"] = self.rng.choice(["Ann", "Bo", "the desk"])
        return quantity

    def spell(self, value):
        spellings = [str(value)]
        if 100 % value.denominator == 0 and abs(value) < 10**9:
            spellings += [float(value), f"{float(value):.2f}", f"{value * 100}%"]
        if value.denominator == 1:
            spellings.append(int(value))
        return self.rng.choice(spellings)

    def spell_unit(self, unit):
        text = "1"
        for base, power in self.rng.sample(sorted(unit.items()), len(unit)):
            sign, power = ("/", -power) if power < 0 and self.rng.random() < 0.7 else ("*", power)
            text += f"{sign}{base}{'' if power == 1 else f'^{power}'}"
        text = text.removeprefix("1*")
        return self.rng.choice([text, text, text.upper(), text.replace("/", " / ")])
