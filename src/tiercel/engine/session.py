"""One run of the engine: a day, or under `carry` a sequence of days.

There is one semantics, `Scheduler.step`. The drivers here differ only in which events and actors they can prove
it need not see.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from tiercel.base.clock import MINUTE, NEVER
from tiercel.base.errors import BadInput
from tiercel.domain.actions import CorporateAction
from tiercel.domain.order import Order
from tiercel.domain.position import Position
from tiercel.domain.rows import Day, Row
from tiercel.engine import bus, days
from tiercel.engine.context import EngineContext
from tiercel.engine.drivers.scan import ScanDriver
from tiercel.engine.drivers.stream import StreamDriver
from tiercel.engine.drivers.tripwire import Actor, Tripwire
from tiercel.engine.execution import live_inputs
from tiercel.engine.market.columns import Columns
from tiercel.engine.market.feed import Feed
from tiercel.engine.market.listing import Listing
from tiercel.engine.market.replay import Replay
from tiercel.engine.market.view import Market
from tiercel.engine.preview import Preview, objections, preview
from tiercel.engine.scheduler import Scheduler
from tiercel.engine.settings import Settings
from tiercel.engine.snapshot import Snapshot, snapshot
from tiercel.kestrel import syntax
from tiercel.kestrel.print.printer import to_text
from tiercel.pricing.smile import PRICE_MODEL
from tiercel.series.custom import Series
from tiercel.series.evaluator import Earlier, Evaluator

BRIEFING = 5 * MINUTE
"""How long before the open the clock starts."""

_AT_THE_NEXT_EVENT = Tripwire()
_AT_THE_NEXT_EVENT.next_event = True


class Session:
    _feed: Feed
    _replay: Replay

    def __init__(
        self,
        settings: Settings,
        config_id: str = "",
        series: Mapping[str, Series] | None = None,
        stepping: bool = False,
        history: Earlier = None,
        recorded: bool = True,
    ) -> None:
        """With `stepping`, every actor sees every event: the slow reference for the tripwires.

        `history` is of the days before the first, for the series that look back. `history_of` makes one.
        One that is not `recorded` trades the same, and its bus lacks the texts and the rounds' excursions.
        """
        self._history = history
        self.settings, self._config_id, self._stepping = settings, config_id, stepping
        self._series = {name.lower(): one for name, one in (series or {}).items()}
        self._context = EngineContext(settings, self._series, recorded)
        self._scheduler = Scheduler(self._context)
        self.bus, self.views = self._context.bus, self._scheduler.views
        self.finished = False
        """Whether the day has no event left."""
        self.also_wakes: Callable[[], list[bus.Woke]] | None = None
        """Asked after each step for further wakes, which change nothing and are not on the record."""
        self._wires: ScanDriver | StreamDriver = StreamDriver()
        self._events: Iterator[list[Row]] = iter(())
        self._upcoming: list[Row] | None = None
        self._digest, self._day_is_open = "", False

    @property
    def now(self) -> int:
        return self._context.now

    @property
    def market(self) -> Market:
        return self._context.market

    @property
    def armed(self) -> syntax.Document:
        return syntax.Document(tuple(self._scheduler.statements.values()))

    @property
    def deadline(self) -> int:
        """On a live feed, when a timer next needs an event, even a heartbeat."""
        return self._wires.deadline if isinstance(self._wires, StreamDriver) else NEVER

    @property
    def orders(self) -> list[Order]:
        """Those that are working or being cancelled, for a broker to carry out."""
        return [order for plan in self._scheduler.plans for order in plan.orders.live]

    @property
    def positions(self) -> list[live_inputs.Held]:
        """For a broker to be compared with, and to rest stops for."""
        return [one for plan in self._scheduler.plans for one in live_inputs.held_by(plan)]

    @property
    def positions_by_plan(self) -> list[tuple[str, Position]]:
        """Each position, with its plan's name."""
        return [(plan.name, one) for plan in self._scheduler.plans for one in plan.holdings.held]

    def account(self) -> Snapshot:
        return snapshot(self._context, self._scheduler)

    def preview(self, document: syntax.Document) -> list[Preview]:
        """What each PLAN, AMEND and CLOSE would do at the present prices. Nothing is changed."""
        return preview(self._context, self._scheduler, document)

    def objections(self, document: syntax.Document) -> list[BadInput]:
        """Why a text that has been checked must still be rejected whole, given what is held."""
        return objections(self._context, self._scheduler, document)

    def open(self, day: Day | Columns) -> None:
        """Begin a day that is already whole. Any day before it is closed first.

        Sessions that are given the same `Columns` share the work on its series, and go through every day together.
        """
        if self._day_is_open:
            self.close(last=False)
        if self._stepping:
            assert isinstance(day, Day)
            self.open_live(Listing.of(day), day.actions, day.suspected_splits)
            self._events = (list(rows) for _, rows in groupby(day.rows, attrgetter("ts")))
            self._upcoming, self._digest = next(self._events, None), day.digest
            return
        if not isinstance(self._wires, ScanDriver):
            evaluator = day.evaluator if isinstance(day, Columns) else Evaluator(self._series, self._history)
            self._replay = Replay(evaluator, self.settings.carry)
            self._context.market, self._wires = self._replay, ScanDriver(self._replay)
        columns = day if isinstance(day, Columns) else Columns(day, self._replay.evaluator)
        assert columns.evaluator is self._replay.evaluator
        self._replay.begin_day(columns)
        self._wires.begin_day()
        self._digest = columns.day.digest
        self._begin_day(columns.day.actions, columns.day.suspected_splits)

    def open_live(
        self, listing: Listing, actions: Sequence[CorporateAction] = (), suspected: Sequence[CorporateAction] = ()
    ) -> None:
        """Begin a day whose events will be given to `feed`."""
        if not self.bus.events:
            self._context.market = self._feed = Feed(Evaluator(self._series, self._history), self.settings.carry)
        self._feed.begin_day(listing, actions, suspected)
        self._begin_day(actions, suspected)

    def arm(self, document: syntax.Document, author: str = "owner") -> None:
        """`document` has been linked and checked. It first acts at the next event."""
        if self._context.recorded:
            self._context.emit(bus.Authored(self.now, author, to_text(document)))
        self._scheduler.enrol(document, author)
        self._trip(self._scheduler.actors)

    def note(self, kind: str, text: str) -> None:
        self._context.emit(bus.Noted(self.now, kind, text))

    def report(self, report: bus.Reported) -> None:
        """Take a broker's word on an order. The plan answers at the next event."""
        live_inputs.report(self._context, self._scheduler.plans, report)
        self._trip(self._scheduler.actors)

    def command(self, command: bus.Commanded) -> None:
        live_inputs.command(self._context, self._scheduler.plans, command)
        self._trip(self._scheduler.actors)

    def adopt(self, adopted: bus.Adopted) -> None:
        live_inputs.adopt(self._context, self._scheduler.directory.named[adopted.plan], adopted)
        self._trip(self._scheduler.actors)

    def book(self, event: bus.Liquidated | bus.Assigned | bus.Funded) -> None:
        """Take what a broker has done to the account by itself."""
        live_inputs.book(self._context, self._scheduler.plans, event)
        self._trip(self._scheduler.actors)

    def feed(self, rows: list[Row]) -> list[bus.Woke]:
        """Take all the rows of one stamp, which is later than the last."""
        woken: list[bus.Woke] = []
        while self._scheduler.next_wake < rows[0].ts:
            woken += self._scheduler.wake_on_the_clock()
        self._feed.apply(rows)
        self._context.now = rows[0].ts
        assert isinstance(self._wires, StreamDriver)
        tripped = self._scheduler.actors if self._stepping else self._wires.tripped(rows)
        return woken + self._step(tripped) if tripped else woken

    def advance(self, until: int | None = None) -> list[bus.Woke]:
        """Replay up to and including `until`, or the close, and stop early at whatever wakes the author."""
        until = self.market.hours.close if until is None else min(until, self.market.hours.close)
        while True:
            due = self._scheduler.next_wake
            last = min(until, due)
            if woken := self._scan(self._wires, last) if isinstance(self._wires, ScanDriver) else self._read(last):
                return woken
            if due > until:
                self._context.now = max(self.now, until)
                return []
            if woken := self._scheduler.wake_on_the_clock():
                return woken

    def advance_to(self, until: int) -> None:
        """The same, past any wakes."""
        while self.advance(until):
            pass

    def close(self, last: bool = True, tape: str | None = None) -> None:
        """Run out the day and settle. Positions are kept unless it is the `last`. A live run names its `tape`."""
        if not self.finished or self._scheduler.next_wake != NEVER:
            self.advance_to(NEVER)
        self._context.now = max(self.now, self.market.hours.close)
        days.end(self._context, self._scheduler, last, tape or self._digest)
        self._day_is_open = False

    def idle_wires(self) -> Collection[Tripwire] | None:
        """After a close: wires that must trip before anything can happen, or None if it must see the next day."""
        assert isinstance(self._wires, ScanDriver)
        wires = self._wires.laid.values()
        if any(wire.next_event for wire in wires) or not days.can_be_skipped(self._context, self._scheduler):
            return None
        return wires

    def skip_to(self, day: Columns, sessions: int) -> None:
        """Stand as after the close of that day, so many sessions later, when none of `idle_wires` has tripped."""
        self._replay.skip_to(day, sessions)
        self._context.now = day.day.hours.close

    def release(self) -> None:
        """Let go of the last day's columns now, and not when the collector finds the session. Only its bus is left."""
        vars(self._replay).clear()
        vars(self._wires).clear()

    def _begin_day(self, actions: Sequence[CorporateAction], suspected: Sequence[CorporateAction]) -> None:
        context = self._context
        hours = context.market.hours
        context.now, self.finished, self._day_is_open = max(context.now, hours.open - BRIEFING), False, True
        if not self.bus.events:
            context.emit(bus.Began(context.now, bus.FORMAT, self._config_id, self.settings, PRICE_MODEL))
        context.emit(bus.Opened(context.now, hours.date, hours.open, hours.close, hours.zone))
        due = days.begin(context, self._scheduler, actions, suspected)
        self._trip(self._scheduler.actors if actions else due)

    def _scan(self, scanner: ScanDriver, until: int) -> list[bus.Woke]:
        market, context = self._replay, self._context
        woken: list[bus.Woke] = []
        last = bisect_right(market.stamps, until) - 1
        while not woken and (tripped := scanner.jump(last)):
            context.now = market.now
            woken = self._step(tripped)
        if not woken and last > market.event:
            market.move(last)
        self.finished = market.event + 1 == len(market.stamps)
        return woken

    def _read(self, until: int) -> list[bus.Woke]:
        woken: list[bus.Woke] = []
        while not woken and self._upcoming and self._upcoming[0].ts <= until:
            woken = self.feed(self._upcoming)
            self._upcoming = next(self._events, None)
        self.finished = self._upcoming is None
        return woken

    def _step(self, tripped: Iterable[Actor]) -> list[bus.Woke]:
        scheduler = self._scheduler
        for actor in scheduler.step(tripped):
            if not self._stepping:
                wire = Tripwire()
                actor.watch(wire)
                self._wires.lay(actor, wire)
        woken, scheduler.woken = scheduler.woken, []
        return woken + self.also_wakes() if self.also_wakes else woken

    def _trip(self, actors: Iterable[Actor]) -> None:
        for actor in actors:
            self._wires.lay(actor, _AT_THE_NEXT_EVENT)
