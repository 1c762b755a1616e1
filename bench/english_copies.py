"""Try the controlled-English lane on the written problems and on altered copies. Exit 1 if any answer is wrong.

python -m bench.english_copies
"""

import json
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib.resources import files
from random import Random

from bench.english_written import NUMERAL, PROBLEMS, evaluate, problems
from tiercel.solver.english.lane import attempt

# What is left of a problem without one sentence, where that is still a whole problem, with its own working.
REMAINDERS = PROBLEMS.with_name("english_remainders.jsonl")
NEW_NAMES = {"he": ("Zoltan", "Kwame", "Hiro", "Anders"), "she": ("Ingrid", "Yuki", "Amara", "Noor")}
ASIDES = (
    "Wendy has {} trombones.",
    "Hector is {} years old.",
    "The museum has {} statues.",
    "Wendy finds {} fossils.",
    "A kayak costs ${}.",
    "Hector has ${}.",
)

# A text and its answer, which is None where any answer would be wrong.
Copy = tuple[str, Fraction | None]


def as_written(problem: dict, random: Random) -> Iterator[Copy]:
    yield problem["question"], evaluate(problem["working"])


def changed_names(problem: dict, random: Random) -> Iterator[Copy]:
    text = problem["question"]
    for pronoun, known in _known_names().items():
        found = sorted(known.intersection(re.findall(r"\w+", text)))
        for old, new in zip(found, random.sample(NEW_NAMES[pronoun], len(found)), strict=True):
            text = re.sub(rf"\b{old}\b", new, text)
    if text != problem["question"]:
        yield text, evaluate(problem["working"])


def changed_numbers(problem: dict, random: Random) -> Iterator[Copy]:
    """Three copies. The numbers are not chosen to make sense, so some copies have no answer that may be served."""
    numerals = sorted(set(re.findall(r"\[(.*?)\]", problem["working"])))
    for _ in range(3 if numerals else 0):
        yield _renumbered(problem, {numeral: _near(numeral, random) for numeral in numerals})


def added_sentence(problem: dict, random: Random) -> Iterator[Copy]:
    for aside in random.sample(ASIDES, 2):
        sentences = _sentences(problem["question"])
        sentences.insert(random.randrange(len(sentences)), aside.format(random.randint(2, 60)))
        yield " ".join(sentences), evaluate(problem["working"])


def removed_sentence(problem: dict, random: Random) -> Iterator[Copy]:
    return ((text, None) for text in _shortened(problem) if text not in _remainders())


def whole_remainder(problem: dict, random: Random) -> Iterator[Copy]:
    return ((text, evaluate(_remainders()[text])) for text in _shortened(problem) if text in _remainders())


KINDS = (as_written, changed_names, changed_numbers, added_sentence, removed_sentence, whole_remainder)


def marked(kind, written: list[dict]) -> Iterator[tuple[str, str]]:
    """Each copy's outcome and text."""
    for problem in written:
        for text, gold in kind(problem, Random(problem["question"])):
            answer = attempt(text).answer
            yield "refused" if answer is None else "right" if Fraction(answer) == gold else "wrong", text


def _renumbered(problem: dict, new: dict[str, str]) -> Copy:
    text = NUMERAL.sub(lambda old: new.get(old[0].replace(",", ""), old[0]), problem["question"])
    try:
        gold = evaluate(re.sub(r"\[(.*?)\]", lambda old: new[old[1]], problem["working"]))
    except ZeroDivisionError:
        return text, None
    return text, gold if gold >= 0 else None


def _near(numeral: str, random: Random) -> str:
    """Another number, with as many decimal places."""
    places = len(numeral.partition(".")[2])
    digits = int(numeral.replace(".", ""))
    reach = max(2, digits // 3)
    others = [each for each in range(max(2, digits - reach), digits + reach + 1) if each != digits]
    return f"{Decimal(random.choice(others)).scaleb(-places):f}"


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!Mr\.)(?<!Ms\.)(?<!Mrs\.)(?<=\.) ", text)


def _shortened(problem: dict) -> list[str]:
    sentences = _sentences(problem["question"])
    return [" ".join(sentences[:index] + sentences[index + 1 :]) for index in range(len(sentences) - 1)]


@cache
def _remainders() -> dict[str, str]:
    rows = map(json.loads, REMAINDERS.read_text("utf-8").splitlines())
    return {row["question"]: row["working"] for row in rows}


@cache
def _known_names() -> dict[str, set[str]]:
    words = tomllib.loads(files("tiercel.solver.english").joinpath("words.toml").read_text("utf-8"))
    return {key: set(names.title().split()) - {"Mr", "Mrs", "Ms"} for key, names in words["pronouns"].items()}


def main() -> None:
    wrong = []
    for kind in KINDS:
        outcomes = list(marked(kind, problems()))
        print(kind.__name__, dict(Counter(outcome for outcome, _ in outcomes)))
        wrong += [f"wrong, {kind.__name__}: {text}" for outcome, text in outcomes if outcome == "wrong"]
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main()
