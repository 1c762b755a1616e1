import sqlite3
from contextlib import closing
from decimal import Decimal

import msgspec
import pytest

from tiercel.base.errors import BadInput, Refused, Unavailable
from tiercel.store import database
from tiercel.store.store import Kind, Store


class Run(msgspec.Struct, frozen=True):
    pnl: Decimal


RUN, NOTE = Kind("run", Run), Kind("note", str)


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


def tamper(store, statement):
    store.close()
    with closing(sqlite3.connect(store.root / "index.sqlite")) as connection, connection:
        connection.execute(statement)


def test_reading_creates_nothing(store, home):
    assert (store.get(RUN, "a"), store.keys(RUN), store.entries(NOTE, "a"), store.logs(NOTE)) == (None, [], [], [])
    assert not home.exists()


def test_documents_are_kept_in_order_and_never_change(store):
    keys = ["b", "a%", "a_'; DROP TABLE documents; --", "aé"]
    assert all(store.put(RUN, key, Run(Decimal("1.50"))) for key in keys)
    assert not store.put(RUN, "b", Run(Decimal("1.50")))
    with pytest.raises(Refused, match="already stored"):
        store.put(RUN, "b", Run(Decimal(2)))
    with Store() as again:
        assert list(again.items(RUN)) == [(key, Run(Decimal("1.50"))) for key in keys]
        assert (again.keys(RUN, "a"), again.keys(RUN, "a%"), again.keys(NOTE)) == (keys[1:], ["a%"], [])


def test_the_first_document_under_a_key_stands(store):
    words = Kind("word", str)
    assert [store.setdefault(words, "key", word) for word in ("first", "second")] == ["first", "first"]


def test_a_name_that_is_not_text_is_bad_input(cli, store):
    store.put_blob(b"so that the store exists")
    for command in (("runs", "show"), ("leaderboard",), ("report",)):
        assert cli(*command, "\udcff", "--json").code == 2


def test_logs_are_kept_apart_and_in_order(store):
    store.append(NOTE, "b", ["one", "two"])
    store.append(NOTE, "a", ["other"])
    store.append(NOTE, "b", ["three"])
    assert (store.entries(NOTE, "b"), store.logs(NOTE)) == (["one", "two", "three"], ["a", "b"])


def test_a_truncated_log_is_neither_read_nor_papered_over(store):
    store.append(NOTE, "log", ["one", "two"])
    tamper(store, "DELETE FROM entries WHERE position = 2")
    for use in (lambda: store.entries(NOTE, "log"), lambda: store.append(NOTE, "log", ["three"])):
        with pytest.raises(Unavailable, match="damaged"):
            use()


@pytest.mark.parametrize("change", ["body = CAST('\"forged\"' AS BLOB)", "body = 7", "version = 0", "seal = ''"])
def test_an_altered_document_is_detected(store, change):
    store.put(NOTE, "a", "true")
    tamper(store, f"UPDATE documents SET {change}")
    with pytest.raises(Unavailable, match="damaged"):
        store.get(NOTE, "a")


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"junk" * 999, lambda data: data[:5000]])
def test_a_damaged_index_is_a_typed_error(store, spoil):
    store.put(NOTE, "a", "true")
    store.close()
    index = store.root / "index.sqlite"
    index.write_bytes(spoil(index.read_bytes()))
    with pytest.raises(Unavailable, match=r"damaged(.|\n)*backup"):
        store.get(NOTE, "a")


@pytest.mark.parametrize("spoil", [lambda data: data[:-9], lambda data: data[:-1] + b"?", lambda data: b""])
def test_blobs_are_compressed_verified_and_mended_by_writing_again(store, spoil):
    data = bytes(range(256)) * 400
    name = store.put_blob(data)
    [path] = store.root.rglob(f"{name}.zst")
    assert store.blob(name) == data and path.stat().st_size < 1000
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Unavailable, match="damaged"):
        store.blob(name)
    assert store.blob(store.put_blob(data)) == data


def test_a_blobs_name_is_never_a_path(store):
    with pytest.raises(BadInput):
        store.blob("../index.sqlite")


def test_a_newer_store_is_refused_and_left_alone(store):
    store.put(NOTE, "a", "true")
    tamper(store, "PRAGMA user_version = 99")
    before = (store.root / "index.sqlite").read_bytes()
    with pytest.raises(Unavailable, match=r"format 99(.|\n)*Upgrade"):
        store.put(NOTE, "b", "more")
    assert (store.root / "index.sqlite").read_bytes() == before


def test_an_older_store_is_migrated_whole_or_not_at_all(store, monkeypatch):
    store.put(NOTE, "a", "true")
    store.close()
    shipped, addition = database.MIGRATIONS, "CREATE TABLE later (x)"
    monkeypatch.setattr(database, "MIGRATIONS", (*shipped, (addition, "NONSENSE")))
    with pytest.raises(Unavailable):
        store.get(NOTE, "a")
    monkeypatch.setattr(database, "MIGRATIONS", (*shipped, (addition,)))
    assert store.get(NOTE, "a") == "true"
    tamper(store, "INSERT INTO later VALUES (1)")


def test_older_documents_are_upgraded_and_newer_ones_refused(store):
    store.put(Kind("run", str), "old", "3")
    second = Kind("run", Run, version=2, upgrades={1: lambda pnl: {"pnl": pnl}})
    assert store.get(second, "old") == Run(Decimal(3))
    store.put(second, "new", Run(Decimal(4)))
    store.append(second, "log", [Run(Decimal(4))])
    for use in (
        lambda: store.get(RUN, "new"),
        lambda: store.entries(RUN, "log"),
        lambda: store.append(RUN, "log", [1]),
    ):
        with pytest.raises(Unavailable, match="newer-format"):
            use()


def test_a_home_that_cannot_be_written_is_a_typed_error(store, home):
    home.write_text("a file")
    with pytest.raises(Unavailable, match="unwritable-store"):
        store.put(NOTE, "a", "true")


def test_ctrl_c_leaves_nothing_half_written(store):
    with pytest.raises(KeyboardInterrupt), store.transaction():
        store.put(NOTE, "a", "true")
        store.append(NOTE, "log", ["one"])
        raise KeyboardInterrupt
    assert (store.keys(NOTE), store.entries(NOTE, "log")) == ([], [])
    assert store.put(NOTE, "a", "other")


def test_a_full_database_undoes_the_whole_step(store):
    store.put(NOTE, "a", "true")
    store._connect().execute("PRAGMA max_page_count = 12")
    with pytest.raises(Unavailable, match="disk is full"), store.transaction():
        store.put(NOTE, "b", "small")
        store.put(NOTE, "c", "large" * 100_000)
    assert store.keys(NOTE) == ["a"]
