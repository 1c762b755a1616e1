import json
import tomllib
from datetime import date
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.record.authors import declared_profile, profile_of_run, read_profile
from tiercel.record.certification import certify, rank
from tiercel.record.cutoffs import Cutoff, Registry, load_registry
from tiercel.record.profile import (
    ATTESTED,
    CLOSED_LISTS,
    ENVELOPE,
    FillStamp,
    Judge,
    Profile,
    cell_key,
    instance_id,
    sequence_cell_key,
)

EXAMPLE = Path(__file__).parents[2] / "examples" / "profile.toml"
FIELDS = tomllib.loads(EXAMPLE.read_text())
JUDGE = Judge(FillStamp("strict-cross", "v1", "abc"), "black-76-v1", "tape")
REGISTRY = Registry([Cutoff(("m",), "2025-11", "its card")])
SEASON = {"division": "controlled", "season": "winter", "freeze_hash": "f", "briefing_attestation": "b"}
RANKED = replace(
    declared_profile(FIELDS | SEASON | {"model": "m", "training_cutoff": "2025-11", "corpus_tier": "private"}),
    judge=JUDGE,
    blinding="date",
    dates_sent=0,
)


@pytest.fixture
def check(cli, tmp_path):
    def run(fields):
        (tmp_path / "p.json").write_text(json.dumps(fields))
        outcome = cli("profile", tmp_path / "p.json", "--json")
        assert outcome.code == 0
        return outcome.json

    return run


def faults(result):
    return [(reason["code"], reason["field"]) for reason in result["reasons"]]


def standing(profile, day=date(2025, 12, 1), frozen=True):
    return rank(profile, certify(profile, "run", REGISTRY), [day], REGISTRY, frozen)


def test_a_whole_envelope_is_certified(check):
    assert len(ENVELOPE) == 14 and check(FIELDS)["certified"]


@pytest.mark.parametrize("field", ENVELOPE)
def test_each_envelope_field_is_needed(check, field):
    for fields in ({k: v for k, v in FIELDS.items() if k != field}, FIELDS | {field: " "}, FIELDS | {field: None}):
        result = check(fields)
        assert (result["certified"], faults(result)) == (False, [("missing-field", field)])


@pytest.mark.parametrize(
    ("change", "code"),
    [
        *(({field: "other"}, "unknown-word") for field in CLOSED_LISTS),
        ({"model": "claude-haiku-4-5-tuned"}, "unknown-model"),
        ({"training_cutoff": "2025-02"}, "cutoff-mismatch"),
        ({"training_cutoff": "July"}, "bad-value"),
        ({"temperature": "0,2"}, "bad-value"),
        ({"temprature": 1}, "unknown-field"),
    ],
)
def test_what_is_not_recognised_is_provisional(check, change, code):
    assert faults(check(FIELDS | change)) == [(code, *change)]


def test_what_changes_which_id(check):
    base = check(FIELDS)

    def changed(**change):
        return tuple(check(FIELDS | change)[key] != base[key] for key in ("config_id", "cell_config_id"))

    assert changed(fill_seed=8) == (True, False)
    assert changed(temperature=0.3) == (True, True)
    assert changed(temperature="0.20", fill_seed="7", cache_policy="conversation-cached") == (False, False)
    assert {changed(**{field: "other"}) for field in ATTESTED} == {(False, False)}
    assert {changed(**{field: "other"}) for field in set(ENVELOPE) - set(ATTESTED)} == {(True, True)}


def test_ids_are_the_same_in_every_release():
    assert read_profile(EXAMPLE).config_id.startswith("53f8c7994242012f")


def test_cells_follow_the_tape_and_the_fill_stamp_and_sequences_their_order():
    others = (replace(JUDGE, tape_hash="other"), replace(JUDGE, fill=FillStamp("touch", "v1", "abc")))
    assert len({cell_key(JUDGE, "a"), cell_key(JUDGE, "b"), *(cell_key(judge, "a") for judge in others)}) == 4
    assert len({make(order) for make in (instance_id, sequence_cell_key) for order in (["a", "b"], ["b", "a"])}) == 4


