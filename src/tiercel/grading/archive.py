"""Grades in the store, each with all that it takes to run it again."""

from msgspec import Struct

from tiercel.base.errors import BadInput
from tiercel.engine.settings import Settings
from tiercel.grading.results import Grade
from tiercel.record.archive import Origin
from tiercel.record.profile import Profile
from tiercel.store.store import Kind, Store


class StoredGrade(Struct, frozen=True):
    """`text` is what was played, with its GRADE statement."""

    grade: Grade
    text: str
    origin: Origin
    settings: Settings
    profile: Profile


GRADE = Kind("grade", StoredGrade, version=1)


def find_grade(store: Store, wanted: str) -> StoredGrade:
    """By its id, or by at least four characters from the start of it."""
    found = list(store.items(GRADE, wanted.strip().lower())) if len(wanted.strip()) >= 4 else []
    if len(found) != 1:
        message = f"{len(found) or 'no'} grades have an id that starts with {wanted!r}"
        raise BadInput("unknown-grade", message, "Give at least four characters of an id that `tiercel grade` printed.")
    return found[0][1]
