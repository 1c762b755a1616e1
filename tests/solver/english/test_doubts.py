"""Wording on which both readers could reach one wrong answer, each beside a plain wording that is answered."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from tiercel.solver.english.lane import attempt

LINES = Path(__file__).with_name("doubts.txt").read_text("utf-8").splitlines()
CHOICE = re.compile(r"\{(.*?)\|(.*?)\}")


@pytest.mark.parametrize(("answer", "text"), [line.split(" ", 1) for line in LINES if line[:1].isdigit()])
def test_the_doubtful_wording_is_refused_and_the_plain_one_answered(answer, text):
    assert attempt(CHOICE.sub(r"\1", text)).answer is None
    plain = attempt(CHOICE.sub(r"\2", text))
    assert plain.answer == Decimal(answer), plain.refusal
