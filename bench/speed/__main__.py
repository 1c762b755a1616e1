"""Prints each target of docs/speed.md with what was measured. Names given as arguments choose the parts to run."""

import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path

from bench.speed import tapes
from bench.speed.engines import ENVIRONMENT, ROOT, RUNS, WORK, measure

DATA = Path(os.environ.get("TIERCEL_TEST_DATA", ROOT.parent / "shared" / "data"))
NAUTILUS = "nautilus_trader"
FIRST_QUOTES = 50_000
"""All that Nautilus is given with 100 plans, since it would take minutes over a million."""


def verdict(what: str, ratio: float, least: float | None = None, most: float | None = None) -> None:
    met = ratio >= least if least else ratio <= most if most else None
    target = f"at least {least}" if least else f"at most {most}"
    print(f"    {what}: {ratio:.2f} times" + ("" if met is None else f"; {target}: {'met' if met else 'MISSED'}"))


def race(title: str, work: str, tape: Path, plans: int, targets: dict[str, float | None]) -> dict[str, dict]:
    print(title)
    quotes = {engine: FIRST_QUOTES if engine == NAUTILUS and plans > 1 else 0 for engine in ("tiercel", *targets)}
    results = measure(work, tape, plans, quotes)
    for peer in (peer for peer in targets if peer in results):
        verdict(f"rate beside {peer}", results["tiercel"]["rate"] / results[peer]["rate"], least=targets[peer])
    return results


def synthetic(quotes: int = 1_000_000) -> Path:
    if not (path := WORK / f"synthetic-{quotes}").with_suffix(".parquet").exists():
        tapes.synthetic(path, quotes)
    return path


def print_trades(tape: Path, plans: int) -> None:
    conventions = {
        "filling on the next quote": tapes.next_quote_trades,
        "on the same": tapes.same_quote_trades,
        "re-entering on it": tapes.re_entering_trades,
    }
    counts = (f"{tapes.count_trades(loop, tape, plans):,} {name}" for name, loop in conventions.items())
    print("    trades by a plain loop:", ", ".join(counts))


def one_plan(tape: Path | None = None) -> None:
    tape, peers = tape or synthetic(), {NAUTILUS: 20, "hftbacktest": 3, "backtesting": None, "vectorbt": None}
    results = race(f"1 plan, {tape.name}", "replay", tape, 1, peers)
    if NAUTILUS in results:
        verdict(f"memory beside {NAUTILUS}", results["tiercel"]["megabytes"] / results[NAUTILUS]["megabytes"], most=0.5)
    print_trades(tape, 1)


def many_plans(tape: Path | None = None) -> None:
    tape = tape or synthetic()
    race(f"100 plans, {tape.name}", "replay", tape, 100, {NAUTILUS: 50, "vectorbt": 3})
    print_trades(tape, 100)
    first = tapes.count_trades(tapes.re_entering_trades, tape, 100, FIRST_QUOTES)
    print(f"    and in the first {FIRST_QUOTES:,} quotes: {first:,} re-entering")


def large() -> None:
    print("1 plan, 5 million quotes; target: a rate of 2,000,000 in under 1,000 megabytes")
    measure("replay", synthetic(5_000_000), 1, {"tiercel": 0})


def peg() -> None:
    race("An order pegged on every quote", "peg", synthetic(100_000), 1, {NAUTILUS: 1})


def fed() -> None:
    race("100 plans, fed one event at a time", "feed", synthetic(), 100, {NAUTILUS: 10})
    print("Microseconds from an event to the intent of an order that it fires")
    results = measure("intent", synthetic(), 100, dict.fromkeys(("tiercel", NAUTILUS), FIRST_QUOTES))
    if NAUTILUS in results:
        verdict(f"median beside {NAUTILUS}", results["tiercel"]["median"] / results[NAUTILUS]["median"], most=1)


def real() -> None:
    if not DATA.is_dir():
        print("Real tapes are skipped: set TIERCEL_TEST_DATA")
        return
    print("GOOG's chain with fair prices")
    chain = measure("chain", DATA, 1, {"tiercel": 0})["tiercel"]
    verdict("cost beside reading it", chain["quotes"] / chain["rate"] / chain["reading"], most=3)
    for symbol, exits in (("ibm", (30, 20)), ("bac", (6, 4))):
        tapes.real(WORK / symbol, sorted((DATA / "market/lean/equity/usa/tick" / symbol).glob("*_quote.zip")), *exits)
        one_plan(WORK / symbol)
        many_plans(WORK / symbol)


def start_up() -> None:
    def cpu(*command: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *map(str, command)], env=ENVIRONMENT, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def median(*command: object) -> float:
        return statistics.median(cpu(*command) for _ in range(9))

    numpy = median("-c", "import numpy")
    print(f"Start-up in CPU seconds, the median of 9, beside {numpy:.3f} to import numpy")
    for command in (["check", ROOT / "examples" / "opening-range.kestrel"], ["--help"]):
        seconds = median("-m", "tiercel", *command)
        verdict(f"tiercel {command[0]}, {seconds:.3f}", seconds / numpy, most=3)


PARTS = {part.__name__: part for part in (large, one_plan, many_plans, peg, fed, real, start_up)}
WORK.mkdir(exist_ok=True)
print(f"Rates are quotes a CPU second, after imports: the median of {RUNS} runs.")
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
