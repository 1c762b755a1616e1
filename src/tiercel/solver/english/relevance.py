"""Which equations the answer rests on, and which numbers provably cannot matter. No arithmetic is done here."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from tiercel.solver.english.problem import Equation, Expression, Given, Operation, Problem, Unknown, leaves
from tiercel.solver.english.vocabulary import WORDS

Symbol = Given | Unknown

_CONTAINERS, _GENERAL = (frozenset(WORDS[name].split()) for name in ("containers", "general"))


def symbols(*expressions: Expression) -> set[Symbol]:
    """The leaves that have no value."""
    found = (leaf for expression in expressions for leaf in leaves(expression))
    return {leaf for leaf in found if isinstance(leaf, Unknown) or leaf.value is None}


def goals(problem: Problem) -> list[Expression]:
    sides = (side for condition in problem.conditions for side in (condition.left, condition.right))
    return [problem.question.answer, *sides]


def needed_equations(problem: Problem) -> list[Equation]:
    wanted = symbols(*goals(problem))
    kept = [(equation, symbols(equation.left, equation.right)) for equation in problem.equations]
    while True:
        # An equation with a symbol of its own is spent on that symbol, and says nothing of the others.
        uses = Counter(symbol for _, own in kept for symbol in own)
        binding = [pair for pair in kept if all(uses[symbol] > 1 or symbol in wanted for symbol in pair[1])]
        if len(binding) == len(kept):
            break
        kept = binding
    while reached := {symbol for _, own in kept if own & wanted for symbol in own} - wanted:
        wanted |= reached
    return [equation for equation, own in kept if own & wanted]


def excuse(given: Given, problem: Problem, used: set[Given]) -> str:
    """Why an unused number cannot change the answer, or nothing if it might."""
    question = problem.question
    if any(given in pair and not used.isdisjoint(pair) for pair in _lump_sums(problem)):
        return "the price is of the whole lot"
    asked_about = not set(given.owners).isdisjoint(question.owners)
    if given.role == "state":
        if given.value is None:
            return "it gives no amount"
        if _may_hold_more(given, problem, used):
            return ""
        if not (asked_about and question.holding):
            return "the question is not about this"
        another = given.thing.split()[-1:] != question.thing.split()[-1:]
        return "the question counts another thing" if another and question.counted and not question.total else ""
    if given.role != "event" or asked_about:
        return ""
    stated = {(each.owners, each.thing) for each in problem.givens if each.role == "state"}
    if question.owners and all(((owner,), given.thing) in stated for owner in given.owners):
        return "it changes only what others have"
    named = all(owner[0].isupper() for owner in (*given.owners, *question.owners))
    apart = all(each.thing != given.thing and set(each.owners).isdisjoint(given.owners) for each in used)
    if question.owners and named and apart and given.thing != question.thing:
        return "it concerns other people and another thing"
    return ""


def _may_hold_more(given: Given, problem: Problem, used: set[Given]) -> bool:
    """Whether "4 boxes" or "3 pears" could add to the eggs, the fruit or the cost that the question asks for."""
    question = problem.question
    if any(given.thing in each.owners for each in used):
        return True
    if given.thing in ("money", "age"):
        return False
    if not question.owners:
        # A cost, a risk or a need may be over all of them, where the text gives it for one.
        return True
    if not question.holding or given.thing == question.thing:
        return False
    within_reach = question.total or not set(given.owners).isdisjoint(question.owners)
    return within_reach and (given.thing.rpartition(" ")[2] in _CONTAINERS or question.thing in _GENERAL)


def _lump_sums(problem: Problem) -> Iterator[tuple[Given, Given]]:
    """The two numbers of each "3 pens for $6": an event's count, and money that then changes hands as it stands."""
    for count, price in pairwise(sorted(problem.givens, key=lambda given: given.span)):
        if count.role == "event" and count.thing != "money" and not price.role and price.unit in ("dollar", "cent"):
            for equation in problem.equations:
                change = equation.right
                paid = isinstance(change, Operation) and change.kind in ("add", "subtract") and price in change.operands
                if paid and equation.span[0] <= count.span[0]:
                    yield count, price
