import json
from pathlib import Path

import pytest

from tests.agent.days import BUY, HOLD, tape
from tests.models.provider import provider
from tiercel.record.archive import RUN
from tiercel.store.store import Store

KEY = "hunter2-hunter2-hunter2"
REPLIES = Path(__file__).parents[2] / "examples" / "replies.txt"


@pytest.fixture
def agent(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TIERCEL_MODEL_KEY", KEY)
    monkeypatch.setattr("tiercel.models.model.Model._pause", lambda *args: 0)
    tape(2).write_parquet(tmp_path / "days.parquet")
    return lambda *args: cli("agent", "--tape", tmp_path / "days.parquet", "--looks", 2, *args)


def test_it_gives_runs_keys_and_its_standing_and_stores_each_day(agent):
    result = agent("--model", f"scripted:{REPLIES}", "--json").json
    assert {"run_id", "pnl", "fills", "settlements", "refusals", "days", "profile"} <= set(result)
    assert (result["certification"]["status"], result["rankable"]["rankable"]) == ("provisional", False)
    with Store() as store:
        stored = [store.get(RUN, day["run_id"]).profile for day in result["days"]]
    assert [(one.config_id, one.face, one.usage["calls"]) for one in stored] == [(result["config_id"], "cli", 2)] * 2
    assert "Not rankable" in agent("--model", f"scripted:{REPLIES}").out


def test_a_hosted_model_trades_through_rate_limits_errors_and_empty_replies(agent):
    with provider(429, 500, "", f"{BUY.format('10:00')}\n# {KEY}", HOLD) as server:
        hosted = ("--model", "openai:gpt-4o", "--base-url", server.url, "--price", "2.5,10")
        outcome = agent(*hosted, "--json")
    result = outcome.json
    assert len(result["fills"]) == 1 and not result["certification"]["certified"]
    assert "provider's own endpoint" in result["rankable"]["after_cutoff"]["reason"]
    assert (result["profile"]["temperature"], result["profile"]["usage"]["dollars"]) == ("model-default", "0.00175")
    with Store() as store:
        kept = str(store.items(RUN)) + "".join(store.blob(day["run_id"]).decode() for day in result["days"])
    assert not any(private in outcome.out + outcome.err + kept for private in (KEY, server.url, "You trade one day"))


def test_a_model_that_fails_is_exit_4_and_only_its_whole_days_are_kept(agent):
    with provider(HOLD, HOLD, HOLD, 500) as server:
        outcome = agent("--model", "openai:m", "--base-url", server.url, "--json")
    assert (outcome.code, json.loads(outcome.err)["code"], outcome.out) == (4, "provider-error", "")
    with Store() as store:
        assert len(store.keys(RUN)) == 1


@pytest.mark.parametrize(
    "flags",
    [("--blinding", "some"), ("--backstop", "0"), ("--dollar-cap", "nan"), ("--price", "3"), ("--corpus-tier", "x")],
)
def test_a_bad_flag_is_exit_2(agent, flags):
    assert agent("--model", f"scripted:{REPLIES}", *flags).code == 2


@pytest.mark.models
def test_a_real_model_drives_a_day(cli, tmp_path):
    tape().write_parquet(tmp_path / "day.parquet")
    model = ("--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--max-tokens", 16, "--deadline", "20m")
    result = cli("agent", "--tape", tmp_path / "day.parquet", "--looks", 2, *model, "--json").json
    usage, cached = result["profile"]["usage"], result["profile"]["cache_counts"]["read_tokens"]
    assert result["conduct"]["looks"] == 2 and usage["output_tokens"] > 0 and cached > usage["input_tokens"] / 3
    assert result["rankable"]["date_blind"]["verdict"] == "pass"
