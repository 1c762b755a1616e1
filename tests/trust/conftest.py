import pytest

from tiercel.store.store import Store


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


@pytest.fixture
def thresholds(home):
    """Write the owner's thresholds file."""

    def write(text):
        home.mkdir(exist_ok=True)
        (home / "thresholds.toml").write_bytes(text if isinstance(text, bytes) else text.encode())

    return write
