"""Runs an engine's script in that engine's own environment."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
WORK = ROOT / ".bench"
PEERS = {"nautilus_trader": "1.231.0", "hftbacktest": "2.4.4", "backtesting": "0.6.6", "vectorbt": "1.2.2"}
ENVIRONMENT = os.environ | {"TIERCEL_HOME": str(WORK / "home")}
RUNS = int(os.environ.get("BENCH_RUNS", 3))


@cache
def interpreter(engine: str) -> Path | None:
    """A peer's environment is made with $PEER_PYTHON, if it needs a newer Python than this."""
    if engine == "tiercel":
        return Path(sys.executable)
    python = WORK / engine / "bin" / "python"
    if python.exists() and not subprocess.run([python, "-c", f"import {engine}"], capture_output=True).returncode:
        return python
    subprocess.run([os.environ.get("PEER_PYTHON", sys.executable), "-m", "venv", "--clear", WORK / engine], check=True)
    install = ["install", "--quiet", "--disable-pip-version-check", f"{engine}=={PEERS[engine]}"]
    if subprocess.run([python, "-m", "pip", *install]).returncode:
        print(f"  {engine} could not be installed; set PEER_PYTHON to Python 3.12")
        return None
    return python


def measure(work: str, tape: Path, plans: int, quotes: dict[str, int]) -> dict[str, dict]:
    """Each engine's median run, on that many quotes or with 0 on all. They take turns, to share any noise."""
    runs = {engine: [] for engine in quotes if interpreter(engine)}
    for _ in range(RUNS):
        for engine, results in runs.items():
            results.append(_once(engine, work, tape, plans, quotes[engine]))
    medians = {}
    for engine, results in runs.items():
        results.sort(key=lambda result: result["rate"])
        medians[engine] = median = results[len(results) // 2]
        figures = (f"{key} {value:,}" if isinstance(value, int) else f"{key} {value}" for key, value in median.items())
        print(f"  {engine:16}", *figures, f"(rates {results[0]['rate']:,} to {results[-1]['rate']:,})", sep="  ")
    return medians


def _once(engine: str, work: str, tape: Path, plans: int, quotes: int) -> dict:
    shutil.rmtree(WORK / "home" / "store", ignore_errors=True)  # a run that is stored already is not written again
    script = Path(__file__).with_name("peers") / f"with_{engine}.py"
    command = [interpreter(engine), script, work, tape, str(plans), str(quotes)]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    result = json.loads(done.stdout.splitlines()[-1])
    result["rate"] = round(result["quotes"] / result.pop("seconds"))
    return result
