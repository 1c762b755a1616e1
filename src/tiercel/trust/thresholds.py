"""The reliability that the owner demands for each action. Tiercel reads this file and never writes it."""

import os
import tomllib
from pathlib import Path
from typing import Literal

import msgspec

from tiercel.base.errors import BadInput
from tiercel.base.files import home, read_text

Action = Literal["practice", "propose", "serve"]
DEFAULTS: dict[str, float] = {"practice": 0.0, "propose": 0.85, "serve": 0.99}
VERSION = 1


class Thresholds(msgspec.Struct, frozen=True):
    """`classes` is keyed by `lane` or `lane/skill`. The most particular setting wins."""

    general: dict[str, float] = {}
    classes: dict[str, dict[str, float]] = {}
    file: str | None = None

    def theta(self, action: Action, lane: str, skill: str) -> float:
        settings = DEFAULTS | self.general | self.classes.get(lane, {}) | self.classes.get(f"{lane}/{skill}", {})
        return settings[action]


def load_thresholds() -> Thresholds:
    """From `$TIERCEL_THRESHOLDS`, or else `thresholds.toml` in Tiercel's home, or else the defaults."""
    named = os.environ.get("TIERCEL_THRESHOLDS")
    path = Path(named).expanduser() if named else home() / "thresholds.toml"
    # A link that leads nowhere is an error: the owner meant something stricter than silence.
    if not named and not os.path.lexists(path):
        return Thresholds()
    try:
        return msgspec.structs.replace(parse_thresholds(read_text(path, 2**20)), file=str(path))
    except BadInput as error:
        raise error.in_file(str(path)) from None


def parse_thresholds(text: str) -> Thresholds:
    try:
        table = tomllib.loads("\n".join(text.removeprefix("\ufeff").splitlines()))
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-thresholds", f"the thresholds are not TOML: {error}", _HINT) from None
    version = table.pop("version", VERSION)
    if type(version) is not int or version != VERSION:
        message = f"`version` is {version!r}, and this release reads version {VERSION}"
        raise BadInput("bad-thresholds", message, f"Upgrade Tiercel, or write `version = {VERSION}`.")
    classes = _table(table.pop("class", {}), "class")
    return Thresholds(
        _settings(table, ""),
        {name: _settings(_table(each, f"class.{name}"), f"class.{name}.") for name, each in classes.items()},
    )


def _table(value: object, field: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise BadInput("bad-thresholds", f"`{field}` is {value!r}, which is not a table", _HINT)
    return value


def _settings(table: dict[str, object], prefix: str) -> dict[str, float]:
    settings = {}
    for action, theta in table.items():
        if action not in DEFAULTS:
            raise BadInput("bad-thresholds", f"`{prefix}{action}` is not one of {', '.join(DEFAULTS)}", _HINT)
        if isinstance(theta, bool) or not isinstance(theta, int | float) or not 0 <= theta <= 1:
            raise BadInput("bad-thresholds", f"`{prefix}{action}` is {theta!r}, not a number from 0 to 1", _HINT)
        settings[action] = float(theta)
    return settings


_HINT = 'Write lines such as `serve = 0.99`, at the top or under a heading such as `[class."structured/mixed"]`.'
