"""Replays a bus from its inputs alone, with no author present."""

from collections.abc import Iterable, Sequence

from tiercel.base.errors import BadInput
from tiercel.engine import bus
from tiercel.engine.session import Session
from tiercel.lang.parser import parse
from tiercel.market.actions import Action
from tiercel.market.rows import Day


def actions_since(actions: Sequence[Action], previous: Day | None, day: Day) -> list[Action]:
    """Those that took effect after the previous day of the tape, up to this one."""
    return [action for action in actions if previous and previous.hours.date < action.date <= day.hours.date]


def reenact(
    events: Sequence[bus.AnyEvent], session: Session, days: Iterable[Day], actions: Sequence[Action] = ()
) -> None:
    """`session` is new, with the settings and config id that the bus began with. `days` are the bus's, in order."""
    days, day = iter(days), None
    closes = [event for event in events if isinstance(event, bus.Closed)]
    for event in events:
        if isinstance(event, bus.Authored | bus.Noted | bus.Reported | bus.Commanded):
            while session.advance(event.ts):
                pass
        match event:
            case bus.Opened():
                previous, day = day, next(days, None)
                if day is None or day.hours.date != event.date:
                    raise BadInput("wrong-tape", f"the tape does not have {event.date}", "Give the tape that was run.")
                session.open(day, actions_since(actions, previous, day))
            case bus.Authored():
                session.arm(parse(event.text), event.author)
            case bus.Noted():
                session.note(event.kind, event.text)
            case bus.Reported():
                session.report(event)
            case bus.Commanded():
                session.command(event)
            case bus.Closed():
                session.close(last=event is closes[-1])
