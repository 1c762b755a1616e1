"""All that practice has taught the search, and its file: arrays and JSON in a zip, never a pickle."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec
import numpy as np

from tiercel.base.canonical import canonical_bytes, digest
from tiercel.base.errors import Unavailable
from tiercel.base.files import write_whole
from tiercel.solver.free.derivation import Leaf, Step
from tiercel.solver.free.extraction import Extraction
from tiercel.solver.free.features import Floats
from tiercel.solver.free.network import Network

VERSION = 1
SHIPPED = Path(__file__).with_name("pruning.zip")
_INDEX = "index.json"


class Habits(msgspec.Struct, frozen=True):
    """The part of pruning that any practice can change, with no training of the network."""

    judge: tuple[float, ...]
    patterns: frozenset[str]
    # The keys of the cases learned from, which can earn nothing in the ledger.
    seen: frozenset[str]


class _Index(msgspec.Struct):
    version: int
    vocabulary: list[str]
    habits: Habits


@dataclass(frozen=True)
class Pruning:
    vocabulary: Mapping[str, int]
    networks: list[Network]
    habits: Habits

    @cached_property
    def id(self) -> str:
        return digest(b"".join(network.weights["score"].tobytes() for network in self.networks))[:16]


def pattern(step: Step, extraction: Extraction) -> str:
    """A step without its words and numbers, such as `money rate * count amount`."""
    quantities = [
        extraction.quantities[term.index] if isinstance(term, Leaf) else None for term in (step.left, step.right)
    ]
    sides = [f"{quantity.kind} {quantity.role}" if quantity else "result" for quantity in quantities]
    return f" {step.operator} ".join(sorted(sides) if step.operator in "+*" else sides)


def as_stored(weights: Mapping[str, Floats]) -> Network:
    """A network at the precision of the file, so that what is measured is what ships."""
    return Network({name: weight.astype(np.float16).astype(np.float32) for name, weight in weights.items()})


def save(pruning: Pruning, path: Path) -> None:
    members = {_INDEX: canonical_bytes(_Index(VERSION, list(pruning.vocabulary), pruning.habits))}
    for number, network in enumerate(pruning.networks):
        for name, weight in network.weights.items():
            np.save(array := io.BytesIO(), weight.astype(np.float16), allow_pickle=False)
            members[f"{number}/{name}.npy"] = array.getvalue()
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), members[name], zipfile.ZIP_DEFLATED)
    write_whole(path, whole.getvalue())


@cache
def shipped() -> Pruning:
    return load(SHIPPED)


def load(path: Path) -> Pruning:
    try:
        with zipfile.ZipFile(path) as archive:
            if (version := msgspec.json.decode(archive.read(_INDEX))["version"]) > VERSION:
                message = f"the pruning has format {version}, and this release reads up to {VERSION}"
                raise Unavailable("newer-format", message, "Upgrade Tiercel.", file=str(path))
            index = msgspec.json.decode(archive.read(_INDEX), type=_Index)
            weights: dict[str, dict[str, Floats]] = {}
            for member in sorted(set(archive.namelist()) - {_INDEX}):
                number, name = member.removesuffix(".npy").split("/")
                weights.setdefault(number, {})[name] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile, msgspec.DecodeError) as error:
        hint = "Reinstall Tiercel, or rebuild the file with `tiercel practice --rebuild`."
        raise Unavailable("damaged-pruning", f"cannot read the pruning: {error}", hint, file=str(path)) from None
    vocabulary = {spelling: at for at, spelling in enumerate(index.vocabulary)}
    return Pruning(vocabulary, [as_stored(each) for each in weights.values()], index.habits)
