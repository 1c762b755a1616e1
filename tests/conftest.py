"""Fixtures for every test: a private home, the command line, and the real data when it is there."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from tiercel.faces.cli.app import invoke

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("TIERCEL_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERCEL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def cli(capsys):
    """Run `tiercel ARGS...` in this process."""

    def run(*args):
        capsys.readouterr()
        return Outcome(invoke([str(arg) for arg in args]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def data():
    """The folder of public data, with `market/` and `word-problems/`. It is not in the repository."""
    if not DATA.is_dir():
        pytest.skip("the public data is absent: set TIERCEL_TEST_DATA to its folder")
    return DATA
