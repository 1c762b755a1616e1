"""The whole product on a synthetic tape: percept, plan, fills, grade and report."""

import os
from itertools import count
from pathlib import Path

from msgspec import Struct

from tiercel.base.files import replacing, write_whole
from tiercel.grading.results import Grades
from tiercel.market.synth import SynthOptions, synthesize
from tiercel.market.tape.options import TapeOptions
from tiercel.operations.frame import frame
from tiercel.operations.grade import GradeOptions, grade
from tiercel.operations.reading import published_delta
from tiercel.operations.report import write_report
from tiercel.operations.run import replay
from tiercel.operations.run_options import RunOptions
from tiercel.record.profile import Profile
from tiercel.record.result import RunResult

MARKET = SynthOptions(seed=1, days=10, chain=True, strikes=5, chain_step="2m")
AUTHOR = Profile(author="unknown", label="The demo, on a synthetic tape")


class Demo(Struct, frozen=True):
    """`run` is the tape's last day, and `grades` are over all its days."""

    synthetic: bool
    tape: str
    plan: str
    report: str
    percept: str
    text: str
    run: RunResult
    grades: Grades
    reading_delta: str


def demo(folder: str | os.PathLike[str], face: str = "sdk") -> Demo:
    text = Path(__file__).with_suffix(".kestrel").read_text(encoding="utf-8")
    place = _unspoilt(Path(folder), text)
    plan, tape, report = place / "plan.kestrel", place / "synthetic.parquet", place / "report.html"
    write_whole(plan, text.encode())
    market = synthesize(MARKET)
    with replacing(tape) as scratch:
        market.write_parquet(scratch)
    last_day = market.filter(market["ts"].dt.date() == market["ts"].dt.date().max())
    percept = frame(last_day, "10:00").text
    run = replay(plan, last_day, RunOptions(), TapeOptions(), author=AUTHOR, face=face)
    grades = grade(plan, tape, grading=GradeOptions(nulls=20), author=AUTHOR, face=face)
    write_report(grades.grades[0].grade_id, report)
    return Demo(True, str(tape), str(plan), str(report), percept, text, run, grades, published_delta().sentence)


def _unspoilt(folder: Path, text: str) -> Path:
    """The folder, or the next numbered one if its plan has been edited."""
    for number in count(1):
        place = folder if number == 1 else folder.with_name(f"{folder.name}-{number}")
        plan = place / "plan.kestrel"
        if plan.read_bytes() == text.encode() if plan.is_file() else not (place / "report.html").exists():
            return place
    raise AssertionError
