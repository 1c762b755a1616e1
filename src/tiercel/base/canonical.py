"""One spelling for every value, so that equal values have equal bytes and hashes."""

import hashlib
from decimal import Decimal
from typing import Any

import msgspec

_ENCODER = msgspec.json.Encoder(order="sorted")


def canonical_bytes(value: object) -> bytes:
    return _ENCODER.encode(value)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def identity(value: object) -> str:
    """The hash of a value's canonical bytes."""
    return digest(canonical_bytes(value))


def draw(*key: object) -> float:
    """A number in [0, 1) that depends on the key alone, the same on every machine."""
    return int(identity(key)[:13], 16) / 16**13


def valid_text(text: str) -> str:
    """With `?` for half of a surrogate pair, which a path or JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def plain(value: object) -> Any:
    """A result as JSON's own types, with decimals as plain digits (0.0000002, never 2E-7)."""
    return _spell(msgspec.to_builtins(value, builtin_types=(Decimal,), str_keys=True))


def _spell(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spell(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spell(item) for item in value]
    if isinstance(value, str):
        return valid_text(value)
    return f"{value:f}" if isinstance(value, Decimal) else value
