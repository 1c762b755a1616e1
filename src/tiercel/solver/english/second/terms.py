"""Clauses that state a name or a trading term."""

from tiercel.solver.english.problem import Expression, Unreadable
from tiercel.solver.english.second.names import evaluate, own_slot, state_once, stated_prices, version_of
from tiercel.solver.english.second.patterns import Match, Parser, Readings, Rule, form
from tiercel.solver.english.second.story import Story, product
from tiercel.solver.english.second.syntax import (
    MONEY,
    Calculation,
    Figure,
    Name,
    Value,
    event,
    is_money,
    is_percentage,
    state,
)

_STRIKES = ("strike", "call_strike", "put_strike")
_PRICES = ("entry", "exit", "target", "quote", "stop", "stop_price", "distance", *_STRIKES)
# What `per` may name after a term's value.
_PER = {
    **dict.fromkeys(_PRICES, ("share", "contract")),
    "multiplier": ("contract", "point", "tick"),
    "commission": ("trade", "order", "share", "contract"),
}
# The terms that take only a plain number, and the nouns that may follow it.
_NOUNS = {
    "position": ("", "share", "contract"),
    "multiplier": ("", "share", "dollar", "cent"),
    "commission": ("dollar", "cent"),
}


def is_bare_stop(match: Match) -> bool:
    """Money alone, which is taken for a price only if it could not well be a distance."""
    return is_money(match.value) and match.topic.term == "stop" and not match.at and not match.basis


def _name_is(story: Story, match: Match) -> None:
    name: Name = match.topic
    if name.key == "price":
        name = name._replace(term="quote")
    story.cast.current = name
    _check_wording(name, match)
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
    slot.wording, slot.per = match, "" if name.term else match.basis or ""


def _check_wording(name: Name, match: Match) -> None:
    is_rate = not (name.term or name.priced) and is_money(match.value)
    fits = match.basis is None or is_rate or match.basis in _PER.get(name.term, ())
    if not fits or (match.side and name.term != "commission"):
        raise Unreadable(f"the {name.key} cannot be given per {match.basis or 'side'}")
    if match.at and not name.term:
        raise Unreadable(f"only a trading term can be 'at' a value, and not the {name.key}")


def _has_term(story: Story, match: Match) -> None:
    owner = story.cast.subject(match.subject)
    _name_is(story, match)
    story.cast.current = owner


def _kind_of_stop(match: Match) -> str:
    in_points = isinstance(match.value, Figure) and match.value.noun in ("point", "tick")
    if (match.at and not in_points) or match.says("above", "below") or is_bare_stop(match):
        return "stop_price"
    if not match.at and (match.basis or in_points):
        return "distance"
    raise Unreadable("the stop could be a price or a distance")


def _is_proportional(match: Match) -> bool:
    value: Value = match.value
    is_part = (
        value.is_part
        if isinstance(value, Calculation)
        else isinstance(value, Figure) and value.percent and not value.per
    )
    return is_part and not (match.basis or match.side)


def _term_value(story: Story, term: str, match: Match) -> Expression:
    value: Value = match.value
    story.wording[term] = match
    if term in _NOUNS and not (term == "commission" and _is_proportional(match)):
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


def _pays_commission(story: Story, match: Match) -> None:
    story.cast.subject(match.subject)
    slot = story.term("commission")
    state_once(story, slot, _term_value(story, "commission", match))
    slot.wording = match


def _multiplier(story: Story, match: Match) -> None:
    state_once(story, story.term("multiplier"), _term_value(story, "multiplier", match))


def check_ticks(story: Story) -> None:
    """A tick has no known size, so it can only meet another tick."""
    in_ticks = {term for term, wording in story.wording.items() if wording.says("tick", "ticks")}
    if not in_ticks:
        return
    priced = stated_prices(story) or any(term in story.wording for term in _PRICES if term != "distance")
    mixed = priced or story.purchases or story.sales or story.whole.says("point", "points")
    if mixed or in_ticks != {"distance", "multiplier"}:
        raise Unreadable("ticks need a stop in ticks and the value of a tick, and no other price")


def _if_contracts(parser: Parser, at: int) -> Readings:
    return [(True, at)] if parser.whole.says("contract", "contracts") else []


_COVERS = "cover | covers | covered | control | controls | controlled | represent | represents | represented"

_SIDE = "side=(each way | per side | round trip)"
_BASIS = f"[{_SIDE} | per basis=(share | contract | trade | order) {_SIDE} | per basis=COUNTABLE]"

RULES: dict[str, Rule] = {
    # No words: it matches only in a text that speaks of contracts.
    "CONTRACTS": _if_contracts,
    "CASH": form("MONEY", lambda match: Figure(match.money.number, match.money.thing.unit)),
    "SHARES": form("N (share | shares)", lambda match: Figure(match.n, "share")),
}

# These go before the clauses of having and pricing, which cover some of the same words.
EARLY_CLAUSES = (
    state(f"(each | one | a) contract [ADVERBS] ({_COVERS}) value=SHARES", _multiplier),
    state("CONTRACTS (each | one | a) (point | tick) IS worth value=CASH", _multiplier),
    state(f"[SUBJECT] [ADVERBS] (has | have | had) (a | an) topic=TERM of VALUE {_BASIS}", _has_term),
    event("[SUBJECT] [ADVERBS] (pay | pays | paid) value=CASH in (commission | commissions | fees)", _pays_commission),
)

CLAUSES = (
    state("[SUBJECT] [ADVERBS] (risk | risks | risked) VALUE [per trade | on each trade | on the trade]", _risks),
    state(f"TOPIC (IS [at=(at)] | [ADVERBS] (trade | trades | traded) at=(at)) VALUE {_BASIS}", _name_is),
)
