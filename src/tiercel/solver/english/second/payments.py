"""Money that no deed records: change, wages and the proceeds of a sale."""

from tiercel.solver.english.problem import Expression, Question, Unreadable
from tiercel.solver.english.second.count_questions import about
from tiercel.solver.english.second.items import done
from tiercel.solver.english.second.names import stated_prices
from tiercel.solver.english.second.paces import achieved, check_fit
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.results import result
from tiercel.solver.english.second.story import Deed, Story, difference, product, total
from tiercel.solver.english.second.syntax import MONEY, Figure, Thing, event, question
from tiercel.solver.english.second.things import only
from tiercel.solver.english.second.ticket import Ticket

_WAGES = ("wage", "pay rate")


def _pays_with(story: Story, match: Match) -> None:
    story.tendered.append((story.cast.subject(match.subject), story.given(match.money.number, match.money.thing.unit)))


def _change(story: Story, match: Match) -> Question | None:
    if not story.tendered:
        return None
    payer, money = only(story.tendered, "payment")
    if story.cast.subject(match.subject) != payer:
        raise Unreadable(f"only {payer} gets change")
    costs: list[Expression] = [trade.money for trade in story.purchases if trade.owner == payer]
    if not (story.purchases or story.sales):
        costs = [only(stated_prices(story), "price").now]
    if not costs:
        raise Unreadable(f"{payer} buys nothing")
    return Question(difference(money, total(*costs)), match.span, "dollar")


def _has_no(story: Story, deed: Deed) -> bool:
    return deed not in story.deeds and deed not in story.paces


def _wages(story: Story, owner: str) -> Expression | None:
    keys = (key for wage in _WAGES for key in (wage, f"{wage} of {owner.lower()}"))
    slots = [story.names[key] for key in keys if key in story.names and story.names[key].stated]
    if not slots or not _has_no(story, Deed(owner, "earn", MONEY)):
        return None
    wage = only(slots, "wage")
    rate = wage.wording.value if wage.wording else None
    if not (isinstance(rate, Figure) and rate.noun in ("dollar", "cent") and rate.per):
        raise Unreadable("a wage must be money per a unit of time")
    work = only((deed for deed in story.deeds if deed[:2] == (owner, "work")), f"time that {owner} works")
    for lot in story.deeds[work]:
        check_fit("earn", rate.per, lot.unit)
    return product(wage.now, done(story, work))


def _earned(story: Story, match: Match) -> Question | None:
    if match.many.things != (Thing(MONEY),):
        return None
    owner = story.cast.subject(match.subject)
    pay = _wages(story, owner)
    if pay is None and match.says("paid"):
        pay = achieved(story, Deed(owner, "earn", MONEY))
    return None if pay is None else about(story, match, pay, [owner])


def _received(story: Story, match: Match) -> Question | None:
    if match.many.things != (Thing(MONEY),) or not story.sales:
        return None
    owner = story.cast.subject(match.subject)
    if any(sale.owner != owner for sale in story.sales) or not _has_no(story, Deed(owner, match.verb, MONEY)):
        return None
    return Question(result(Ticket(story), "proceeds"), match.span, "dollar")


CLAUSES = (event("[SUBJECT] [ADVERBS] (pay | pays | paid) with MONEY", _pays_with),)

QUESTIONS = (
    question("how much change DOES SUBJECT (get | receive)", _change),
    question("MANY (DOES SUBJECT (earn | make) | IS SUBJECT paid)", _earned),
    question("MANY DOES SUBJECT verb=(receive | get)", _received),
)
