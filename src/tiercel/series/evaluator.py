"""Keeps the formulas in use up to date over one pass of a tape, for all the sessions that play it together."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from pkgutil import resolve_name
from typing import NamedTuple, TypeVar, assert_never

from tiercel.domain.actions import CorporateAction
from tiercel.domain.rows import Floats, Hours, Ints
from tiercel.series.custom import Series
from tiercel.series.days import RecalledDay, SeriesDay, Today, WholeDay
from tiercel.series.formula import Applied, Formula, Named, Rank, Ranked, Ranking, Universe, spec_of, whole
from tiercel.series.history import Grain, History, sessions_between
from tiercel.series.nodes.arithmetic import Arithmetic, Constant, Difference, Percentile, Place, Standings
from tiercel.series.nodes.custom import Registered
from tiercel.series.nodes.indicator import OverCandlesNode
from tiercel.series.nodes.node import Context, Node
from tiercel.series.sensitivity import dividend_slope, reach, sees_earlier_days, split_power


class UnreadHistory(NamedTuple):
    """One that is read only if a series needs it. `read` returns a copy of its own."""

    read: Callable[[], History]
    last_hours: Callable[[], Hours | None]


Earlier = History | UnreadHistory | None
"""The days before a run's first."""

_Day = TypeVar("_Day", bound=Today)


class Asked:
    """What one session has asked for so far."""

    def __init__(self) -> None:
        self.nodes: dict[Formula, Node] = {}
        self.standings: dict[Universe, Standings] = {}


class _Shared(Node):
    """A series that many formulas read. Its node is replaced when the past is restated, or each day if it has none."""

    def __init__(self, formula: Named | Ranked, node: Node) -> None:
        self.formula, self.whole = formula, node.whole
        self.replace(node)

    def replace(self, node: Node) -> None:
        self.node = node
        self.at = node.at  # type: ignore[method-assign]  # spares a call for each value

    def at(self, day: SeriesDay, now: int) -> float:
        return self.node.at(day, now)

    def column(self, day: SeriesDay, times: Ints) -> Floats:
        assert isinstance(day, Today)
        if self not in day.computed:
            day.computed[self] = self.node.column(day, times)
        return day.computed[self]


