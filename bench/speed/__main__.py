"""Prints each target of docs/speed.md with what was measured. Names given as arguments choose the parts to run."""

import json
import os
import resource
import statistics
import subprocess
import sys
from functools import cache
from pathlib import Path

from bench.speed import tapes

ROOT = Path(__file__).parents[2]
WORK = ROOT / ".bench"
DATA = Path(os.environ.get("TIERCEL_TEST_DATA", ROOT.parent / "shared" / "data"))
PEERS = {"nautilus_trader": "1.231.0", "hftbacktest": "2.4.4", "backtesting": "0.6.6", "vectorbt": "1.2.2"}
ENVIRONMENT = os.environ | {"TIERCEL_HOME": str(WORK / "home")}


@cache
def interpreter(engine: str) -> Path | None:
    """Each peer has an environment of its own, made with $PEER_PYTHON if it needs a newer Python than this."""
    if engine == "tiercel":
        return Path(sys.executable)
    python = WORK / engine / "bin" / "python"
    if subprocess.run(["sh", "-c", '"$0" -c "import $1" 2>/dev/null', python, engine]).returncode:
        subprocess.run(
            [os.environ.get("PEER_PYTHON", sys.executable), "-m", "venv", "--clear", WORK / engine], check=True
        )
        if subprocess.run([python, "-m", "pip", "install", "--quiet", f"{engine}=={PEERS[engine]}"]).returncode:
            print(f"  {engine} could not be installed; set PEER_PYTHON to Python 3.12")
            return None
    return python


def measure(engine: str, work: str, tape: Path, plans: int = 1, quotes: int = 0) -> dict:
    if not (python := interpreter(engine)):
        return {}
    script = Path(__file__).with_name("peers") / f"with_{engine}.py"
    done = subprocess.run(
        [python, script, work, tape, str(plans), str(quotes)], env=ENVIRONMENT, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    result = json.loads(done.stdout.splitlines()[-1])
    result["rate"] = round(result["quotes"] / result.pop("seconds"))
    print(
        f"  {engine:16}",
        *(f"{key} {value:,}" if isinstance(value, int) else f"{key} {value}" for key, value in result.items()),
        sep="  ",
    )
    return result


def race(title: str, work: str, tape: Path, plans: int, targets: dict[str, tuple[float | None, int]]) -> None:
    """A slow peer may be given only the tape's first quotes."""
    print(title)
    ours = measure("tiercel", work, tape, plans)
    for peer, (target, quotes) in targets.items():
        if theirs := measure(peer, work, tape, plans, quotes):
            ratio = ours["rate"] / theirs["rate"]
            print(
                f"    {ratio:.2f} times {peer}"
                + (f"; target {target}: {'met' if ratio >= target else 'MISSED'}" if target else "")
            )


def synthetic(quotes: int) -> Path:
    if not (path := WORK / f"synthetic-{quotes}").with_suffix(".parquet").exists():
        tapes.synthetic(path, quotes)
    return path


def one_plan(tape: Path | None = None) -> None:
    tape = tape or synthetic(1_000_000)
    peers = {"nautilus_trader": (20, 0), "hftbacktest": (3, 0), "backtesting": (None, 0), "vectorbt": (None, 0)}
    race(f"1 plan, {tape.name}", "replay", tape, 1, peers)
    print(
        f"    trades by a plain loop: {tapes.next_quote_trades(tape)} filling on the next quote,",
        f"{tapes.same_quote_trades(tape, False)} on the same, {tapes.same_quote_trades(tape, True)} re-entering on it",
    )


def many_plans(tape: Path | None = None) -> None:
    tape = tape or synthetic(1_000_000)
    race(f"100 plans, {tape.name}", "replay", tape, 100, {"nautilus_trader": (50, 50_000), "vectorbt": (3, 0)})


def large() -> None:
    print("1 plan, 5 million quotes; target: a rate of 2,000,000 in under 1,000 megabytes")
    measure("tiercel", "replay", synthetic(5_000_000))


def peg() -> None:
    race("An order pegged on every quote", "peg", synthetic(100_000), 1, {"nautilus_trader": (1, 0)})


def fed() -> None:
    race("100 plans, fed one event at a time", "feed", synthetic(1_000_000), 100, {"nautilus_trader": (10, 50_000)})
    print("Microseconds from an event to the intent of an order that it fires")
    for engine in ("tiercel", "nautilus_trader"):
        measure(engine, "intent", synthetic(1_000_000), 100, 50_000)


def real() -> None:
    if not DATA.is_dir():
        return print("Real tapes are skipped: set TIERCEL_TEST_DATA")
    print("GOOG's chain with fair prices; target: at most 3 times the cost of reading it")
    chain = measure("tiercel", "chain", DATA)
    print(f"    {chain['quotes'] / chain['rate'] / chain['reading']:.2f} times")
    for symbol, exits in (("ibm", (30, 20)), ("bac", (6, 4))):
        tapes.real(WORK / symbol, sorted((DATA / "market/lean/equity/usa/tick" / symbol).glob("*_quote.zip")), *exits)
        one_plan(WORK / symbol)
        many_plans(WORK / symbol)
    return None


def start_up() -> None:
    def cpu(*command: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *map(str, command)], env=ENVIRONMENT, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    print("Start-up in CPU seconds, the median of 9; target: under 3 times the first")
    plan = ROOT / "examples" / "opening-range.kestrel"
    for command in (["-c", "import numpy"], ["-m", "tiercel", "check", plan], ["-m", "tiercel", "--help"]):
        print(f"  {statistics.median(cpu(*command) for _ in range(9)):.3f}", *command[1:3])


PARTS = {part.__name__: part for part in (large, one_plan, many_plans, peg, fed, real, start_up)}
WORK.mkdir(exist_ok=True)
print("Rates are quotes a CPU second, after imports.")
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
