import os
import signal
import subprocess
import sys
import time
from decimal import Decimal as D

import pytest

from tests.grading.markets import HOLD, closing_at, grading, hourly, saved, written
from tiercel.agent.options import AgentOptions
from tiercel.api.agent import agent
from tiercel.api.grade import GradeOptions, grade
from tiercel.api.library import run
from tiercel.api.run_options import RunOptions
from tiercel.api.sweep import plan_sweep
from tiercel.base.canonical import canonical_bytes
from tiercel.base.errors import BadInput, Refused, Unavailable
from tiercel.data.synthetic.tape import synthesize
from tiercel.evaluation import workers
from tiercel.evaluation.sweeps.options import SweepOptions

REST = "PLAN rest budget 9R ttl 15:00\n WHEN spot < VWAP\n DO buy 10 shares @ bid\n TP +10c\n REPEAT\n"
FILLS = ("strict-cross-v1", "maker-fair-v1")
QUIET = AgentOptions(backstop="7h")


def script(folder, reply, name="replies.txt"):
    return f"scripted:{written(folder, reply, name)}"


def test_a_p_value_allows_for_the_number_of_pairs(cli, tmp_path):
    files = [written(tmp_path, HOLD.replace("10", str(size)), f"{size}.kestrel") for size in range(5, 11)]
    tape = saved(tmp_path, closing_at(1, 2, 3, 4, 5, 6))
    (alone,), (among_five,) = (
        cli("sweep", *some, "--tape", tape, "--json").json["cells"][1]["versus"].values() for some in (files[:2], files)
    )
    assert alone["p_value"] == pytest.approx(1 / 2**6, abs=0.006) and alone["beaten"]
    assert among_five["p_value"] == pytest.approx(5 * alone["p_value"], abs=0.001) and not among_five["beaten"]


def test_files_by_seeds_by_fill_models(cli, tmp_path):
    files = written(tmp_path, HOLD, "a.kestrel"), written(tmp_path, HOLD.replace("10", "5"), "b.kestrel")
    tape = saved(tmp_path, closing_at(2, 4, 9))
    args = "sweep", *files, "--tape", tape, "--seeds", 2, "--fills", ",".join(FILLS), "--over", "2024-03-04..2024-03-05"
    found = cli(*args, "--json").json
    assert found["runs"] == 16
    assert [(one["days"], one["mean_r"], len(one["run_ids"])) for one in found["cells"]] == [
        *[(2, "0.03", 2)] * 2,
        *[(2, "0.015", 2)] * 2,
    ]
    assert [[pair["edge_r"] for pair in one["versus"].values()] for one in found["cells"]] == [
        [],
        [],
        ["-0.015"],
        ["-0.015"],
    ]
    assert "16 runs, of which 16 are already stored" in cli(*args).err
    for unheeded in (("--fill", "touch-v1"), ("--blinding", "masked")):
        assert cli(*args, *unheeded).code == 2


@pytest.mark.parametrize("carry", [False, True])
def test_a_sweep_makes_the_same_runs_as_run(carry):
    tape = hourly([100, 100, 103], [104, 104, 101])
    (cell,) = plan_sweep(tape, [HOLD], options=RunOptions(carry=carry)).run().cells
    assert cell.run_ids == [run(HOLD, tape, carry=carry).run_id]


def test_it_resumes_and_gives_the_same_bytes(tmp_path, monkeypatch):
    def planned():
        return plan_sweep(
            closing_at(1, 2, 3), [HOLD], [script(tmp_path, HOLD)], SweepOptions(seeds=2), agent_options=QUIET
        )

    def interrupt(done, total):
        if done >= 7:
            raise KeyboardInterrupt

    whole, seen = planned().run(), []
    monkeypatch.setenv("TIERCEL_HOME", str(tmp_path / "other"))
    with pytest.raises(KeyboardInterrupt):
        planned().run(interrupt)
    assert (planned().estimate().runs, planned().estimate().stored) == (12, 7)
    assert canonical_bytes(planned().run(lambda done, total: seen.append(done))) == canonical_bytes(whole)
    assert seen == [8, 10, 11, 12]


def test_a_changed_plan_or_day_is_not_taken_for_a_finished_one():
    plan_sweep(closing_at(1, 2), [HOLD]).run()
    assert plan_sweep(closing_at(1, 3), [HOLD]).estimate().stored == 1
    assert plan_sweep(closing_at(1, 2), [HOLD.replace("10", "9")]).estimate().stored == 0
    assert plan_sweep(closing_at(1, 2), [HOLD], options=RunOptions(latency="1s")).estimate().stored == 0


