"""`python -m drill`. DRILL_FAULTS sets the number of faults, and DRILL_SEED the first seed."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory


def main() -> int:
    count, first = (os.environ.get(name) or usual for name, usual in (("DRILL_FAULTS", "200"), ("DRILL_SEED", "0")))
    if not (count.isdecimal() and first.isdecimal() and int(count)):
        print("error: DRILL_FAULTS must be a whole number above 0, and DRILL_SEED a whole number", file=sys.stderr)
        return 2
    with TemporaryDirectory() as home, ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        os.environ.update(TIERCEL_HOME=home, OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
        from drill.trial import FAULTS, Trial

        # A stride that shares no factor with their number, so that a short drill has faults of every sort.
        seeds, verdicts = range(int(first), int(first) + int(count)), []
        for verdict in pool.map(lambda seed: Trial(seed, FAULTS[7 * seed % len(FAULTS)]).run(), seeds):
            verdicts.append(verdict)
            said = "ok" if verdict.passed else f"FAILED: {verdict}"
            print(f"seed {verdict.seed:<4} {verdict.fault:<36} {said}", flush=True)
    names = ("doubled", "lost", "over_budget", "kills", "orders", "fills")
    totals = {name: sum(getattr(verdict, name) for verdict in verdicts) for name in names}
    failed = sum(not verdict.passed for verdict in verdicts)
    print(json.dumps({"faults": len(verdicts), **totals, "failed": failed}))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
