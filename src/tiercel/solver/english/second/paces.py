"""Paces: the clauses that give one, and the questions that run one."""

from tiercel.solver.english.problem import Expression, Question, Unreadable
from tiercel.solver.english.second.events import happen
from tiercel.solver.english.second.items import counted_out, deed_of, done, unpacked
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Deed, Lot, Pace, Story, product, quotient
from tiercel.solver.english.second.syntax import MONEY, event, question, state
from tiercel.solver.english.second.things import only
from tiercel.solver.english.vocabulary import WORDS


def _fits(verb: str, per: str, unit: str) -> bool:
    """Whether a pace per one unit may be run for a time in another."""
    if per == unit:
        return True
    if verb in ("earn", "work") and {per, unit} == {"day", "week"}:
        return False
    return any(per in group and unit in group for group in WORDS["units"]["paces"])


def check_fit(verb: str, per: str, unit: str) -> None:
    if not _fits(verb, per, unit):
        raise Unreadable(f"a pace per {per} cannot be run for a time in {unit}s")


def _keep_up(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    lot = unpacked(story, counted_out(story, match.amount, match.unit))
    check_fit(deed_of(subject, match.verb, lot.thing).verb, match.unit, match.period)
    happen(story, match.verb, (subject,), lot.times(story.given(match.count, match.period)))


def _pace_per(story: Story, match: Match) -> None:
    lot = unpacked(story, counted_out(story, match.amount, match.unit))
    _set_pace(story, match, lot, lot.size)


def _pace_in(story: Story, match: Match) -> None:
    lot = unpacked(story, counted_out(story, match.amount))
    _set_pace(story, match, lot, quotient(lot.size, story.given(match.count, match.unit)))


def _set_pace(story: Story, match: Match, lot: Lot, rate: Expression) -> None:
    deed = deed_of(story.cast.subject(match.subject), match.verb, lot.thing)
    if deed in story.paces or deed in story.deeds:
        raise Unreadable(f"{deed.owner} has a pace of {deed.verb!r} beside another pace or a deed")
    if deed.verb == "spend" and lot.thing != MONEY:
        raise Unreadable(f"only money can be spent, and not {lot.thing!r}")
    story.paces[deed] = Pace(story.unknown(f"pace at which {deed.owner} does {deed.verb}"), lot.unit, match.unit)
    story.equate(story.paces[deed].rate, rate)
    story.move(deed.owner, None, lot)


def achieved(story: Story, deed: Deed) -> Expression:
    """D or, where there is a pace, that pace over the time which the owner's deeds give."""
    if deed not in story.paces:
        return done(story, deed)
    pace = story.paces[deed]
    running = [] if story.cast.is_person(deed.owner) else ["run"]
    for verb in (deed.verb, "work", *running, *(["drive"] if deed.verb == "travel" else [])):
        times = [
            other
            for other, lots in story.deeds.items()
            if other[:2] == (deed.owner, verb) and story.things.are_akin(lots[0].unit, pace.per)
        ]
        if times:
            time = only(times, "time for the pace")
            for lot in story.deeds[time]:
                check_fit(deed.verb, pace.per, lot.unit)
            return product(pace.rate, done(story, time))
    raise Unreadable(f"nothing says for how long {deed.owner} keeps the pace")


def _asked_pace(story: Story, match: Match) -> tuple[Deed, Pace]:
    thing = story.things.identify(only(match.many.things, "thing for a pace"))
    deed = deed_of(story.cast.subject(match.subject), match.verb, thing)
    if deed not in story.paces:
        raise Unreadable(f"the text gives no pace at which {deed.owner} does {deed.verb} {thing}")
    return deed, story.paces[deed]


def _how_many_in(story: Story, match: Match) -> Question:
    deed, pace = _asked_pace(story, match)
    factors = [pace.rate]
    if not _fits(deed.verb, pace.per, match.unit):
        shifts = (each for other, each in story.paces.items() if other[:2] == (deed.owner, "work"))
        shift = only((each for each in shifts if _fits(deed.verb, pace.per, each.unit)), f"pace per {match.unit}")
        check_fit("work", shift.per, match.unit)
        factors.append(shift.rate)
    answer = product(*factors, story.given(match.count, match.unit))
    return Question(answer, match.span, match.many.unit, story.things.is_counted(deed.thing))


def _how_many_per(story: Story, match: Match) -> Question:
    deed, pace = _asked_pace(story, match)
    check_fit(deed.verb, pace.per, match.unit)
    unit = pace.unit if match.many.unit is None else match.many.unit
    return Question(pace.rate, match.span, f"{unit}/{match.unit}")


def _how_long(story: Story, match: Match) -> Question:
    owner = story.cast.owner(match.owner) if match.owner else None
    lot = counted_out(story, match.amount)
    deeds = (deed for deed in story.paces if deed == deed_of(owner or deed.owner, match.verb, lot.thing))
    deed = only(deeds, f"pace of {match.verb.name!r}")
    check_fit(deed.verb, story.paces[deed].per, match.unit)
    return Question(quotient(lot.size, story.paces[deed].rate), match.span, match.unit)


CLAUSES = (
    event("[SUBJECT] verb=PACED AMOUNT PER UNIT for COUNT period=UNIT", _keep_up),
    state("[SUBJECT] verb=PACED [at] AMOUNT PER UNIT", _pace_per),
    state("[SUBJECT] verb=PACED AMOUNT in COUNT UNIT", _pace_in),
)

QUESTIONS = (
    question("MANY DOES SUBJECT verb=PACED in COUNT UNIT", _how_many_in),
    question("MANY DOES SUBJECT verb=PACED (per | each | every) UNIT", _how_many_per),
    question("how many UNIT DOES it take [OWNER] to verb=PACED AMOUNT", _how_long),
)
