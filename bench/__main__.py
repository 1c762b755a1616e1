"""`make bench`: the engine beside its peers, then grading and scaling."""

import subprocess
import sys

for command in (["-m", "bench.speed"], ["bench/grade.py"], ["bench/scaling.py"]):
    subprocess.run([sys.executable, *command], check=True)
