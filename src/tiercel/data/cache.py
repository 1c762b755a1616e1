"""Where each file's checked rows wait for their days: in memory, on disk, or only in the file itself."""

from typing import Any

import numpy as np

from tiercel.base.clock import NEVER
from tiercel.data.spool import Spool
from tiercel.data.survey import Survey
from tiercel.domain.rows import Row, Rows, is_broadcast

# Files are kept after their first reading up to this size. Beyond it they are parked on disk, or else read again.
KEPT_BYTES = 32 * 2**20


class RowCache:
    """Reads every file of the survey as it is made."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._kept: dict[int, Rows] = {}
        self._sizes: dict[int, int] = {}
        self._spool = Spool()
        for number, rows in enumerate(survey.read_all()):
            self._keep(number, rows)
            self._park([number])
        self._park([])

    def rows(self, number: int, since: int = -NEVER, until: int = NEVER) -> Rows:
        """Those of one file that are stamped from `since` up to `until`."""
        if number not in self._kept:
            if (parked := self._spool.get(number, since, until)) is not None:
                return parked
            self._keep(number, self._survey.read_again(number))
        rows = self._kept[number]
        return rows.take(slice(*np.searchsorted(rows.ts, [since, until])))

    def make_room(self, needed: list[int]) -> list[tuple[int, Rows]]:
        """Returns the files that were dropped."""
        dropped = []
        spare = sorted(self._sizes.keys() - needed)
        size = sum(self._sizes[number] for number in spare)
        while size > KEPT_BYTES:
            number = spare.pop()
            size -= self._sizes.pop(number)
            dropped.append((number, self._kept.pop(number)))
        return dropped

    def _park(self, needed: list[int]) -> None:
        for dropped in self.make_room(needed):
            self._spool.put(*dropped)

    def _keep(self, number: int, rows: Rows) -> None:
        columns = (getattr(rows, name) for name in Row._fields)
        self._kept[number] = rows
        if self._survey.can_read_again(number):
            self._sizes[number] = sum(column.nbytes for column in columns if not is_broadcast(column))

    def __getstate__(self) -> dict[str, Any]:
        """Another process reads the files for itself."""
        kept = {number: rows for number, rows in self._kept.items() if number not in self._sizes}
        return self.__dict__ | {"_kept": kept, "_sizes": {}, "_spool": Spool()}
