"""The built-in reader of a trader's English. It places every word, or refuses the text."""

from tiercel.readback.intent.assembly import read

__all__ = ["read"]
