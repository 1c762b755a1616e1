"""Everything durable: immutable documents, append-only logs and blobs. Each is verified as it is read."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import msgspec

from tiercel.base.canonical import canonical_bytes, digest
from tiercel.base.errors import BadInput, Refused
from tiercel.base.files import home
from tiercel.store import blobs, database

T = TypeVar("T")


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A kind of document or log entry, and the version of its format. `upgrades[n]` turns format n into n + 1."""

    name: str
    type: type[T]
    version: int = 1
    upgrades: Mapping[int, Callable[[Any], Any]] = field(default_factory=dict)


class Store:
    """Use as `with Store() as store`, one for each thread. Nothing is created until the first write."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or home() / "store"
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make several reads and writes one step, which no other writer can come between."""
        with self._explained():
            connection = self._connect()
        try:
            with database.transaction(connection, write=True):
                yield
        except sqlite3.Error as error:
            raise database.explain(error, self.root) from None

    def put(self, kind: Kind[T], key: str, value: T) -> bool:
        """Keep a document, and say whether it is new. A key never takes a second, different value."""
        body = canonical_bytes(value)
        with self.transaction():
            kept = self.get(kind, key)
            if kept is None:
                row = (kind.name, key, kind.version, body, _seal(body, kind.name, key, kind.version))
                self._query("INSERT INTO documents (kind, key, version, body, seal) VALUES (?, ?, ?, ?, ?)", *row)
            elif canonical_bytes(kept) != canonical_bytes(msgspec.json.decode(body, type=kind.type)):
                message = f"the {kind.name} {key!r} is already stored with other content"
                raise Refused("already-stored", message, "What is stored never changes. Use another name.")
        return kept is None

    def setdefault(self, kind: Kind[T], key: str, value: T) -> T:
        """Keep a document unless its key is taken, and return the one that stands."""
        with self.transaction():
            if (kept := self.get(kind, key)) is not None:
                return kept
            self.put(kind, key, value)
        return value

    def get(self, kind: Kind[T], key: str) -> T | None:
        rows = self._query("SELECT version, body, seal FROM documents WHERE kind = ? AND key = ?", kind.name, key)
        if not rows:
            return None
        version, body, seal = rows[0]
        if seal != _seal(body, kind.name, key, version):
            raise database.damaged(self.root, f"the {kind.name} {key!r} does not match its hash")
        return self._decode(kind, version, body)

    def keys(self, kind: Kind[T], prefix: str = "") -> list[str]:
        """The keys that start with `prefix`, oldest first."""
        query = "SELECT key FROM documents WHERE kind = ? AND key >= ? AND key < ? ORDER BY position"
        return [key for (key,) in self._query(query, kind.name, prefix, prefix + "\U0010ffff")]

    def items(self, kind: Kind[T], prefix: str = "") -> Iterator[tuple[str, T]]:
        """Documents with their keys, oldest first, read one at a time."""
        return ((key, value) for key in self.keys(kind, prefix) if (value := self.get(kind, key)) is not None)

    def append(self, kind: Kind[T], name: str, values: Iterable[T]) -> None:
        """Add to the end of a log: all of the values, or none."""
        bodies = [canonical_bytes(value) for value in values]
        if not bodies:
            return
        with self.transaction():
            length, seal = self.head(kind, name)
            query = "SELECT position, seal, version FROM entries WHERE kind = ? AND name = ? ORDER BY position DESC"
            *last, version = next(iter(self._query(f"{query} LIMIT 1", kind.name, name)), (0, "", 0))
            if last != [length, seal]:
                raise database.damaged(self.root, f"the {kind.name} log {name!r} does not end where it should")
            self._require_known(kind, version)
            for body in bodies:
                length, seal = length + 1, _seal(body, kind.name, name, kind.version, seal)
                row = (kind.name, name, length, kind.version, body, seal)
                self._query("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", *row)
            self._query("INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?)", kind.name, name, length, seal)

    def head(self, kind: Kind[T], name: str) -> tuple[int, str]:
        """A log's length and last hash. They change whenever it grows."""
        rows = self._query("SELECT length, seal FROM heads WHERE kind = ? AND name = ?", kind.name, name)
        return rows[0] if rows else (0, "")

    def entries(self, kind: Kind[T], name: str) -> list[T]:
        """A whole log, in order, once its chain is shown to be unbroken from the first entry to the last."""
        with self._explained():
            if not database.exists(self.root):
                return []
            with database.transaction(self._connect(), write=False):
                head = self.head(kind, name)
                query = "SELECT version, body, seal FROM entries WHERE kind = ? AND name = ? ORDER BY position"
                rows = self._query(query, kind.name, name)
        previous = ""
        for position, (version, body, seal) in enumerate(rows, 1):
            if seal != _seal(body, kind.name, name, version, previous):
                raise database.damaged(self.root, f"the {kind.name} log {name!r} breaks at entry {position}")
            previous = seal
        if head != (len(rows), previous):
            raise database.damaged(self.root, f"the {kind.name} log {name!r} does not end where it should")
        return [self._decode(kind, version, body) for version, body, _ in rows]

    def logs(self, kind: Kind[T]) -> list[str]:
        """The names of this kind's logs, sorted."""
        query = "SELECT name FROM heads WHERE kind = ? UNION SELECT name FROM entries WHERE kind = ? ORDER BY name"
        return [name for (name,) in self._query(query, kind.name, kind.name)]

    def put_blob(self, data: bytes) -> str:
        """Keep bytes, and return their SHA-256. Write a blob before the document that names it."""
        with self._explained():
            self._connect()
            return blobs.put(self.root, data)

    def blob(self, name: str) -> bytes:
        with self._explained():
            return blobs.get(self.root, name)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = database.connect(self.root)
        return self._connection

    def _query(self, statement: str, *arguments: object) -> list[Any]:
        with self._explained():
            if self._connection is None and not database.exists(self.root):
                return []
            return self._connect().execute(statement, arguments).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise BadInput("bad-name", f"{error.object!r} is not valid text", "Give the name in UTF-8.") from None
        except (sqlite3.Error, OSError) as error:
            raise database.explain(error, self.root) from None

    def _require_known(self, kind: Kind[T], version: int) -> None:
        if version > kind.version:
            raise database.too_new(self.root, f"a stored {kind.name}", version, kind.version)

    def _decode(self, kind: Kind[T], version: int, body: bytes) -> T:
        self._require_known(kind, version)
        try:
            for older in range(version, kind.version):
                body = canonical_bytes(kind.upgrades[older](msgspec.json.decode(body)))
            return msgspec.json.decode(body, type=kind.type)
        except msgspec.DecodeError as error:
            raise database.damaged(self.root, f"a stored {kind.name} cannot be read: {error}") from None


def _seal(body: object, *context: object) -> str:
    """The hash of a body and of where it belongs. Damage can change a column's type, and then it does not match."""
    return digest(canonical_bytes(context) + (body if isinstance(body, bytes) else b"not bytes"))
