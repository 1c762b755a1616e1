"""Replay plans over a tape."""

from collections.abc import Iterable, Iterator, Mapping

from tiercel.base.errors import BadInput
from tiercel.engine import bus
from tiercel.engine.replay import actions_since
from tiercel.engine.session import Session
from tiercel.lang import syntax
from tiercel.market.actions import read_actions
from tiercel.market.rows import Day
from tiercel.market.series import Series
from tiercel.market.tape.options import TapeOptions
from tiercel.market.tape.sources import Sources
from tiercel.market.tape.tape import Tape, open_tape
from tiercel.operations import language
from tiercel.operations.results import conclude, origin_of
from tiercel.operations.run_options import RunOptions
from tiercel.record.authors import Author, profile_of_run
from tiercel.record.result import RunResult

_NOT_ON_TAPE = ("no-symbol", "no-expiry")


def replay(
    plans: language.Source,
    sources: Sources,
    options: RunOptions,
    tape_options: TapeOptions,
    *,
    author: Author = None,
    face: str = "sdk",
    series: Mapping[str, Series] | None = None,
    files: bool = True,
    read_back: bool | str = False,
) -> RunResult:
    """`read_back` is the intent, or True for each plan's comment. Remote text is given `files=False`."""
    r_usd = options.settings().r_usd
    units = {name: syntax.Unit(one.unit) for name, one in (series or {}).items()}
    document = language.load(plans, risk=options.risk, series=units, files=files)
    if read_back is not False:
        from tiercel.operations.readback import require_agreement

        require_agreement(document, None if read_back is True else read_back, r_usd=r_usd)
    profile = profile_of_run(author, face, options.seed)
    tape = open_tape(sources, tape_options)
    sessions = _on_the_tape(document, play(document, tape.days(), options, profile.config_id, series))
    origin = origin_of(sources, tape_options, options.actions_path)
    return conclude(((session, profile) for session in sessions), origin, tape_notes(tape))


def play(
    document: syntax.Document,
    days: Iterable[Day],
    options: RunOptions,
    config_id: str = "",
    series: Mapping[str, Series] | None = None,
) -> Iterator[Session]:
    """A closed session for each day, or under `carry` one for them all."""
    settings = options.settings()
    actions = read_actions(options.actions) if options.actions is not None else ()
    session, previous = None, None
    for day in days:
        if session and settings.carry:
            session.close(last=False)
            session.open(day, actions_since(actions, previous, day))
        else:
            session = Session(settings, config_id, series)
            session.open(day)
            session.arm(document)
        if settings.carry:
            previous = day
        else:
            session.close()
            yield session
    if session and settings.carry:
        session.close()
        yield session


def tape_notes(tape: Tape) -> Iterator[str]:
    """Lazily, since a tape learns of its problems as it is read."""
    yield from tape.assumptions
    yield from (f"left out: {problem}" for problem in tape.problems)


def _on_the_tape(document: syntax.Document, sessions: Iterator[Session]) -> Iterator[Session]:
    """A plan whose symbol or expiry is missing on some days sits those out. Missing on all, it is bad input."""
    missing: dict[str, bus.Refusal] | None = None
    held = []
    for session in sessions:
        if missing != {}:
            today = {
                one.plan: one for one in session.bus.events if type(one) is bus.Refusal and one.code in _NOT_ON_TAPE
            }
            missing = today if missing is None else {name: one for name, one in missing.items() if name in today}
        if missing:
            held.append(_without_market(session))
        else:
            yield from held
            held.clear()
            yield session
    if missing:
        places = {plan.name: plan.at for plan in document.all(syntax.Plan)}
        first, *others = (_bad_input(one, places.get(name, syntax.Place())) for name, one in missing.items())
        first.others = tuple(others)
        raise first


def _without_market(session: Session) -> Session:
    """Its record alone, so that a day which is held back does not keep its rows in memory."""
    record = Session(session.settings)
    record.bus.events += session.bus.events
    return record


def _bad_input(refusal: bus.Refusal, at: syntax.Place) -> BadInput:
    return BadInput(
        refusal.code, f"{refusal.plan} is {refusal.reason}", refusal.fix, file=at.file, line=at.line, column=at.column
    )
