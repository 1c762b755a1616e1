"""Clauses in which things are gained, lost, handed over or shared out."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.items import (
    Setting,
    counted_out,
    deed_of,
    innermost,
    lot_of,
    portion_thing,
    unpacked,
)
from tiercel.solver.english.second.patterns import Match, Rule, form, series
from tiercel.solver.english.second.story import Lot, Story, quotient
from tiercel.solver.english.second.syntax import MONEY, Arithmetic, Clause, Mention, Portion, Verb, event
from tiercel.solver.english.second.things import only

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
    story.move(owners[0], None if verb.name in ("remove", "withdraw") else own, lot)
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
        if match.lasting and not any(story.things.are_akin(lot.unit, time) for time in ("hour", "year")):
            raise Unreadable("'for' comes only before a time")
        happen(story, match.verb, setting.owners, lot)


def _spend(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    for outlay in match.outlays:
        setting = _setting(story, match.verb, subject, match.owner)
        happen(story, match.verb, setting.owners, lot_of(story, outlay, setting))


def _give_to_each(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    lot = unpacked(story, counted_out(story, match.amount))
    happen(story, match.verb, (subject,), lot.times(story.given(match.n, counted=True)))


def _come_or_go(story: Story, match: Match) -> None:
    thing = innermost(story, story.things.identify(match.amount.thing))
    owner = only(story.holders(thing), f"owner of {thing!r}")
    lot = lot_of(story, match.amount, Setting(match.verb, (owner,)))
    story.move(owner, "add" if match.verb.kind == "arrive" else "subtract", lot)


def _share(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    lot = lot_of(story, match.item, Setting(Verb("share", match.verb.name), (subject,)))
    happen(story, match.verb, (subject,), lot)
    _divide(story, lot, match)


def _group_shares(story: Story, match: Match) -> None:
    _divide(story, unpacked(story, counted_out(story, match.amount)), match)


def _is_shared(story: Story, match: Match) -> None:
    verb = Verb("share", "share")
    if isinstance(match.item, Portion):
        thing = innermost(story, portion_thing(story, match.item))
        lot = lot_of(story, match.item, Setting(verb, (only(story.holders(thing), f"owner of {thing!r}"),)))
    else:
        lot = lot_of(story, match.item, Setting(verb, ()))
    for owner in story.holders(lot.thing):
        story.move(owner, None, lot)
    _divide(story, lot, match)


def _divide(story: Story, lot: Lot, match: Match) -> None:
    if not match.says("equally", "evenly", "equal"):
        raise Unreadable("nothing says that the shares are equal")
    story.state(story.size(match.noun, lot.thing), quotient(lot.size, story.given(match.n, counted=True)))


def _coming_or_going(match: Match) -> Clause | None:
    # In "2 twigs and 3 leaves", nothing departs.
    is_noun = match.says("leaves") and not match.amount.thing.noun and match.amount.number.value != 1
    return None if is_noun else Clause(_come_or_go, match)


_EQUALLY = "[equally | evenly] (among | between | into) [THE] N [equal] NOUN [equally | evenly]"

RULES: dict[str, Rule] = {
    "OUTLAY": form("ITEM [TIME] [(on | for) [ARTICLE] NOUN [TIME]]", lambda match: match.item),
    "OUTLAYS": series("OUTLAY", "AND"),
    "SINGLE": form("item=PACKED | item=PORTION | item=AMOUNT", lambda match: match.item),
}

CLAUSES = (
    form("[(OPENER | TIME) [,]] AMOUNT (verb=ARRIVE | verb=DEPART) [TIME]", _coming_or_going),
    event(f"[SUBJECT] (verb=SHARE | verb=PUT) ITEM {_EQUALLY}", _share),
    event(f"item=SINGLE IS (shared | divided | split | packed) {_EQUALLY}", _is_shared),
    event("N noun=HEAD SHARE AMOUNT (equally | evenly)", _group_shares),
    event("[SUBJECT] verb=GAIN MOVED [from OWNER]", _act),
    event("[SUBJECT] verb=LOSE MOVED", _act),
    event("[SUBJECT] verb=GIVE AMOUNT to each of [THE] N NOUN", _give_to_each),
    event("[SUBJECT] verb=GIVE (MOVED [to OWNER | away] | OWNER MOVED)", _act),
    event("[SUBJECT] verb=SPEND OUTLAYS [to OWNER]", _spend),
    event("[SUBJECT] verb=PUT MOVED (in | into | on | to) OWNER", _act),
    event("[SUBJECT] verb=TAKE MOVED (from | out of) OWNER", _act),
    event("[SUBJECT] verb=DO [lasting=(for)] MOVED", _act),
)