def test_two_agents_are_paired_with_their_samples_as_replicates(tmp_path):
    models = [script(tmp_path, "STAND-DOWN", "idle.txt"), script(tmp_path, HOLD)]
    idle, busy = plan_sweep(closing_at(2, 4), (), models, SweepOptions(seeds=2), agent_options=QUIET).run().cells
    assert (busy.days, busy.seed_error_r, busy.versus[idle.configuration].edge_r) == (2, 0, D("0.03"))


def test_varied_options_make_cells_and_other_blinding_is_not_compared(cli, tmp_path):
    args = "sweep", "--model", script(tmp_path, HOLD), "--tape", saved(tmp_path, closing_at(2)), "--backstop", "7h"
    cells = cli(*args, "--vary", "blinding=date,none", "--vary", "looks=1,2", "--json").json["cells"]
    assert len({one["cell_config_id"] for one in cells}) == 4
    assert [len(one["versus"]) for one in cells] == [0, 1, 0, 1]
    for bad in ("seed=1,2", "looks=many", "looks", "looks=0", "risk=some"):
        assert cli(*args, "--vary", bad).code == 2


def test_the_cost_comes_first_and_needs_approval(tmp_path):
    def planned(sweeping=None, **more):
        options = AgentOptions(price="3,15", backstop="2h", **more)
        return plan_sweep(closing_at(1, 2), (), [script(tmp_path, "# no change")], sweeping, agent_options=options)

    estimate = planned().estimate()
    assert estimate.tokens * D("3e-6") < estimate.dollars < estimate.high_dollars
    with pytest.raises(Refused, match="unapproved-cost"):
        planned().run()
    with pytest.raises(BadInput, match="one process"):
        planned(SweepOptions(workers=2), token_cap=10**6)
    a_day = agent(script(tmp_path, "# no"), closing_at(1), AgentOptions(backstop="2h")).profile.usage["input_tokens"]
    assert a_day < estimate.tokens / 2 < 3 * a_day
    # The cap is the whole sweep's: it lets the first day through, and not the second.
    with pytest.raises(Refused, match="token-cap"):
        planned(token_cap=a_day * 3 // 2).run()
    assert planned().estimate().stored == 1
    planned(SweepOptions(spend=True)).run()
    assert planned().estimate().tokens == 0


def test_a_short_job_stays_in_this_process():
    with workers.Workers(None) as some:
        assert set(some.map(lambda _: os.getpid(), range(50), 50)) == {os.getpid()}


def wide(tmp_path, **where):
    tape, models = synthesize(days=6, step="5m"), [script(tmp_path, REST)]
    return plan_sweep(tape, [REST], models, SweepOptions(fills=FILLS, seeds=2, **where), agent_options=QUIET)


def graded(**where):
    text = REST + grading("plan rest", "VS null BRACKET BY hour", "maker-fair-v1")
    return canonical_bytes(grade(text, synthesize(days=6, step="5m"), grading=GradeOptions(nulls=5, **where)))


@pytest.mark.slow
def test_a_pool_gives_the_same_bytes(tmp_path, monkeypatch):
    alone = canonical_bytes(wide(tmp_path).run()), graded()
    monkeypatch.setenv("TIERCEL_HOME", str(tmp_path / "other"))
    assert (canonical_bytes(wide(tmp_path, workers=2).run()), graded(workers=3)) == alone


@pytest.mark.slow
def test_a_long_job_moves_to_a_pool_and_a_lost_worker_is_reported(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "_SAMPLE", 0)
    monkeypatch.setattr(workers, "WORTH_A_POOL", 0)
    with workers.Workers(None) as some:
        here, _, *there = some.map(os.readlink, ["/proc/self"] * 5, 5)
        assert here == str(os.getpid()) and here not in there
        with pytest.raises(Unavailable, match="lost-worker"):
            list(some.map(os._exit, [1, 1], 2))


@pytest.mark.slow
def test_a_killed_sweep_resumes(cli, tmp_path, monkeypatch):
    tape = saved(tmp_path, synthesize(days=60, step="5m"))
    args = ["sweep", str(written(tmp_path, REST)), "--tape", str(tape), "--seeds", "3", "--json"]
    with subprocess.Popen([sys.executable, "-m", "tiercel", *args, "--workers", "2"]) as process:
        while process.poll() is None and not cli(*args, "--estimate").json["stored"]:
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    assert 0 < cli(*args, "--estimate").json["stored"] < 180
    resumed = cli(*args, "--workers", 1).out
    monkeypatch.setenv("TIERCEL_HOME", str(tmp_path / "other"))
    assert resumed == cli(*args, "--workers", 1).out != ""
