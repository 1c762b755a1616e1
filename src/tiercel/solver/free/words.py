"""Text as words, each with its place, stem, sentence and clause."""

import re
from dataclasses import dataclass

_WORD = re.compile(
    r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+|[^\W\d_]+|\S"
)
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "st", "a", "p", "vs"})
_CLAUSE_BREAKS = frozenset({",", ";", ":", "and", "but", "while", "then", "if", "how", "what", "so", "which"})


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = words_of(
    """a an the of to in on at for from with by and or but if then than that this these those it its he she they them
    his her their him i you we my your our is are was were be been being has have had do does did will would can could
    should as so how what which who when while many much more less fewer each every per all there s t not no also only
    other another some total up out into after before now just times additional extra about over both off"""
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in """feet:foot ft:foot people:person children:child men:man women:woman teeth:tooth mice:mouse lb:pound
    lbs:pound oz:ounce kg:kilogram km:kilometer cm:centimeter ml:milliliter min:minute mins:minute hr:hour hrs:hour
    daily:day weekly:week monthly:month yearly:year annual:year annually:year hourly:hour $:dollar metre:meter
    metres:meter litre:liter litres:liter bought:buy sold:sell paid:pay spent:spend gave:give ate:eat made:make ran:run
    took:take got:get lost:lose found:find drank:drink drove:drive caught:catch wrote:write won:win loaves:loaf
    shelves:shelf leaves:leaf pennies:penny buses:bus mph:mile""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stem: str
    start: int
    end: int
    sentence: int
    clause: int
    capital: bool

    @property
    def content(self) -> bool:
        return self.stem.isalpha() and self.text not in FUNCTION_WORDS


def stem(word: str) -> str:
    """A crude root. It need only be the same for the forms of one word."""
    word = _IRREGULAR.get(word, word)
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        word = word[:-1]
    if len(word) > 5 and word.endswith(("ing", "ed")):
        word = word.removesuffix("ing").removesuffix("ed")
    if len(word) > 3:
        word = re.sub(r"(?:ie|y)$", "i", word).removesuffix("e")
    return word


def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def split(text: str) -> list[Word]:
    words: list[Word] = []
    sentence = clause = 0
    for found in _WORD.finditer(text):
        lower = found[0].lower()
        clause += lower in _CLAUSE_BREAKS
        ends = lower in ".?!" and not (lower == "." and words and words[-1].text in _TITLES)
        words.append(Word(lower, stem(lower), found.start(), found.end(), sentence, clause, found[0][0].isupper()))
        sentence, clause = sentence + ends, clause + ends
    return words
