"""Clauses that state a name or a trading term."""

from tiercel.solver.english.problem import Expression, Unreadable
from tiercel.solver.english.second.names import evaluate, own_slot, state_once, version_of
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Story, product
from tiercel.solver.english.second.syntax import MONEY, Figure, Name, Value, state

_PRICES = ("entry", "exit", "target", "quote", "stop", "stop_price", "distance", "call_strike", "put_strike")
# What `per` may name after a term's value.
_PER = {
    **dict.fromkeys(_PRICES, ("share", "contract")),
    "multiplier": ("contract", "point"),
    "commission": ("trade", "order", "share", "contract"),
}
# The terms that take only a plain number, and the nouns that may follow it.
_NOUNS = {
    "position": ("", "share", "contract"),
    "multiplier": ("", "share", "dollar", "cent"),
    "commission": ("dollar", "cent"),
}


def is_percentage(value: Value) -> bool:
    return isinstance(value, Figure) and value.percent


def is_bare_stop(match: Match) -> bool:
    """Money alone, which is taken for a price only if it could not well be a distance."""
    is_money = isinstance(match.value, Figure) and match.value.noun in ("dollar", "cent")
    return is_money and match.topic.term == "stop" and not match.at and not match.basis


def _name_is(story: Story, match: Match) -> None:
    name: Name = match.topic
    if name.key == "price":
        name = name._replace(term="quote")
    story.cast.current = name
    if (match.basis and match.basis not in _PER.get(name.term, ())) or (match.side and name.term != "commission"):
        raise Unreadable(f"the {name.key} cannot be given per {match.basis or 'side'}")
    if match.at and not name.term:
        raise Unreadable(f"only a trading term can be 'at' a value, and not the {name.key}")
    if name.term == "stop":
        name = name._replace(term=_kind_of_stop(match))
    slot = own_slot(story, name)
    value = _term_value(story, name.term, match) if name.term else evaluate(story, match.value)
    if name.term == "account" and slot.changed and match.says("now"):
        story.state(slot, value)
    elif version_of(slot, name) == slot.now:
        state_once(story, slot, value)
    else:
        raise Unreadable(f"the {slot.label} is stated after it has changed")


def _kind_of_stop(match: Match) -> str:
    in_points = isinstance(match.value, Figure) and match.value.noun == "point"
    if (match.at and not in_points) or match.says("above", "below") or is_bare_stop(match):
        return "stop_price"
    if not match.at and (match.basis or in_points):
        return "distance"
    raise Unreadable("the stop could be a price or a distance")


def _term_value(story: Story, term: str, match: Match) -> Expression:
    value: Value = match.value
    story.wording[term] = match
    if term in _NOUNS:
        if not isinstance(value, Figure) or value.percent or value.per or value.noun not in _NOUNS[term]:
            raise Unreadable(f"the {term} cannot be given in that way")
        if term == "multiplier":
            if value.noun == "cent":
                raise Unreadable("the multiplier cannot be given in cents")
            return story.given(value.number)
    amount = evaluate(story, value, of_term=True)
    if term == "risk" and is_percentage(value):
        return product(amount, story.holding(story.account_holder(), MONEY).now)
    return amount


def _risks(story: Story, match: Match) -> None:
    story.cast.subject(match.subject)
    state_once(story, story.term("risk"), _term_value(story, "risk", match))


def _contract_covers(story: Story, match: Match) -> None:
    state_once(story, story.term("multiplier"), story.given(match.n))


_COVERS = "cover | covers | covered | control | controls | controlled | represent | represents | represented"

CLAUSES = (
    state(f"each contract [ADVERBS] ({_COVERS}) N (share | shares)", _contract_covers),
    state("[SUBJECT] [ADVERBS] (risk | risks | risked) VALUE [per trade | on each trade | on the trade]", _risks),
    state(
        "TOPIC (IS [at=(at)] | [ADVERBS] (trade | trades | traded) at=(at)) VALUE"
        " [per basis=(share | contract | trade | order | point)] [side=(each way | per side | round trip)]",
        _name_is,
    ),
)
