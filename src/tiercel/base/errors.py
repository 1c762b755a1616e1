"""The errors that users see. Each says what went wrong, where, and how to mend it."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self


class TiercelError(Exception):
    """An error with a stable `code`, a `message` that gives the cause and a `hint` that gives the fix."""

    exit_code: ClassVar[int] = 1

    def __init__(
        self,
        code: str,
        message: str,
        hint: str,
        *,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        others: Sequence["TiercelError"] = (),
    ) -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint
        self.file, self.line, self.column = file, line, column
        # Further faults in the same input, so that one round mends them all.
        self.others: tuple[TiercelError, ...] = tuple(others)

    def in_file(self, file: str) -> Self:
        """Name the file, where the code that raised saw only text."""
        self.file = self.file or file
        for other in self.others:
            other.in_file(file)
        return self

    def as_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"code": self.code, "message": self.message, "hint": self.hint}
        place = {"file": self.file, "line": self.line, "column": self.column}
        fields |= {key: value for key, value in place.items() if value is not None}
        if self.others:
            fields["others"] = [other.as_dict() for other in self.others]
        return fields

    def __str__(self) -> str:
        line, column = self.line and f"line {self.line}", self.column and f"column {self.column}"
        place = ", ".join(part for part in (self.file, line, column) if part)
        own = f"{place + ': ' if place else ''}{self.message} [{self.code}]\n  fix: {self.hint}"
        return "\n".join([own, *map(str, self.others)])


class BadInput(TiercelError):
    """The caller can mend this."""

    exit_code = 2


class Refused(TiercelError):
    """The input is well formed, and a gate said no."""

    exit_code = 3


class Unavailable(TiercelError):
    """A dependency, model or service is missing or has failed."""

    exit_code = 4