class Evaluator:
    today: Today

    def __init__(self, registered: Mapping[str, Series] | None = None, earlier: Earlier = None) -> None:
        self.registered = {name.lower(): one for name, one in (registered or {}).items()}
        self.history = earlier.copy() if isinstance(earlier, History) else History()
        self._unread = None if isinstance(earlier, History) else earlier
        self._same_tape = bool(self._unread) or self.history.same_tape
        self._days = 0
        self._shared: dict[Hashable, _Shared] = {}
        self._lasting: list[_Shared] = []
        self._passing: list[_Shared] = []
        self._readers: dict[str, list[_Shared]] = {}
        """The lasting series that read each symbol."""
        self._combined: dict[Hashable, Node] = {}
        self._standings: dict[Hashable, Standings] = {}

    def begin_day(self, make: Callable[[History], _Day]) -> _Day:
        """Finish with the day before, which can no longer be read, and go on to the one that `make` makes."""
        if self._days:
            self._read_history()
            self._finish(self.today)
        self.today = today = make(self.history)
        self._days += 1
        for shared in self._passing:
            shared.replace(self._start(shared.formula, carried=False))
        if today.actions:
            self._restate_all(today.actions)
        return today

    def _read_history(self) -> None:
        if self._unread:
            self.history, self._unread = self._unread.read(), None
            self.today.follow(self.history)

    def node(self, formula: Formula, carried: bool, asked: Asked) -> Node:
        """The one to read. Sessions that ask on the same day get the same."""
        node = self._asked(formula, carried, asked)
        return self._combined.setdefault(node, _as_read(node))

    def before_open(self, formula: Formula, carried: bool) -> float:
        """Its value before today's first event, from the history alone."""
        return whole(_as_read(self._start(formula, carried)).at(_Unopened(self.today), self.today.hours.open - 1))

    def spans(self, formula: Formula, carried: bool) -> CorporateAction | None:
        """An undeclared split that shows in the formula's value today."""
        if not self.history.suspects:
            return None
        always = reach(formula, carried=False)
        for symbol, sessions in reach(formula, carried).items():
            if suspect := self.history.suspects.get(symbol):
                ago = self.today.number - suspect[0]
                if ago < always[symbol] or ago < min(
                    sessions, self.today.number if self._same_tape else self._days - 1
                ):
                    return suspect[1]
        return None

    def _asked(self, formula: Formula, carried: bool, asked: Asked) -> Node:
        if formula not in asked.nodes:
            asked.nodes[formula] = self._node(formula, carried, asked)
        return asked.nodes[formula]

    def _node(self, formula: Formula, carried: bool, asked: Asked) -> Node:
        match formula:
            case Named() | Ranked():
                lasting = carried or sees_earlier_days(formula)
                # The history is coarser than the tape, so a series of shorter windows depends on when it started.
                key = formula, lasting, self._days if lasting and not sees_earlier_days(formula) else None
                if key not in self._shared:
                    shared = self._shared[key] = _Shared(formula, self._start(formula, carried))
                    (self._lasting if lasting else self._passing).append(shared)
                    for symbol in reach(formula) if lasting else ():
                        self._readers.setdefault(symbol, []).append(shared)
                return self._shared[key]
            case Applied(op, operands):
                children = tuple(self._asked(operand, carried, asked) for operand in operands)
                return self._combined.setdefault((op, children), Arithmetic(op, children))
            case Rank(symbol, universe):
                if universe not in asked.standings:
                    children = tuple(self._asked(one, carried, asked) for one in universe.formulas)
                    asked.standings[universe] = self._standings.setdefault(children, Standings(children))
                return Place(asked.standings[universe], universe.symbols.index(symbol))
            case float() | int():
                return self._combined.setdefault(formula, Constant(formula))
            case _:
                assert_never(formula)

    def _start(self, formula: Formula, carried: bool) -> Node:
        """A new node that has seen as much of the earlier days as it should."""
        if isinstance(formula, Applied):
            return Arithmetic(formula.op, [self._start(operand, carried) for operand in formula.operands])
        context = Context(self._build, lasting=False)
        return self._warmed(formula, context) if carried else self._build(formula, context)

    def _warmed(self, formula: Formula, context: Context) -> Node:
        looks_back = any(reach(formula, carried=self._same_tape).values())
        if self._unread and isinstance(formula, Named) and formula.name == "prior_close":
            # Every screen shows it, and the day itself gives it, if the tape has the session before.
            last = self._unread.last_hours()
            self.history.days[0].follows = not last or sessions_between(last, self.today.hours) == 1
        elif looks_back:
            self._read_history()
        # Another source's days may be too coarse for a short window, which then starts with the run.
        history, today = self.history, self.today.number
        first, earliest = today, 0 if looks_back else today - self._days + 1
        node = self._build(formula, context._replace(lasting=True, since=history.days[earliest].hours.date))
        for symbol, sessions in reach(formula).items():
            number, left = today, sessions + 1  # one more, whose prices stand into the first that counts
            while number > earliest and left:
                number -= 1
                left -= history.has(number, symbol)
            first = min(first, number)
        for number in range(first, today):
            node.finish(RecalledDay(history, number))
        return node

    def _build(self, formula: Formula, context: Context) -> Node:
        match formula:
            case Named():
                if not context.lasting and sees_earlier_days(formula):
                    return self._warmed(formula, context)
                if not (spec := spec_of(formula)):
                    return Registered(formula, context, self.registered[formula.name])
                kind = OverCandlesNode if spec.candles else resolve_name(f"tiercel.series.nodes.{spec.node}")
                return kind(formula, context)
            case Applied(op, operands):
                return Arithmetic(op, [self._build(operand, context) for operand in operands])
            case Ranked(inner, rank):
                child = self._build(inner, context._replace(grain=Grain.MINUTES))
                return Percentile(child, Ranking(rank), next(iter(reach(inner)), ""))
            case Rank(symbol, universe):
                standings = Standings([self._build(one, context) for one in universe.formulas])
                return Place(standings, universe.symbols.index(symbol))
            case float() | int():
                return Constant(formula)
            case _:
                assert_never(formula)

    def _finish(self, day: Today) -> None:
        if isinstance(day, WholeDay) and not day.section:
            for shared in self._lasting:
                shared.column(day, day.events)
        else:
            for shared in self._lasting:
                if shared.node.finished is not day:
                    shared.node.finish(day)
        self.history.end_day(day.summary())

    def _restate_all(self, actions: Sequence[CorporateAction]) -> None:
        for shared in dict.fromkeys(one for action in actions for one in self._readers.get(action.symbol, ())):
            self._restate(shared, [action for action in actions if shared in self._readers.get(action.symbol, ())])

    def _restate(self, shared: _Shared, actions: list[CorporateAction]) -> None:
        """Put a series' past in the terms of today's splits and dividends, so that it sees no jump."""
        formula, node = shared.formula, shared.node
        if all(action.split == 1 and node.lower(action.symbol, action.dividend) for action in actions):
            return
        if isinstance(formula, Ranked) and isinstance(node, Percentile):
            for action in actions:
                drop = (dividend_slope(formula, action.symbol) or 0.0) * action.dividend
                node.ranking.restate(float(action.split ** -split_power(formula, action.symbol)), drop)
            node.children = [self._start(formula.formula, carried=True)]
        else:
            shared.replace(self._start(formula, carried=True))


def _as_read(node: Node) -> Node:
    return Difference(*node.children) if isinstance(node, Arithmetic) and node.op == "-" and not node.whole else node


class _Unopened(SeriesDay):
    """Today, with no prints."""

    def __init__(self, today: Today) -> None:
        super().__init__(today.history, today.number, today.prior_close)

    def prints(self, symbol: str, grain: Grain) -> tuple[()]:
        return ()

    def stamps(self, symbol: str) -> tuple[()]:
        return ()
