"""Compressed files, each named by the hash of what it holds."""

import re
from pathlib import Path

import zstandard

from tiercel.base.canonical import digest
from tiercel.base.errors import BadInput
from tiercel.base.files import write_whole
from tiercel.store.database import damaged


def put(root: Path, data: bytes) -> str:
    name = digest(data)
    # Writing over a damaged copy mends it.
    if _read(root, name) is None:
        write_whole(_path(root, name), zstandard.compress(data))
    return name


def get(root: Path, name: str) -> bytes:
    data = _read(root, name)
    if data is None:
        raise damaged(root, f"blob {name} is missing or does not match its hash")
    return data


def _read(root: Path, name: str) -> bytes | None:
    try:
        # As a stream, since a damaged header may claim any size.
        data = zstandard.ZstdDecompressor().decompressobj().decompress(_path(root, name).read_bytes())
    except (FileNotFoundError, zstandard.ZstdError):
        return None
    return data if digest(data) == name else None


def _path(root: Path, name: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", name):
        raise BadInput("bad-hash", f"{name!r} is not the name of a blob", "A name is 64 lower-case hex digits.")
    return root / "blobs" / name[:2] / f"{name}.zst"
