"""Try the controlled-English lane on held-out problems and, with --ship, write the evidence for its licence.

python bench/english_licence.py CASES.jsonl [--more MORE.jsonl] [--ship]

Each line has `question` and `answer`: a decimal, or null where the problem has none. A problem that a reader was
changed to fit must say `"trained_on": true`, and then earns nothing. Every case of `--more` is tried, but one that is
answered rightly in a shape already seen adds nothing to the record, and is left out to keep the replay short.
"""

import argparse
import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

from tiercel.solver.english.lane import lane
from tiercel.trust.evidence import ship
from tiercel.trust.gate import decide
from tiercel.trust.structure import exact
from tiercel.trust.tally import Tally
from tiercel.trust.trial import Case, attempt_of, six_checks


def read_cases(path: Path) -> list[Case]:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    golds = [None if row["answer"] is None else exact(Fraction(str(row["answer"]))) for row in rows]
    return [Case(row["question"], gold, row.get("trained_on", False)) for row, gold in zip(rows, golds, strict=True)]


def without_repeats(cases: list[Case], more: list[Case]) -> list[Case]:
    tally, kept, outcomes = Tally(), [], []
    for index, case in enumerate([*cases, *more]):
        attempt = attempt_of(lane(), case, decide(lane(), case.source))
        outcomes.append(attempt.outcome)
        if tally.add(attempt) or attempt.outcome != "correct" or index < len(cases):
            kept.append(case)
    print(f"cases: {dict(Counter(outcomes[: len(cases)]))}, more: {dict(Counter(outcomes[len(cases) :]))}")
    print(f"distinct: {tally.counts}, reliability {tally.counts.reliability:.4f}")
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--more", type=Path)
    parser.add_argument("--ship", action="store_true")
    options = parser.parse_args()
    cases = without_repeats(read_cases(options.cases), read_cases(options.more) if options.more else [])
    if options.ship:
        ship(lane(), cases)
        print(f"passed the six checks, and shipped {len(cases)} cases")
    else:
        trial = six_checks(lane(), cases)
        print(f"failed the check {trial.failed}: {trial.detail}" if trial.failed else "passed the six checks")


if __name__ == "__main__":
    main()
