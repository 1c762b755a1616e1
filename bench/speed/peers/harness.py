"""What each engine's script shares: `SCRIPT WORK TAPE PLANS QUOTES` prints one line of JSON."""

import json
import resource
import sys
from pathlib import Path
from time import process_time

import numpy as np


def arguments():
    work, tape, plans, quotes = sys.argv[1:]
    return work, tape, int(plans), int(quotes) or None


def load(tape, quotes):
    with np.load(f"{tape}.npz") as arrays:
        return *(arrays[name][:quotes] for name in ("ts", "bid", "ask", "signal")), *arrays["exits"].tolist()


def exits(plan, target, stop):
    """Each of many plans has its own target and stop, in cents."""
    return target + plan % 97 * target // 60, stop + plan % 89 * stop // 40


def report(quotes, started, trades, **more):
    """`started` is the CPU clock after imports and any compilation, and before loading."""
    peak = _peak_megabytes()
    print(
        json.dumps({"quotes": quotes, "seconds": process_time() - started, "trades": trades, "megabytes": peak} | more)
    )


def microseconds(nanos):
    return dict(zip(("median", "p99"), (np.percentile(nanos, [50, 99]) / 1000).round(1).tolist(), strict=True))


def _peak_megabytes():
    """Linux's `ru_maxrss` starts from the parent's peak, so there the kernel's own figure is read."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
