import gzip
from collections import Counter
from fractions import Fraction

import pytest

from tiercel.base.errors import BadInput
from tiercel.solver.arena import Problem, read_problems

LINE = '{"question": "How many?", "answer": "2*600 = <<2*600=1200>>1200\\n#### 1,200"}'


@pytest.mark.parametrize(
    "data",
    [LINE.encode(), gzip.compress(LINE.encode(), mtime=0), f"\ufeff{LINE}\r\n\r\n".encode(), LINE.encode("utf-16")],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "problems").write_bytes(data)
    assert read_problems(path) == [Problem("How many?", Fraction(1200), "2*600 = <<2*600=1200>>1200")]


@pytest.mark.parametrize(
    ("data", "code", "line"),
    [
        (b"", "empty-file", None),
        (b"\x1f\x8bnot gzip", "unreadable-file", None),
        (f"{LINE}\n[1]".encode(), "bad-jsonl", 2),
        (b'{"question": "How many?"}', "bad-problem", 1),
        (b'{"question": "How many?", "answer": "1/0"}', "bad-problem", 1),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, data, code, line):
    (path := tmp_path / "problems").write_bytes(data)
    with pytest.raises(BadInput) as caught:
        read_problems(path)
    assert (caught.value.code, caught.value.line) == (code, line)


def test_the_split_never_moves(data):
    parts = Counter(problem.part for problem in read_problems(data / "word-problems" / "gsm8k-train.jsonl.gz"))
    assert parts == {"practice": 5696, "development": 505, "tether": 324, "held-out": 948}
