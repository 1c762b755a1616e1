"""Nouns, names, verbs, units and the small closed phrases."""

from collections.abc import Mapping
from functools import partial
from typing import TypeVar

from tiercel.solver.english.second.numbers import NUMBER_WORDS
from tiercel.solver.english.second.patterns import Parser, Readings, Rule, either, form
from tiercel.solver.english.second.syntax import Mention, Verb
from tiercel.solver.english.vocabulary import WORDS, singular

T = TypeVar("T")

_RESERVED = frozenset(WORDS["reserved"].split())
_VERBS = {
    tuple(spelling.split("_")): Verb(kind, forms.split()[0])
    for kind, verbs in WORDS["verbs"].items()
    for forms in verbs
    for spelling in forms.split()
}
_PEOPLE = frozenset(WORDS["people"].split())
_TITLES = ("mr.", "mrs.", "ms.", "dr.")
_SPEAKERS = {"i": "i", "me": "i", "we": "we", "us": "we", "you": "you"}


def longest(table: Mapping[tuple[str, ...], T]) -> Rule:
    """The value of the longest run of words that the table holds."""
    reach = max(map(len, table))

    def rule(parser: Parser, at: int) -> Readings:
        for end in range(at + reach, at, -1):
            if (words := tuple(map(parser.word, range(at, end)))) in table:
                return [(table[words], end)]
        return []

    return rule


def is_person_noun(noun: str) -> bool:
    return noun.split()[-1] in _PEOPLE


def _is_open(word: str) -> bool:
    return word.replace("-", "").isalpha() and word not in _RESERVED and NUMBER_WORDS.isdisjoint(word.split("-"))


def _noun(parser: Parser, at: int, subject: bool = False) -> Readings:
    nouns = []
    for place in range(at, at + 3):
        word = parser.word(place)
        if not _is_open(word) or (place > 0 and parser.tokens[place].text.istitle()):
            break
        if subject and place > at and parser.read("VERB", place):
            break
        nouns.append((" ".join([*map(parser.word, range(at, place)), singular(word)]), place + 1))
        if singular(word) != word:
            break
    return reversed(nouns)


def _proper_name(parser: Parser, at: int) -> Readings:
    place = at + (parser.word(at) in _TITLES)
    word = parser.word(place)
    if _is_open(word) and (word,) not in _VERBS and parser.tokens[place].text[0].isupper():
        yield Mention("name", "".join(token.text for token in parser.tokens[at : place + 1])), place + 1


def _unit(parser: Parser, at: int) -> Readings:
    unit = singular(parser.word(at))
    if parser.units.family(unit) not in (None, parser.units.family("dollar")):
        yield unit, at + 1


def _countable(parser: Parser, at: int) -> Readings:
    return [(noun, end) for end, noun in parser.read("NOUN", at).items() if parser.units.family(noun) is None]


def _verb_of(*kinds: str) -> Rule:
    return form("[ADVERBS] VERB", lambda match: match.verb if match.verb.kind in kinds else None)


def _owner(noun: str, pronouns: str) -> Rule:
    return either(
        _proper_name,
        form(f"ARTICLE noun={noun}", lambda match: Mention("noun", match.noun)),
        form("|".join(_SPEAKERS), lambda match: Mention("speaker", _SPEAKERS[match.words[0]])),
        form(pronouns, lambda match: Mention("pronoun", match.words[0])),
    )


RULES: dict[str, Rule] = {
    "NOUN": _noun,
    "HEAD": partial(_noun, subject=True),
    "COUNTABLE": _countable,
    "SINGULAR": form("HEAD", lambda match: match.head if singular(match.words[-1]) == match.words[-1] else None),
    "PLURAL": form("NOUN", lambda match: match.noun if singular(match.words[-1]) != match.words[-1] else None),
    "PROPER": _proper_name,
    "LABEL": either(_noun, form("PROPER")),
    "UNIT": _unit,
    "THE": form("the | his | her | its | their"),
    "ARTICLE": form("THE | a | an"),
    "SUBJECT": _owner("HEAD", "he | she | it"),
    "OWNER": _owner("NOUN", "he | she | him | her"),
    "VERB": longest(_VERBS),
    **{kind.upper(): _verb_of(kind) for kind in WORDS["verbs"]},
    "PACED": _verb_of("gain", "lose", "spend", "do"),
    "ACT": _verb_of("gain", "lose", "give", "spend", "buy", "sell", "put", "take", "share", "do"),
    "ADVERB": form("also | then | now | will"),
    "ADVERBS": form("ADVERB [ADVERB]"),
    "IS": form("[ADVERBS] (is | are | was | were)"),
    "DOES": form("does | do | did | will"),
    "COST": form("[ADVERBS] (cost | costs | (sell | sells) for) | IS worth"),
    "QUALIFIER": form("|".join(WORDS["qualifiers"].split())),
    "OPENER": form("then | later | next | finally | after that | now | at first"),
    "TIME": form(
        f"on ({'|'.join(WORDS['days'].split())}) | in the (morning | afternoon | evening) | today | yesterday"
    ),
    "PER": form("per | each | every | a | an"),
    "TOTAL": form("in total | in all | altogether | together | combined"),
    "ENDING": form("now | in the end | TOTAL"),
    "LEFT": form("[ENDING] [ENDING] (left | remaining)"),
    "AND": form(", and | and | ,"),
    "JOINT": form(", and | and | , but | but | , then"),
}
