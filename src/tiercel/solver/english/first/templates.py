"""Templates over tagged words. `[x]` is optional, `(a|b)` a choice, `x *` a repeat, and `name:PHRASE` a capture."""

import re
from collections.abc import Iterable
from functools import cache

from tiercel.solver.english.first.tokens import RESERVED
from tiercel.solver.english.vocabulary import WORDS

Parts = dict[str, str]


def choice(spellings: Iterable[str]) -> str:
    """Longest first, so that `gives away` wins over `gives`."""
    return f"({'|'.join(sorted((each.replace('_', ' ') for each in spellings), key=lambda each: (-len(each), each)))})"


# Each form of a verb, with its class and its name.
VERBS = {
    form.replace("_", " "): (kind, forms.split()[0])
    for kind, verbs in WORDS["verbs"].items()
    for forms in verbs
    for form in forms.split()
}
TERMS = {spelling: term for term, spellings in WORDS["terms"].items() for spelling in spellings}
RESULTS = {spelling: result for result, spellings in WORDS["results"].items() for spelling in spellings}
EACH_VERBS = {form: row for row, forms in WORDS["each"].items() for form in forms.split()}
DEFINED = {spelling for row in WORDS["formulas"] for spelling in row["name"]}

_SIGNS = {
    "N": r"#\d+ ",
    "MONEY": r"\$\d+ ",
    "PART": r"%\d+ ",
    "TWICE": r"\*\d+ ",
    "SOME": r"\?\d+ ",
    "A": r"@\d+ ",
    "WORD": r"~\S+ ",
    "NOUN": r"(?:~\S+ ){1,3}?",
    "PROPER": r"(?-i:~[^\Wa-z]\S* )",
    # Any words at all, for a phrase that is taken apart later.
    "ANY": r"(?:\S+ )+?",
}
_PHRASES = {
    **{kind.upper(): choice(form for form, verb in VERBS.items() if verb[0] == kind) for kind in WORDS["verbs"]},
    "ACT": "(GAIN|LOSE|SPEND|DO)",
    "VERB": "(ACT|GIVE|BUY|SELL|PUT|TAKE)",
    "IS": "(is|are|was|were)",
    "DOES": "(does|do|did|will)",
    "THE": "(the|his|her|its|their)",
    "COUNT": "(N|A)",
    "COST": "(cost|costs|IS worth|(sell|sells) for)",
    "EVERY": "(each|every)",
    "PLACE": "(in|on|at)",
    "OWNER": "(PROPER|(THE|A) NOUN|i|we|you|he|she|it|him|her)",
    "SUBJECT": "[subject:OWNER] [also|then|now:(now)|will]",
    "WHO": "(they|OWNER (, OWNER)* [[,] and OWNER])",
    "THING": "(money|NOUN [of NOUN])",
    "AMOUNT": "([another] (MONEY [more]|COUNT [more] NOUN [of NOUN]|N [more] [of them])|SOME [more] [NOUN|money])",
    "PACKED": "COUNT NOUN (of|with) N NOUN [of NOUN] [each|in each [NOUN]]",
    "PORTION": "(PART of (them|it|the rest|THE [remaining] (NOUN|money))|[all [of]] (them|THE (NOUN|money)))",
    "FACTOR": "(TWICE|PART|N times)",
    "MORE": "((N|MONEY|PART) (more|fewer|less) [THING] than|FACTOR as (many|much) [THING] as)"
    " (OWNER|NOUN) [does|has|had]",
    "ITEM": "(PACKED|MORE|AMOUNT|PORTION)",
    "TIME": f"(on {choice(WORDS['days'].split())}|in the (morning|afternoon|evening)|today|yesterday)",
    "AND": "([,] and|,)",
    "ITEMS": "ITEM (AND ITEM)*",
    "DATED": "ITEM [TIME] (AND ITEM [TIME])*",
    "PER": "(per|EVERY|A)",
    "TOTAL": "(in total|in all|altogether|together|combined)",
    "EACH_DOES": choice(EACH_VERBS),
    "QUALIFIER": choice(WORDS["qualifiers"].split()),
    "TERM": choice({*TERMS, *RESULTS, *DEFINED}),
    "NAME": "(THE [WORD 's]|A|PROPER 's) [new|final|original] (TERM|[QUALIFIER] NOUN [(of|per) [THE|A] NOUN])",
    "QUALITY": choice(words[0] for words in WORDS["qualities"].values()),
    "COMPARED": choice(word for words in WORDS["qualities"].values() for word in words[1:]),
}


def _expanded(template: str) -> str:
    pattern, name = "", ""
    # What closes each open bracket, with the capture that it ends.
    closers: list[str] = []
    for piece in re.findall(r"[a-z_]+:|[\[\]()|*]|[^\s\[\]()|*]+", template):
        if piece.endswith(":"):
            name = piece[:-1]
            continue
        opening, name = f"(?P<{name}>" if name else "(?:", ""
        if piece in "[(":
            pattern += opening
            closers.append(")?" if piece == "[" else ")")
        elif piece in "])":
            pattern += closers.pop()
        else:
            pattern += piece if piece in "|*" else f"{opening}{_atom(piece)})"
    return pattern


@cache
def _atom(piece: str) -> str:
    if piece.isupper():
        return _SIGNS.get(piece) or _expanded(_PHRASES[piece])
    return f"{'' if piece in RESERVED else '~'}{re.escape(piece)} "


@cache
def _compiled(template: str) -> re.Pattern[str]:
    return re.compile(_expanded(template), re.IGNORECASE)


def match(template: str, tagged: str) -> Parts | None:
    """The captures, if the template covers every word. One that took no part is empty."""
    found = _compiled(template).fullmatch(tagged)
    return None if found is None else {"": tagged} | found.groupdict("")


def split(template: str, tagged: str) -> list[Parts]:
    """The members of a list, each of which the template covers."""
    found = (match(template, piece) for piece in re.split(r"(?<= )(?:, and |and |, )", tagged))
    members = list(found)
    return [member for member in members if member] if all(members) else []


def plain(tagged: str) -> str:
    return tagged.replace("~", "").strip().lower()
