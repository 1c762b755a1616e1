"""Runs a command of Tiercel's or a peer's script, and charges it for its whole process.

Nothing here imports NumPy, since a child's peak memory starts from its parent's.
"""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
WORK = ROOT / ".bench"
PEERS = {"nautilus_trader": "1.231.0", "backtesting": "0.6.6", "vectorbt": "1.2.2", "raptorbt": "1.2.0"}
RELEASE = "79739bc"
RUNS = int(os.environ.get("BENCH_RUNS", 1))

_NEEDS_312 = "NautilusTrader needs Python 3.12: remove .bench, and run `make bench PYTHON=python3.12`."
# With one thread each, no engine is charged for a pool that only waits.
_THREADS = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
ENVIRONMENT = os.environ | _THREADS | {"TIERCEL_HOME": str(WORK / "home"), "PYTHONDONTWRITEBYTECODE": ""}


class Spent(NamedTuple):
    """`seconds` are of CPU, with those of any processes that it started."""

    seconds: float
    megabytes: int
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def measure(*command: object, runs: int = RUNS, **variables: str) -> Spent:
    """The median run. Each finds the store empty, and the calendar cached."""
    return sorted(_once(list(map(str, command)), ENVIRONMENT | variables) for _ in range(runs))[runs // 2]


def tiercel(command: str, text: str, *arguments: object, runs: int = RUNS, **variables: str) -> Spent:
    (plans := WORK / "plans.kestrel").write_text(text)
    return measure(sys.executable, "-m", "tiercel", command, plans, *arguments, runs=runs, **variables)


def peer(name: str, *arguments: object, runs: int = RUNS) -> Spent:
    return measure(_installed(name), "-m", f"bench.speed.peers.with_{name}", *arguments, runs=runs)


def release() -> dict[str, str]:
    """The variables under which `tiercel` runs the last release."""
    if not (folder := WORK / RELEASE).exists():
        archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    return {"PYTHONPATH": str(folder / "src"), "TIERCEL_HOME": str(folder / "home")}


@cache
def _installed(name: str) -> Path:
    python, pin = WORK / name / "bin" / "python", f"{name}=={PEERS[name]}"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        if subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", pin, "numpy"]
        ).returncode:
            shutil.rmtree(WORK / name)
            sys.exit(f"{pin} could not be installed. {_NEEDS_312}")
    return python


def _once(command: list[str], environment: dict[str, str]) -> Spent:
    shutil.rmtree(Path(environment["TIERCEL_HOME"], "store"), ignore_errors=True)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, env=environment, cwd=ROOT, stdout=out, stderr=errors)
        _, process.returncode, used = os.wait4(process.pid, 0)
        out.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        megabytes = used.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
        return Spent(used.ru_utime + used.ru_stime, megabytes, out.read())
