import json

import pytest

from tiercel.solver.agreement import agreement

QUESTION = "Ann buys 4 boxes of 6 pens and gives away 5 pens. How many pens are left?"
RIGHT = "She buys 4*6 = <<4*6=24>>24 pens.\nThat leaves 24-5 = <<24-5=19>>19.\nA: 19"


@pytest.mark.parametrize(
    "other",
    [
        "6 pens/box x 4 boxes = 24 pens. Then 24 \u2212 5 = 19 pens. The answer is 19.",
        "(6 * 4) - 5 = 19\n#### 19",
        "\\[ 4 \\times 6 = 24 \\]\n\\[ 24 - 5 = 19 \\]\nSo she has \\boxed{19} pens after giving away 5.",
        "1. **Pens bought:** 4 * 6 = **24**\n2. **Left:** 24 - 5 = **19**\n\n**Answer:** 19",
    ],
)
def test_one_structure_agrees_however_it_is_written(other):
    found = agreement(QUESTION, [RIGHT, other])
    assert (found.agreed, found.answer, len(found.steps)) == (True, 19, 2)


@pytest.mark.parametrize(
    ("solutions", "reason"),
    [
        ([RIGHT], "reader_not_independent"),
        ([RIGHT, "I cannot tell."], "missing_target"),
        ([RIGHT, "4*6 = 24\n24+5 = 29\nA: 29"], "relation_mismatch"),
        ([RIGHT, "4*6 = 24\nA: 24"], "quantity_mismatch"),
        ([RIGHT, "5*5 = 25\n25-6 = 19\nA: 19"], "same_answer_different_structure"),
        (["4*6 = 24\nA: 24", "6*4 = 24\nA: 24"], "unused_evidence_mismatch"),
        ([RIGHT, "A: 19"], "unsupported_feature_mismatch"),
        ([RIGHT, "4*6 = 25\n25-5 = 19\nA: 19"], "unsupported_feature_mismatch"),
    ],
)
def test_each_refusal_is_typed(solutions, reason):
    found = agreement(QUESTION, solutions)
    assert (found.agreed, found.answer, found.reason) == (False, None, reason)


def test_a_shared_invention_is_refused():
    invented = "40 * 3 = 120\nA: 120"
    assert agreement("Ann has 40 pens. How many has Bo?", [invented, invented]).reason == "quantity_mismatch"


def test_a_number_that_two_quantities_happen_to_make_is_still_invented():
    invented = "4 * 6 = 24\n24 - 5 = 19\n19 * 11 = 209\nA: 209"
    assert agreement(QUESTION, [invented, invented]).reason == "unsupported_feature_mismatch"


def test_a_solution_is_never_executed(tmp_path):
    code = f"<<open({str(tmp_path / 'ran')!r}, 'w')=19>> <<9**9**9**9=19>>\nA: 19"
    assert not agreement(QUESTION, [RIGHT, code]).agreed
    assert not (tmp_path / "ran").exists()


def test_the_command_reports_both_counts_and_its_limit(cli, tmp_path):
    lines = [{"question": QUESTION, "solutions": [RIGHT, other]} for other in (RIGHT, "5*5 = 25\n25-6 = 19")]
    (path := tmp_path / "worked.jsonl").write_text("\n".join(map(json.dumps, lines)))
    outcome = cli("agree", "--file", path, "--json")
    assert (outcome.code, outcome.json["agreed"], outcome.json["same_answer"]) == (0, 1, 2)
    assert [each["answer"] for each in outcome.json["results"]] == ["19", None]
    assert "cannot vouch" in cli("agree", "--file", path).out


def test_a_line_without_solutions_is_bad_input(cli, tmp_path):
    (path := tmp_path / "worked.jsonl").write_text(json.dumps({"question": QUESTION}))
    outcome = cli("agree", "--file", path)
    assert outcome.code == 2
    assert "line 1" in outcome.err and "solutions" in outcome.err
