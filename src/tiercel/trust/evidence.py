"""The evidence behind a licence that ships with the product, which anyone can replay."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from tiercel.base.canonical import canonical_bytes
from tiercel.base.errors import Refused, Unavailable
from tiercel.base.files import write_whole
from tiercel.trust.gate import Lane
from tiercel.trust.tally import Attempt
from tiercel.trust.trial import Case, Trial, six_checks

VERSION = 1
RECORD, CASES = "record.json.zst", "cases.jsonl.zst"


class Release(msgspec.Struct, frozen=True):
    """The trial that a lane passed before it shipped. The release ratifies each class that the trial covers."""

    version: int
    lane: str
    attempts: tuple[Attempt, ...]
    replay: str


def passed_trial(lane: Lane[Any], cases: Sequence[Case]) -> Trial:
    return require_passed(lane, six_checks(lane, cases))


def require_passed(lane: Lane[Any], trial: Trial) -> Trial:
    if trial.failed:
        message = f"the {lane.name} lane fails the check `{trial.failed}`: {trial.detail}"
        raise Refused("failed-check", message, "Mend the readers. No threshold waives a check.")
    return trial


def ship(lane: Lane[Any], cases: Sequence[Case]) -> Release:
    """Try a lane on held-out cases and, if it passes, write the evidence into its package."""
    trial = passed_trial(lane, cases)
    release = Release(VERSION, lane.name, trial.attempts, trial.replay)
    compressor = zstandard.ZstdCompressor(level=19, write_checksum=True)
    write_whole(_folder(lane) / CASES, compressor.compress(b"".join(canonical_bytes(case) + b"\n" for case in cases)))
    write_whole(_folder(lane) / RECORD, compressor.compress(canonical_bytes(release)))
    _release.cache_clear()
    return release


def shipped_attempts(lane: Lane[Any]) -> tuple[Attempt, ...]:
    return _release(lane.shipped, lane.name).attempts if lane.shipped else ()


def shipped_cases(lane: Lane[Any]) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines(_unpacked(_folder(lane) / CASES))


def replay_shipped(lane: Lane[Any]) -> int:
    """Run the shipped cases through today's code, require the very same results, and return how many there are."""
    trial = passed_trial(lane, shipped_cases(lane))
    release = _release(_folder(lane), lane.name)
    if (trial.attempts, trial.replay) != (release.attempts, release.replay):
        message = f"the {lane.name} lane no longer reads its evidence as it did when it was licensed"
        raise Refused("stale-evidence", message, "Reinstall Tiercel. If you changed a reader, earn the licence again.")
    return len(trial.attempts)


def _folder(lane: Lane[Any]) -> Path:
    if lane.shipped is None:
        raise Refused("no-evidence", f"no licence ships with the {lane.name} lane", "Earn one in practice.")
    return lane.shipped


@cache
def _release(folder: Path, lane: str) -> Release:
    try:
        release = msgspec.json.decode(_unpacked(folder / RECORD), type=Release)
    except msgspec.DecodeError as error:
        raise _damaged(folder, error) from None
    if (release.version, release.lane) != (VERSION, lane):
        raise _damaged(folder, f"it is format {release.version} of the {release.lane} lane")
    return release


def _unpacked(path: Path) -> bytes:
    try:
        return zstandard.decompress(path.read_bytes())
    except (OSError, zstandard.ZstdError) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, cause: object) -> Unavailable:
    message = f"the evidence for a shipped licence cannot be read: {cause}"
    return Unavailable("damaged-evidence", message, "Reinstall Tiercel.", file=str(path))
