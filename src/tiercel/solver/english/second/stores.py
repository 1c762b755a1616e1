"""Drawing on a store: when a person's event changes another owner's holding in place of their own."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.cast import SPEAKERS
from tiercel.solver.english.second.story import Story
from tiercel.solver.english.second.syntax import MONEY, Verb
from tiercel.solver.english.second.things import is_security

_TRADERS = ("trader", "investor")
_TRADING_VERBS = ("gain", "lose", "make", "win")


def holder_of_event(story: Story, verb: Verb, owners: tuple[str, ...], thing: str) -> str:
    """The owner whose holding stands for the subject's."""
    subject = owners[0]
    if not _has_none(story, subject, thing):
        return subject
    if thing == MONEY:
        is_trading = subject.split()[-1] in _TRADERS and verb.name in _TRADING_VERBS
        return _account(story, owners) if is_trading else subject
    holders = story.holders(thing)
    uses_up = verb.kind == "lose" or verb.name == "read"
    is_store = len(holders) == 1 and not story.cast.is_person(holders[0])
    asks_remainder = story.whole.says("left", "remain", "remains", "remaining")
    return holders[0] if uses_up and is_store and asks_remainder else subject


def payer_of_trade(story: Story, owners: tuple[str, ...], thing: str) -> str:
    """The owner whose money the subject's purchase or sale moves."""
    return _account(story, owners) if is_security(thing) and _has_none(story, owners[0], MONEY) else owners[0]


def _has_none(story: Story, owner: str, thing: str) -> bool:
    own = story.holdings.get((owner, thing))
    return story.cast.is_person(owner) and owner not in SPEAKERS and not (own and (own.stated or own.events))


def _account(story: Story, owners: tuple[str, ...]) -> str:
    if "account" not in story.holders(MONEY):
        return owners[0]
    if len(owners) > 1:
        raise Unreadable(f"the account could be that of {' or '.join(owners)}")
    return "account"
