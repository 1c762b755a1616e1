"""What a run comes to, over all its days, and how stored runs are shown."""

import datetime
from decimal import Decimal

from msgspec import Struct

from tiercel.record.blotter import Adjustment, Fill, PlanDay, Refusal, Remark, Settlement
from tiercel.record.certification import Certification, Rankable
from tiercel.record.profile import Profile


class DayResult(Struct, frozen=True):
    date: datetime.date
    run_id: str
    zone: str
    pnl: Decimal
    pnl_r: Decimal
    plans: list[PlanDay]


class RunResult(Struct, frozen=True):
    """Money is in dollars, after fees. Times are ISO 8601 in UTC, to the nanosecond."""

    run_id: str
    pnl: Decimal
    pnl_r: Decimal
    fees: Decimal
    fills: list[Fill]
    settlements: list[Settlement]
    adjustments: list[Adjustment]
    refusals: list[Refusal]
    remarks: list[Remark]
    days: list[DayResult]
    fill: str
    r_usd: Decimal
    author: str
    notes: list[str]
    """What was assumed about the tape, and what limits the result."""


class Listed(Struct, frozen=True):
    run_id: str
    first: datetime.date
    last: datetime.date
    days: int
    plans: list[str]
    pnl: Decimal
    fill: str
    author: str


class Runs(Struct, frozen=True):
    runs: list[Listed]
    total: int


class ShownRun(RunResult, frozen=True):
    """`texts` is all that was armed. Of several days, `profile` is the weakest's and `cell_key` the sequence's."""

    config_id: str
    cell_config_id: str
    cell_key: str
    texts: list[str]
    profile: Profile
    certification: Certification
    rankable: Rankable
