"""Clauses in which something is shared out equally."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.events import happen
from tiercel.solver.english.second.items import Setting, counted_out, innermost, lot_of, portion_thing, unpacked
from tiercel.solver.english.second.names import spelt
from tiercel.solver.english.second.patterns import Match, Rule, form
from tiercel.solver.english.second.story import Lot, Story, quotient
from tiercel.solver.english.second.syntax import MONEY, Portion, Verb, event, is_money
from tiercel.solver.english.second.things import only

_SHARE = Verb("share", "share")


def _share(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    lot = lot_of(story, match.item, Setting(Verb("share", match.verb.name), (subject,)))
    happen(story, match.verb, (subject,), lot)
    _divide(story, lot, match)


def _group_shares(story: Story, match: Match) -> None:
    _divide(story, unpacked(story, counted_out(story, match.amount)), match)


def _is_shared(story: Story, match: Match) -> None:
    is_whole = isinstance(match.item, Portion) and match.item.noun and not match.item.part
    named = _named_whole(story, match.item.noun) if is_whole else None
    _divide(story, named or _stock(story, match), match)


def _named_whole(story: Story, noun: str) -> Lot | None:
    """The money of "the bill", or the slices of "the pizza"."""
    if story.holders(innermost(story, noun)):
        return None
    wording = (slot := spelt(story, noun)).wording
    if wording and is_money(wording.value) and not (wording.basis or wording.side):
        return Lot(slot.now, MONEY, "dollar")
    held = [thing for (owner, thing), each in story.holdings.items() if owner == noun and each.stated]
    thing = only(held, f"amount for {noun!r}")
    lot = Lot(story.holding(noun, thing).now, thing, story.things.unit_of.get(thing, ""))
    story.move(noun, None, lot)
    return lot


def _stock(story: Story, match: Match) -> Lot:
    owners: tuple[str, ...] = ()
    if isinstance(match.item, Portion):
        thing = innermost(story, portion_thing(story, match.item))
        owners = (only(story.holders(thing), f"owner of {thing!r}"),)
    lot = lot_of(story, match.item, Setting(_SHARE, owners))
    for owner in story.holders(lot.thing):
        story.move(owner, None, lot)
    return lot


def _divide(story: Story, lot: Lot, match: Match) -> None:
    if not match.says("equally", "evenly", "equal"):
        raise Unreadable("nothing says that the shares are equal")
    story.state(story.size(match.noun, lot.thing), quotient(lot.size, story.given(match.n, counted=True)))


_EQUALLY = "[equally | evenly] (among | between | into) [THE] N [equal] NOUN [equally | evenly]"

RULES: dict[str, Rule] = {
    "SINGLE": form("item=PACKED | item=PORTION | item=AMOUNT", lambda match: match.item),
    "WHOLE": form("THE (NOUN | money)", lambda match: Portion(None, match.noun or MONEY, False)),
}

CLAUSES = (
    event(f"[SUBJECT] (verb=SHARE | verb=PUT) ITEM {_EQUALLY}", _share),
    event(f"item=SINGLE IS (shared | divided | split | packed) {_EQUALLY}", _is_shared),
    event("N noun=HEAD SHARE AMOUNT (equally | evenly)", _group_shares),
    event("N noun=HEAD [ADVERBS] (share | shares | shared | split | splits) item=WHOLE (equally | evenly)", _is_shared),
)
