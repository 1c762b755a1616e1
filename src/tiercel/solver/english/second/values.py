"""NAME, ATOM and VALUE."""

from tiercel.solver.english.second.patterns import Match, Rule, either, form, series
from tiercel.solver.english.second.syntax import Arithmetic, Calculation, Figure, Mention, Name, Value, direction
from tiercel.solver.english.second.words import longest
from tiercel.solver.english.vocabulary import WORDS

FIXED = {
    # `average` is reserved, so no NOUN spells these.
    **{tuple(each.split()): Name(each) for row in WORDS["formulas"] for each in row["name"] if "average" in each},
    **{tuple(each.split()): Name(each, term=term) for term, group in WORDS["terms"].items() for each in group},
    **{tuple(each.split()): Name(each, result=result) for result, group in WORDS["results"].items() for each in group},
    ("final", "price"): Name("price", result="final_price", version="final"),
}
_BEFORE = "(ARTICLE | PROPER 's)"
_VERSION = "version=(new | final | original)"


def _possessor(match: Match) -> Mention | None:
    return match.proper or (Mention("pronoun", match.article) if match.article in ("his", "her") else None)


def _fixed(match: Match) -> Name:
    name: Name = match.fixed
    return name._replace(version=match.version or name.version, possessor=_possessor(match))


def _open(match: Match) -> Name:
    key = f"{match.noun} {match.link} {match.label}" if match.link else match.noun
    if match.qualifier:
        key = f"{match.qualifier} {key}"
    if match.proper:
        key += f" of {match.proper.text.lower()}"
    priced = match.label if match.link == "of" and match.noun in ("price", "cost") and not match.qualifier else ""
    return Name(key, priced=priced, version=match.version or "", possessor=_possessor(match))


def _name(noun: str) -> Rule:
    return either(
        form(f"{_BEFORE} (FIXED | {_VERSION} FIXED)", _fixed),
        form(f"{_BEFORE} [{_VERSION}] [QUALIFIER] noun={noun} [link=(of | per) [ARTICLE] LABEL]", _open),
    )


def _figure(match: Match) -> Figure:
    if match.money:
        return Figure(match.money.number, match.money.thing.unit, match.unit or "")
    return Figure(match.n or match.percent, match.noun or "", match.unit or "", bool(match.percent))


def shifted(base: Value, kind: Arithmetic, step: Match) -> Calculation:
    """`base` moved by a STEP, which is an amount or else a part of `base`."""
    return Calculation(kind, base, Calculation("multiply", Figure(step.part), base) if step.part else _figure(step))


def _times(left: Value, right: Value) -> Calculation:
    one, other = (side._replace(multiplied=True) if isinstance(side, Name) else side for side in (left, right))
    return Calculation("multiply", one, other)


def _chain(match: Match) -> Value:
    value: Value = match.atom
    for link in match.links:
        value = Calculation(direction(link.way), value, link.atom)
    return value


RULES: dict[str, Rule] = {
    "FIXED": longest(FIXED),
    "NAME": either(_name("NOUN"), form("(his | her) money", lambda _: Name("account", term="account"))),
    "BARE": either(form("FIXED", _fixed), form("[QUALIFIER] NOUN", _open)),
    "TERM": form("FIXED", lambda match: match.fixed if match.fixed.term else None),
    "TOPIC": _name("HEAD"),
    "ATOM": either(form("(MONEY | PERCENT | N [NOUN]) [per UNIT]", _figure), form("NAME", lambda match: match.name)),
    "STEP": form("MONEY | PART | N [NOUN]", lambda match: match),
    "NOTHING": form(""),
    "LINK": form("way=(plus | minus) ATOM", lambda match: match),
    "LINKS": series("LINK", "NOTHING"),
    "VALUE": either(
        form("PART of ATOM", lambda match: Calculation("multiply", Figure(match.part), match.atom, is_part=True)),
        form("N times ATOM", lambda match: _times(Figure(match.n), match.atom)),
        form(
            "(n=TWICE | n=DOUBLE | n=HALF | n=FACTOR as much as) ATOM",
            lambda match: Calculation("multiply", Figure(match.n), match.atom),
        ),
        form(
            "STEP (way=(more | less) than | way=(above | below)) ATOM",
            lambda match: shifted(match.atom, direction(match.way), match.step),
        ),
        form("ATOM LINKS", _chain),
        form("ATOM times right=ATOM", lambda match: _times(match.atom, match.right)),
        form("ATOM divided by right=ATOM", lambda match: Calculation("divide", match.atom, match.right)),
        form("the sum of ATOM and right=ATOM", lambda match: Calculation("add", match.atom, match.right)),
        form("ATOM", lambda match: match.atom),
    ),
}
