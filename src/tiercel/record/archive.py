"""Runs in the store. A run's id is the hash of its bus, so the same run is kept once."""

import datetime
from decimal import Decimal

from msgspec import Struct

from tiercel.base.canonical import identity
from tiercel.engine.fills import TOUCH_CHANCE
from tiercel.engine.settings import EXPECTED
from tiercel.market.tape.options import TapeOptions
from tiercel.record.profile import FillStamp, Profile
from tiercel.store.store import Kind


class Origin(Struct, frozen=True):
    """Where a run's tape was read from, for a replay. A data frame has no path."""

    paths: tuple[str, ...] = ()
    options: TapeOptions = TapeOptions()
    actions: str | None = None


class StoredRun(Struct, frozen=True):
    """Its bus is the blob of the same id."""

    run_id: str
    dates: tuple[datetime.date, ...]
    plans: tuple[str, ...]
    pnl: Decimal
    profile: Profile
    origin: Origin


class StoredInstance(Struct, frozen=True):
    """Runs of several days that were asked for together."""

    instance_id: str
    run_ids: tuple[str, ...]


RUN = Kind("run", StoredRun, version=1)
INSTANCE = Kind("instance", StoredInstance, version=1)


def fill_stamp(model: str) -> FillStamp:
    """`strict-cross-v1` has the name `strict-cross` and the version `v1`."""
    name, _, version = model.rpartition("-")
    return FillStamp(
        name or model, version if name else "v1", identity({"touch_chance": TOUCH_CHANCE} if model == EXPECTED else {})
    )
