"""Try the controlled-English lane on held-out problems and, with --ship, write the evidence for its licence.

python bench/english_licence.py CASES.jsonl [--ship]

Each line has `question` and `answer`: a decimal, or null where the problem has none. A problem that a reader was
changed to fit must say `"trained_on": true`, and then earns nothing.
"""

import argparse
import dataclasses
import json
from fractions import Fraction
from pathlib import Path

from tiercel.solver.english.lane import EVIDENCE, lane
from tiercel.trust.evidence import ship
from tiercel.trust.structure import exact
from tiercel.trust.tally import Tally
from tiercel.trust.trial import Case, six_checks


def read_cases(path: Path) -> list[Case]:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    golds = [None if row["answer"] is None else exact(Fraction(str(row["answer"]))) for row in rows]
    return [Case(row["question"], gold, row.get("trained_on", False)) for row, gold in zip(rows, golds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--ship", action="store_true")
    options = parser.parse_args()
    cases = read_cases(options.cases)
    trial = six_checks(lane(), cases)
    outcomes = [attempt.outcome for attempt in trial.attempts]
    print({outcome: outcomes.count(outcome) for outcome in ("correct", "wrong", "refused")})
    counts = Tally(trial.attempts).counts
    print(f"distinct: {counts}, reliability {counts.reliability:.4f}")
    print(f"failed the check {trial.failed}: {trial.detail}" if trial.failed else "passed the six checks")
    if options.ship:
        ship(dataclasses.replace(lane(), shipped=EVIDENCE), cases)


if __name__ == "__main__":
    main()
