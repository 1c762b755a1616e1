"""Heavy dependencies are extras, imported where they are used."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiercel.base.errors import Unavailable


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that a missing one is named with its install command."""
    try:
        yield
    except ImportError as error:
        raise Unavailable(
            "missing-extra",
            f"this needs {error.name or 'a package'}, which is not installed",
            f'Run `pip install ".[{extra}]"` in your clone of Tiercel.',
        ) from None
