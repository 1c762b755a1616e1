"""Clauses in which things are gained, lost, or handed over."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.items import (
    Setting,
    counted_out,
    deed_of,
    innermost,
    lot_of,
    unpacked,
)
from tiercel.solver.english.second.patterns import Match, Rule, form, series
from tiercel.solver.english.second.stores import holder_of_event
from tiercel.solver.english.second.story import Lot, Story
from tiercel.solver.english.second.syntax import MONEY, Arithmetic, Clause, Mention, Verb, event
from tiercel.solver.english.second.things import only
from tiercel.solver.english.vocabulary import singular

# What a class of verb does to its subject's holding, and to the other party's. None spoils it.
_EFFECTS: dict[str, tuple[Arithmetic | None, Arithmetic | None]] = {
    "gain": ("add", "subtract"),
    "lose": ("subtract", None),
    "give": ("subtract", "add"),
    "spend": ("subtract", "add"),
    "put": (None, "add"),
    "take": ("add", "subtract"),
    "do": (None, None),
    "share": (None, None),
}


def happen(story: Story, verb: Verb, owners: tuple[str, ...], lot: Lot) -> None:
    if verb.kind == "spend" and lot.thing != MONEY:
        raise Unreadable(f"only money can be spent, and not {lot.thing!r}")
    own, other = _EFFECTS[verb.kind]
    holder = holder_of_event(story, verb, owners, lot.thing)
    if verb.name == "read" and holder != owners[0]:
        own = "subtract"
    story.move(holder, None if verb.name in ("remove", "withdraw") else own, lot)
    for party in owners[1:]:
        story.move(party, other, lot)
    story.record(deed_of(owners[0], verb, lot.thing), lot)


def _setting(story: Story, verb: Verb, subject: str, party: Mention | None) -> Setting:
    if party is None:
        return Setting(verb, (subject,))
    other = story.cast.party(party)
    if verb.kind in ("give", "spend"):
        story.cast.include(other)
    return Setting(verb, (subject, other), other if verb.kind in ("gain", "take") else "")


def _act(story: Story, match: Match) -> None:
    setting = _setting(story, match.verb, story.cast.subject(match.subject), match.owner)
    for item in match.moved:
        lot = lot_of(story, item, setting)
        if match.lasting and not story.things.is_time(lot.unit):
            raise Unreadable("'for' comes only before a time")
        happen(story, match.verb, setting.owners, lot)


def _spend(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    for outlay in match.outlays:
        setting = _setting(story, match.verb, subject, match.owner)
        happen(story, match.verb, setting.owners, lot_of(story, outlay, setting))


def _bank(story: Story, match: Match) -> None:
    setting = _setting(story, match.verb, story.cast.subject(match.subject), Mention("noun", "account"))
    happen(story, match.verb, setting.owners, lot_of(story, match.money, setting))


def _give_to_each(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    lot = unpacked(story, counted_out(story, match.amount))
    happen(story, match.verb, (subject,), lot.times(story.given(match.n, counted=True)))


def _come_or_go(story: Story, match: Match) -> None:
    thing = innermost(story, story.things.identify(match.amount.thing))
    owner = only(story.holders(thing), f"owner of {thing!r}")
    lot = lot_of(story, match.amount, Setting(match.verb, (owner,)))
    story.move(owner, "add" if match.verb.kind == "arrive" else "subtract", lot)


def _coming_or_going(match: Match) -> Clause | None:
    # In "2 twigs and 3 green leaves", nothing departs.
    before = match.words[match.words.index("leaves") - 1] if match.says("leaves") else ""
    is_noun = before and singular(before) == before and match.amount.number.value != 1
    return None if is_noun else Clause(_come_or_go, match)


RULES: dict[str, Rule] = {
    "OUTLAY": form("ITEM [TIME] [(on | for) [ARTICLE] NOUN [TIME]]", lambda match: match.item),
    "BANK": form("[ADVERBS] VERB", lambda match: match.verb if match.verb.name in ("deposit", "withdraw") else None),
    "OUTLAYS": series("OUTLAY", "AND"),
}

CLAUSES = (
    form("[(OPENER | TIME) [,]] AMOUNT (verb=ARRIVE | verb=DEPART) [TIME]", _coming_or_going),
    event("[SUBJECT] verb=GAIN MOVED [from OWNER]", _act),
    event("[SUBJECT] verb=LOSE MOVED", _act),
    event("[SUBJECT] verb=GIVE AMOUNT to each of [THE] N NOUN", _give_to_each),
    event("[SUBJECT] verb=GIVE (MOVED [to OWNER | away] | OWNER MOVED)", _act),
    event("[SUBJECT] verb=SPEND OUTLAYS [to OWNER]", _spend),
    event("[SUBJECT] verb=PUT MOVED (in | into | on | to) OWNER", _act),
    event("[SUBJECT] verb=TAKE MOVED (from | out of) OWNER", _act),
    event("[SUBJECT] verb=BANK MONEY", _bank),
    event("[SUBJECT] verb=DO [lasting=(for)] MOVED", _act),
)
