"""The raw answers behind the published figures, which ship with the package, and files of the same form."""

from pathlib import Path

import msgspec
from msgspec import Struct

from tiercel.base.errors import BadInput, Unavailable
from tiercel.base.files import read_text, write_whole
from tiercel.reading.measurement import Measurement
from tiercel.reading.shuffle import Trial

FORMAT = 1
FOLDER = Path(__file__).with_name("answers")
HEADLINE = FOLDER / "delta-360m.json"


class _Format(Struct):
    format: int


class _File(_Format, omit_defaults=True):
    measurement: Measurement | None = None
    trial: Trial | None = None


def write_answers(path: Path, raw: Measurement | Trial) -> None:
    file = _File(FORMAT, trial=raw) if isinstance(raw, Trial) else _File(FORMAT, raw)
    write_whole(path, msgspec.json.encode(file) + b"\n")


def read_answers(path: Path) -> Measurement | Trial:
    text, hint = read_text(path, 2**28), "Give a file that `tiercel reading` wrote with --answers, unchanged."
    try:
        if (version := msgspec.json.decode(text, type=_Format).format) > FORMAT:
            message = f"these answers have format {version}, and this release reads up to {FORMAT}"
            raise Unavailable("newer-format", message, "Upgrade Tiercel.", file=str(path))
        file = msgspec.json.decode(text, type=_File)
    except msgspec.DecodeError as error:
        raise BadInput("bad-answers", f"this is no file of answers: {error}", hint, file=str(path)) from None
    if raw := file.measurement or file.trial:
        return raw
    raise BadInput("bad-answers", "the file holds no answers", hint, file=str(path))


def published() -> list[Path]:
    return sorted(FOLDER.glob("*.json"))
