"""Wording that fits the grammar, but could mean something else: of time, of persons and of things."""

from itertools import pairwise

from tiercel.solver.english.first.templates import VERBS, match, plain
from tiercel.solver.english.first.world import MONEY, World, is_person
from tiercel.solver.english.problem import Question, Unknown
from tiercel.solver.english.vocabulary import WORDS, singular

_SEXES = {pronoun: frozenset(words.split()) for pronoun, words in WORDS["pronouns"].items()}
_PRONOUNS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}
_MAGNITUDES = frozenset(WORDS["magnitudes"].split())
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_GAINS = {name for kind, name in VERBS.values() if kind == "gain"}
_SPELLINGS = [forms.split() for verbs in WORDS["verbs"].values() for forms in verbs]
# The first two forms of a verb are its present. `read` and `put` could be either tense, and say nothing.
_PRESENT = {forms[1].split("_")[0] for forms in _SPELLINGS if len(forms) > 2} | {"is", "are", "does", "do", "have"}
_PAST = {form.split("_")[0] for forms in _SPELLINGS for form in forms[2:]} - _PRESENT | {"was", "were", "did"}


def tense(tagged: str, verb: str = "") -> str:
    """Of a clause with that verb, or else by its auxiliary. Empty where the words do not show it."""
    words = tagged.replace("~", "").lower().split()
    if "will" in words:
        return "future"
    verb = verb.replace("~", "").strip().lower()
    signs = (
        verb.split()[:1]
        if verb in VERBS
        else [w for w in words if w in ("is", "are", "was", "were", "does", "do", "did")][:1]
    )
    if "yesterday" in words or _PAST.intersection(signs):
        return "past"
    return "present" if _PRESENT.intersection(signs) else ""


def pronoun_of(person: str) -> str:
    """`he` or `she` where a title, a noun or a common name shows it, and otherwise empty."""
    word = person.split(".")[0].split()[-1].lower()
    return next((pronoun for pronoun, words in _SEXES.items() if word in words), "")


def check_pronoun(world: World, word: str, person: str) -> str:
    if is_person(person) and pronoun_of(person) not in ("", _PRONOUNS[word]):
        raise world.refuse(f"{word!r} may not be {person}")
    return person


def check_possessor(world: World, tagged: str, holder: str, thing: str) -> None:
    """In "half of his apples", the apples must be the holder's."""
    for word in {"his", "her"}.intersection(tagged.split()):
        check_pronoun(world, word, holder)
        rivals = [each for each in world.holders(thing) if each != holder and is_person(each)]
        if not pronoun_of(holder) and any(pronoun_of(each) in ("", _PRONOUNS[word]) for each in rivals):
            raise world.refuse(f"{word!r} could be more than one person's")


def check_antecedent(world: World, tagged: str, holder: str, thing: str) -> None:
    """`them` and `the apples` are taken for all that the holder has, and may be only the last that were named."""
    if not match("[PART of|all [of]] (them|it|the (NOUN|money))", tagged) or match("ANY (rest|remaining ANY)", tagged):
        return
    last = next((given for given in reversed(world.givens) if given.thing == thing), None)
    if last and holder == world.subject and holder not in last.owners:
        raise world.refuse(f"they could be {last.owners[0]}'s: say 'his' or 'her', or the number")
    is_all = tagged.startswith("all ") and ("them" not in tagged.split() or (holder, thing) not in world.stated)
    if (holder, thing) in world.risen and not is_all:
        raise world.refuse("it could be the last amount or the whole: say 'all the' and the noun, or the number")


def check_count(world: World, number: str, tagged_noun: str) -> None:
    """In "a few pens" and "2 billion shares", the number that was read is not the number of things."""
    noun = tagged_noun.partition(" of ")[0]
    if _MAGNITUDES.intersection(plain(noun).split()[:-1]) or (number[0] == "@" and is_plural(noun)):
        raise world.refuse("the text does not say exactly how many")
    if number[0] == "#" and world.wording(number).endswith(".000"):
        raise world.refuse("the point could mark thousands: use a comma")


def one_or_many(world: World, tagged_noun: str) -> str:
    """The noun of an owner or a name. What was said of "a box" was not said of "the boxes"."""
    noun = world.noun(tagged_noun)
    plural = is_plural(tagged_noun)
    if world.plurals.setdefault(noun, plural) != plural:
        raise world.refuse(f"it could be one {noun} or all of them")
    return noun


def is_plural(tagged_noun: str) -> bool:
    head = plain(tagged_noun).split()[-1]
    return singular(head) != head


def check_whole(world: World, words: list[str], question: Question) -> None:
    """What can be seen only once everything has been read."""
    his, her = ({after for word, after in pairwise(words) if word == own} for own in ("his ", "her "))
    if any(
        noun[1:].strip() in (owner for owner, _ in world.values) or noun[1:].strip() in world.people
        for noun in his & her
    ):
        raise world.refuse("'his' and 'her' mark two owners that are called the same")
    if "future" in world.tenses_used and world.tense != "future":
        raise world.refuse("the question may not count what has yet to happen")
    loose = {group for group, inner in world.made_of.items() if inner == question.thing} - world.unpacked
    if loose:
        raise world.refuse(f"the text does not say how many are in a {min(loose)}")
    account = "account", MONEY
    if world.tenses[account] == {"past"} and not world.has_changed(*account) and "present" in world.tenses_used:
        raise world.refuse("the text says only what the account had before")
    if world.says("buying", "power") and world.has("risk") and not world.says("of", "the", "buying", "power"):
        raise world.refuse("the buying power may be more than the account")
    ages = {when for key, tenses in world.tenses.items() if key[1].startswith("age of ") for when in tenses}
    if ages and {"past", "present"} <= ages | {world.tense}:
        raise world.refuse("the ages are of different times")
    _check_periods(world)
    _check_selling_price(world)
    _check_savings(world, question)


def _check_periods(world: World) -> None:
    """An "hourly wage" of $20 carries no unit that would convert 30 minutes."""
    times = {world.units.family(unit) for unit in _PERIODS.values()}
    used = {unit for given in world.givens for unit in (given.unit, given.per) if world.units.family(unit) in times}
    for name, wording in world.wordings.items():
        period = _PERIODS.get(name.split()[0])
        if period and match("(MONEY|PART|N [NOUN])", wording) and used - {period}:
            raise world.refuse(f"say that the {name} is 'per {period}'")


def _check_selling_price(world: World) -> None:
    sellers = {trade.owner for trade in world.trades if not trade.buying}
    for trade in world.trades:
        at_list_price = trade.buying and isinstance(trade.each, Unknown) and world.says("sell", "for")
        if at_list_price and (trade.owner in sellers or not is_person(trade.owner)):
            raise world.refuse("what a thing sells for may not be what its seller paid")


def _check_savings(world: World, question: Question) -> None:
    for owner in question.owners if question.holding else ():
        gains = {verb for who, verb, thing in world.deeds if (who, thing) == (owner, MONEY) and verb in _GAINS}
        if "save" in gains and len(gains) > 1:
            raise world.refuse("what was saved may be a part of what came in")


def hides_a_clause(world: World, tagged: str) -> bool:
    """In "5 birds and 1 bird leaves", `bird leaves` is no noun."""
    parts = match("before:ANY and COUNT noun:WORD (ARRIVE|DEPART)", tagged)
    named = parts["before"].split() if parts else []
    return any(word[0] == "~" and world.noun(word) == world.noun((parts or {})["noun"]) for word in named)