@pytest.mark.parametrize(
    "data",
    [
        EXAMPLE.read_text().replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.read_text().replace("\n", "\r").encode("utf-16"),
        EXAMPLE.read_text().replace(" = ", " =\xa0").encode(),
        f"```json\n// ours\n{json.dumps(FIELDS)[:-1]},\n}}\n```".encode(),
        json.dumps({key.upper().replace("_", "-"): f" {value} " for key, value in FIELDS.items()}).encode("utf-16"),
    ],
)
def test_a_profile_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "profile.txt").write_bytes(data)
    assert read_profile(tmp_path / "profile.txt") == read_profile(EXAMPLE)


@pytest.mark.parametrize(
    "text", ["[1, 2]", "{", '{"model": "a", "model": "b"}', "[model]\nname = 1", 'prompt_hash = "You are a trader."']
)
def test_a_file_that_is_no_flat_profile_is_bad_input(cli, tmp_path, text):
    (tmp_path / "p").write_text(text)
    outcome = cli("profile", tmp_path / "p")
    assert outcome.code == 2 and "bad-profile" in outcome.err


def test_no_key_reaches_a_profile():
    key = "sk-" + "a" * 20
    profile = declared_profile({"api_key": "hunter2", "label": key, "usage": {"by": key}, "provider": "https://u:pw@h"})
    assert not any(secret in repr(profile) for secret in (key, "hunter2", "u:pw"))


def test_a_file_cannot_vouch_for_what_only_a_run_knows():
    declared = declared_profile(FIELDS | {"author": "human", "dates_sent": 0, "face": "mcp"})
    profile = profile_of_run(declared, "cli", 3, JUDGE)
    assert (profile.author, profile.dates_sent, profile.face, profile.fill_seed) == ("model", None, "cli", 3)
    assert msgspec.json.decode(msgspec.json.encode(profile), type=Profile) == profile


def test_a_run_needs_its_fill_stamp_its_id_and_its_season_fields():
    lacking = certify(replace(RANKED, judge=None, freeze_hash=None), None, REGISTRY)
    fields = ["fill.name", "fill.version", "fill.calibration_sha", "run_id", "freeze_hash"]
    assert [reason.field for reason in lacking.reasons] == fields


def test_only_later_months_are_after_the_cutoff():
    assert standing(RANKED, date(2025, 11, 30)).after_cutoff.verdict == "fail"
    assert standing(RANKED, date(2025, 12, 1)).rankable


@pytest.mark.parametrize(
    ("change", "leg", "verdict"),
    [
        ({"tokenizer": None}, "certified", "fail"),
        ({"model": "other"}, "after_cutoff", "unknown"),
        ({"blinding": "none"}, "date_blind", "fail"),
        ({"dates_sent": 1}, "date_blind", "fail"),
        ({"dates_sent": None}, "date_blind", "unknown"),
        ({"season": None}, "frozen", "fail"),
        ({"corpus_tier": "public"}, "frozen", "fail"),
    ],
)
def test_each_leg_can_keep_a_result_off_the_board(change, leg, verdict):
    result = standing(replace(RANKED, **change))
    assert (result.rankable, getattr(result, leg).verdict) == (False, verdict)


def test_a_freeze_counts_only_on_the_seasons_word():
    assert [standing(RANKED, frozen=word).frozen.verdict for word in (None, False)] == ["unknown", "fail"]


@pytest.mark.parametrize(("author", "note"), [("human", "never ranks"), (None, "contamination fence")])
def test_a_run_with_no_model_is_a_record_that_never_ranks(author, note):
    profile = profile_of_run(author, "cli", 0, JUDGE)
    verdict = certify(profile, "run", REGISTRY)
    assert verdict.certified and note in verdict.notes[0] and not standing(profile).rankable


def test_the_owner_adds_cutoffs_but_cannot_move_one(home):
    home.mkdir()
    entry = '[[cutoff]]\nmodels = ["{}"]\nmonth = "2020-01"\nsource = "{}"'
    (home / "cutoffs.toml").write_text(entry.format("mine", "our log"))
    assert load_registry().find("Mine").month == "2020-01"
    assert load_registry().find("us.anthropic.claude-sonnet-4-5-20250929-v1:0").month == "2025-07"
    for text in (entry.format("gpt-4o", "a wish"), entry.format("mine", ""), "format = 2"):
        (home / "cutoffs.toml").write_text(text)
        with pytest.raises(BadInput, match=r"cutoffs\.toml"):
            load_registry()
