"""A plan at work: armed, fired, flat, and perhaps armed again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from enum import Enum
from operator import attrgetter

from tiercel.base.clock import NEVER
from tiercel.base.fixed import SCALE, to_fixed
from tiercel.domain.account import Holdings
from tiercel.domain.instrument import Instrument
from tiercel.domain.order import Order
from tiercel.engine import bus
from tiercel.engine.context import EngineContext
from tiercel.engine.drivers.tripwire import Actor, Tripwire
from tiercel.engine.execution.orders import Orders
from tiercel.engine.plans.clock import moment
from tiercel.engine.plans.drafts import Draft
from tiercel.engine.plans.log import PlanLog
from tiercel.engine.plans.program import Program
from tiercel.engine.plans.round import Round
from tiercel.engine.plans.scope import Scope
from tiercel.engine.rejection import Rejection
from tiercel.engine.risk.budgets import Budget, Tally
from tiercel.engine.risk.exposure import Exposure
from tiercel.engine.risk.limits import Limits
from tiercel.kestrel import syntax
from tiercel.kestrel.tree import find


class Stage(Enum):
    DORMANT = "waiting for another plan to arm it"
    ARMED = "armed"
    FIRED = "fired"
    PAUSED = "waiting to repeat"
    DONE = "done"


# Looking a member up on its enum is slow enough to show in a profile.
DORMANT, ARMED, FIRED, PAUSED, DONE = Stage
_AUCTION = attrgetter("auction")


class LivePlan(Actor):
    """`family` is the name that it was written with, which the copies of `USING each` share.

    `losses` are those of its name, and `collateral` is the account's. `lookup` gives the plans that a name means to it.
    """

    def __init__(
        self,
        context: EngineContext,
        losses: Tally,
        collateral: Tally,
        source: syntax.Plan,
        using: syntax.Using | None,
        lookup: Callable[[str, "LivePlan"], list["LivePlan"]],
        family: str,
        peers: Sequence[str] = (),
    ) -> None:
        self._context, self.name, self.family, self._using, self._find = context, source.name, family, using, lookup
        self.rank = (1, -source.priority, next(context.serials))
        self.log, self.holdings = PlanLog(context, self.name), Holdings(context.account)
        self.exposure = Exposure(context, self.holdings)
        self.limits = Limits(context, self.exposure, Budget("", None, source.per, losses), collateral)
        self.orders = Orders(context, self.log, self.exposure)
        self.peers, self._earlier_memories = peers, 0
        self._use(Program(source, Scope(context, using, self.holdings, peers)))
        self.renew_budget()
        self.stage, self.rounds = DORMANT, 0
        self.round: Round | None = None
        self.disarmed: str | None = None
        """Why it may open nothing more, ever."""
        self.lapsed: str | None = None
        """Why it may open nothing more today."""
        self.ttl: int | None = None
        self.asked = self.known = self.gated = False
        """Whether WHEN was ever asked, ever known, and ever true outside its regime."""
        self.overshoot = 0
        self.takes_delivery = False
        """Whether another plan's ASSIGN names it."""
        self.awaits_open = False
        """Whether it holds options that settle on today's first price."""
        self.ended_at = 0
        self._repeat_at, self._fired_on = NEVER, date.min
        self.has_traded = self._refused = self._was_armed = self._told_busy = False
        self._options_due: str | None = None
        """Why it is to write options on the shares that it holds."""

    def _use(self, program: Program) -> None:
        self.program, self.source, self.scope = program, program.source, program.scope
        self.listens = program.scope.listens or program.assign is not None

    @property
    def may_open(self) -> bool:
        return not (self.disarmed or self.lapsed or self._context.frozen)

    @property
    def has_more_to_open(self) -> bool:
        return not self.round or self.round.may_add or self._may_repeat() or self._options_due is not None

    @property
    def named_symbols(self) -> set[str | None]:
        return {*self.program.symbols, *(one.symbol for one in find(self.source, syntax.Series))}

    @property
    def finished(self) -> bool:
        """Whether nothing more can happen to it."""
        revivable = self.takes_delivery or (self.program.assign and not self.disarmed)
        return (self.stage is DONE or self.disarmed is not None) and not (
            self.round or self.holdings.leftovers or revivable
        )

    @property
    def needs_each_day(self) -> bool:
        """Whether a new day can change it, though none of its wires trips."""
        if self.scope.by_day or self.program.has_options or self.lapsed is not None:
            return True
        if (self.ttl != NEVER and self._ttl_is_daily) or (self.orders.live and any(map(_AUCTION, self.orders.live))):
            return True
        return (self._refused or self.program.repeats_daily) and self._tries_again_each_day

    @property
    def _ttl_is_daily(self) -> bool:
        return self.ttl != NEVER and (ttl := self.source.ttl) is not None and not ttl.relative

    @property
    def _tries_again_each_day(self) -> bool:
        if self.program.repeats_daily and not self.round:
            return True
        return self._refused and any(budget.period == "day" for budget in (self.limits.own, *self.limits.above))

    # What others do to it.

    def arm(self, reason: str, again: bool = False) -> None:
        """With `again`, even if it has had all its rounds."""
        if (self.stage is DORMANT or (again and self.stage is DONE)) and not self.disarmed:
            self.stage, self._was_armed = ARMED, True
            self._context.emit(bus.Armed(self._context.now, self.name, reason))
            # Armed before the first event, a relative ttl counts from that event.
            if self._context.market.now >= self._context.market.hours.open:
                self._set_ttl()

    def disarm(self, reason: str, for_good: bool = True, ttl: int | None = None) -> None:
        """End the right to open. Exits go on working."""
        if self.stage is DONE or self.disarmed or (self.lapsed and not for_good):
            return
        self._context.emit(bus.Disarmed(self._context.now, self.name, reason, for_good and ttl is not None))
        self.disarmed, self.lapsed = (reason, None) if for_good else (None, reason)
        if self.round:
            self.round.entries.cancel(reason, ttl)
            self.round.exits.dirty = True

    def renew_budget(self) -> None:
        source, context = self.source, self._context
        share = to_fixed(source.budget)
        amount = max(0, context.equity()) * share // (100 * SCALE) if source.percent else context.money(source.budget)
        self.limits.own.amount = amount

    def begin_day(self) -> bool:
        """Whether it must see the day's first event."""
        round_, due = self.round, self.needs_each_day
        if due:
            self.lapsed, self.ttl = None, None if self._ttl_is_daily else self.ttl
            self._refused = self._refused and not self._tries_again_each_day
        if round_ or self.holdings.has_moved:
            self.holdings.begin_day(self._context.market.book)
            self.exposure.changed()
        if round_:
            round_.excursions.start(round_.gross_cash, including_now=False)
        return due

    def recompile(self, source: syntax.Plan, peers: Sequence[str] | None = None) -> None:
        """Carry on under the same clauses with other numbers or other peers. Its triggers remember what they did."""
        old, self.peers = self.scope, self.peers if peers is None else peers
        program = Program(source, Scope(self._context, self._using, self.holdings, self.peers))
        own = old.memories[self._earlier_memories :]
        if list(map(type, program.scope.memories)) == list(map(type, own)):
            for memory, earlier in zip(program.scope.memories, own, strict=True):
                memory.resume(earlier)
        self._use(program)
        if self.round:
            # Its working orders still ask the old ones, until the round ends.
            self.scope.memories[:0], self._earlier_memories = old.memories, len(old.memories)
            self.round.use(program)

    def amend(self, program: Program) -> None:
        self._use(program)
        if self.round:
            self.round.use(program)

    def fill(
        self, order: Order, qty: int, prices: Sequence[int], ts: int, takes: bool = False, ambiguous: bool = False
    ) -> None:
        round_ = self.round
        assert round_, "a round lasts as long as any of its orders"
        round_.excursions.stop(including_now=order.auction == "close")
        self.orders.fill(order, qty, prices, ts, takes, ambiguous)
        round_.filled(order, qty, prices[0], ts)
        round_.excursions.from_open = ts < self._context.now
        if order.opens and not self.has_traded:
            self.has_traded = True
            self._arm_others(again=False)

    def missed_auction(self, order: Order) -> None:
        """What its auction did not fill is cancelled."""
        if self.round and order.alive:
            self.orders.cancel(order, f"the {order.auction} did not fill it")
            self.orders.confirm_cancels(lambda one: one is order)
            if not order.opens:
                self.round.exits.missed_auction()

    def take(self, instrument: Instrument, qty: int, price: int, reason: str) -> None:
        """Begin a round with a position that no order of its own opened."""
        context = self._context
        if not self.round:
            self.renew_budget()
            self._begin(self.new_round(), reason)
        assert self.round
        self.round.take(instrument, qty, price)
        self.has_traded = True
        context.dirty.add(self)

    def take_delivery(self, instrument: Instrument, qty: int, price: int, reason: str) -> None:
        """The shares count as its filled share ticket, so its options go out next."""
        if not self.round:
            self.ttl = None
        self.take(instrument, qty, price, reason)
        self._context.emit(bus.Delivered(self._context.now, self.name, instrument.symbol, qty, price, reason))
        self._options_due = "it holds the shares" if any(ticket.right for ticket in self.program.tickets) else None
        self._arm_others(again=True)

    def options_expired(self) -> None:
        """Under REPEAT, shares whose options have expired have them written again."""
        shares = self.holdings.positions.get(self.program.outright or "")
        if shares and shares.qty and self._may_repeat() and any(ticket.right for ticket in self.program.tickets):
            self._options_due, self.rounds = "REPEAT", self.rounds + 1

    def entry_was_ended(self) -> None:
        """A broker ended an entry unasked. As after a refusal, REPEAT waits for WHEN to come true afresh."""
        self._refused = True

    def settle(self) -> None:
        """Put its orders right, and end its round if that is over. For changes that come between events."""
        if round_ := self.round:
            round_.entries.prune()
            round_.exits.work()
            round_.remark_on_legs()
            if round_.is_over and not self.orders.live:
                self._end_round(round_)

    def count_overshoot(self, result: int) -> None:
        holdings, budget = self.holdings, self.limits.own
        start = holdings.banked if budget.period == "trade" else holdings.opening if budget.period == "day" else 0
        if (over := start - result - (budget.amount or 0)) > self.overshoot:
            self.overshoot = over

    def new_round(self) -> Round:
        """For a position that it is given. Levels that are not known yet are read as soon as they are."""
        round_ = Round(self._context, self.log, self.program, self.orders, self.limits)
        with suppress(Rejection):
            round_.read_levels()
        return round_

    def draft(self) -> tuple[Round, list[Draft]]:
        """What it would open now, not yet sized. Raises `Rejection` while a price or a level is unknown."""
        round_ = Round(self._context, self.log, self.program, self.orders, self.limits)
        drafts = round_.drafter.price(self.program.tickets, self.scope, self.program.net)
        round_.read_levels()
        return round_, drafts

    # Its turns in a step.

    def expire(self) -> None:
        if self.ttl is None and self.stage is not DORMANT:
            self._set_ttl()
        if self.ttl is not None and self._context.now >= self.ttl and not (self.disarmed or self.lapsed):
            self._lapse()

    def evaluate_exits(self) -> None:
        if self.program.invalidations and self.stage not in (DORMANT, DONE) and not self.disarmed:
            for rule in self.program.invalidations:
                if rule.signal.value():
                    self.disarm(rule.text)
        if self.round:
            self.round.evaluate_exits()

    def evaluate_entries(self) -> None:
        if round_ := self.round:
            round_.evaluate_entries(self.may_open)
            if self.program.rebalances or self._options_due:
                self._adjust(round_)
            if not self.orders.live and round_.is_over:
                self._end_round(round_)
        if (
            self.stage is PAUSED
            and self._context.now >= self._repeat_at
            and self.may_open
            and not self._done_for_today()
        ):
            self.stage = ARMED
            self._context.emit(bus.Armed(self._context.now, self.name, "REPEAT"))
        if self.stage is ARMED and self.may_open:
            self._try_to_fire()

    def remember(self) -> None:
        for memory in self.scope.memories:
            memory.value()
        if (round_ := self.round) and round_.excursions.idle:
            round_.excursions.start(round_.gross_cash, round_.excursions.from_open)

    def watch(self, wire: Tripwire) -> None:
        program, stage = self.program, self.stage
        wire.next_event |= self.awaits_open
        if round_ := self.round:
            self.orders.watch(wire)
            if wire.next_event:
                return
            round_.watch(wire, self.may_open)
            wire.next_event |= self._options_due is not None and self.may_open
        elif stage is DONE or self.disarmed:
            if not (self.takes_delivery or program.assign):
                return
        elif stage is PAUSED and self.may_open and not self._done_for_today():
            wire.at(self._repeat_at)
        elif stage is ARMED and self.may_open:
            if program.when:
                program.when.signal.watch(wire)
            for signal in program.cancel_ifs:
                signal.watch(wire)
            if not (self._refused or self._outside_regime() or self._told_busy_still() or self._held_back()):
                wire.next_event |= not program.when or bool(program.when.signal.value())
        for memory in self.scope.memories:
            memory.keep(wire)
        if stage not in (DORMANT, DONE) and not self.disarmed:
            for rule in program.invalidations:
                rule.signal.expect(wire)
            if not self.lapsed:
                wire.at(self.ttl or 0)

    def _adjust(self, round_: Round) -> None:
        if self.holdings.flat or round_.exits.closing_out:
            self._options_due = None
            return
        for rule in self.program.rebalances:
            if rule.signal.value():
                if self.source.percent:
                    earlier = self.limits.own.amount or 0
                    self.renew_budget()
                    self.limits.own.amount = max(earlier, self.limits.own.amount or 0)
                round_.rebalance(rule, self.may_open)
        when = self.program.when if self._options_due == "REPEAT" else None
        due = self._options_due if self.may_open and (when is None or when.signal.value()) else None
        if due and round_.add([one for one in self.program.tickets if one.right], "entry", due):
            self._options_due = None

    def _arm_others(self, again: bool) -> None:
        for name in self.program.arms:
            for other in self._find(name, self):
                other.arm(f"{self.name} filled", again)
                self._context.dirty.add(other)

    def _set_ttl(self) -> None:
        ttl, context = self.source.ttl, self._context
        if ttl is None:
            self.ttl = NEVER
        elif ttl.relative:
            self.ttl = context.now + ttl.time
        else:
            # A daily bar is known only at the close, which would be past every clock time.
            self.ttl = NEVER if context.market.listing.daily else moment(self.scope.hours, ttl.time)
        if context.now >= self.ttl:
            self._lapse()

    def _lapse(self) -> None:
        self.disarm("its ttl passed", for_good=bool(self.source.ttl and self.source.ttl.relative), ttl=self.ttl)

    def _outside_regime(self) -> bool:
        tags = self._context.tags
        return any(tags.get(axis) != tag for axis, tag in self.source.regime) if self.source.regime else False

    def _held_back(self) -> bool:
        """A plan that repeats waits while its entry would be cancelled at once."""
        signals = self.program.cancel_ifs
        return bool(signals and self.rounds and any(signal.value() for signal in signals))

    def _done_for_today(self) -> bool:
        return self.program.repeats_daily and self._fired_on == self._context.market.hours.date

    def _may_repeat(self) -> bool:
        repeat = self.program.repeat
        return repeat is not None and (repeat.times is None or self.rounds <= repeat.times)

    def _try_to_fire(self) -> None:
        when = self.program.when
        value = when.signal.value() if when else True
        self.asked, self.known = True, self.known or value is not None
        if not value:
            self._refused = False
        elif self._outside_regime():
            self.gated = True
        elif not (self._refused or self._held_back()) and (self.program.assign is None or self._reserve_assignee()):
            try:
                round_, drafts = self.draft()
            except Rejection as lack:
                # A series that is still warming up is worth a word only if the plan never fires.
                self.log.wait(lack, quietly=lack.code == "unknown-value")
                return
            self.log.lack = None
            if self.source.percent:
                self.renew_budget()
            self._begin(round_, when.text if when else "no WHEN")
            # After a refusal, REPEAT waits for WHEN to come true afresh instead of asking at every event.
            sent = round_.open(drafts)
            self._refused = not (sent or self._held_back())
            if not (sent or self.orders.live):
                self._end_round(round_)

    def _begin(self, round_: Round, reason: str) -> None:
        context = self._context
        self.round, self.stage, self.rounds, self._fired_on = round_, FIRED, self.rounds + 1, context.market.hours.date
        context.fired.update((self.name, self.family))
        context.last_fired = context.now
        context.emit(bus.Fired(context.now, self.name, reason, dict(context.tags)))

    def _end_round(self, round_: Round) -> None:
        context, holdings, repeat = self._context, self.holdings, self.program.repeat
        round_.excursions.stop(including_now=False)
        for symbol, (sessions, since) in round_.stale.items():
            self.log.remark(
                f"{symbol} had no quote in {sessions} of the sessions that it was held. No exit could act in those, "
                f"and its mark was stale, at first from {since}"
            )
        if holdings.opened:
            context.emit(bus.RoundEnded(context.now, self.name, *round_.excursions.finish(round_.gross_cash)))
            self.count_overshoot(holdings.cash)
        holdings.end_round()
        self.round = self.exposure.protection = self._options_due = None
        del self.scope.memories[: self._earlier_memories]
        self._earlier_memories, self.ended_at = 0, context.now
        self.exposure.changed()
        if self.takes_delivery and not self._was_armed:
            self.stage, self.ttl = DORMANT, None
        elif repeat and self._may_repeat():
            self.stage, self._repeat_at = PAUSED, context.now + repeat.after
        else:
            self.stage = DONE

    # A short put that is to be assigned.

    def assignee(self) -> "LivePlan | None":
        return next(iter(self._find(self.program.assign, self)), None) if self.program.assign else None

    def _told_busy_still(self) -> bool:
        """Whether it has been refused for an assignee that is still not free."""
        return self._told_busy and ((other := self.assignee()) is None or other.round is not None)

    def _reserve_assignee(self) -> bool:
        """It stays armed while the plan that would take its shares cannot, and is refused once for each such spell."""
        other, name = self.assignee(), self.program.assign
        if other and other.program.outright == self.program.tickets[0].symbol and not other.round:
            if other.ended_at == self._context.now:
                return False  # whether it ended before this plan's turn must not matter
            self._told_busy, self.exposure.assignee = False, other.exposure
            self.limits.assignee = other.name, other.limits
            other.renew_budget()
            if self.exposure not in other.exposure.assignors:
                other.exposure.assignors.append(self.exposure)
            return True
        if not self._told_busy:
            self._told_busy = True
            if other and other.round:
                reason, fix = f"it sells no put while plan {name} holds a position", "It will once that plan is flat."
            else:
                reason, fix = (
                    f"no live plan {name} would take the shares",
                    "ASSIGN a plan that buys shares of this symbol.",
                )
            self.log.refuse(Rejection("no-assignee", reason, fix))
        return False
