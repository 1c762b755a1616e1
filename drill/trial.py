"""One seed: a scene, a fault, and a trader that is started again for as long as it is killed."""

import multiprocessing
import random
import signal
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import NamedTuple

from drill import scene, trader
from drill.faults import BROKER_FAULTS, MOMENTS, Faulty
from tiercel.base.clock import SECOND
from tiercel.base.fixed import SCALE
from tiercel.record.blotter import Fill

FAULTS = (*trader.KILLS, *BROKER_FAULTS)
_PATIENCE_SECONDS = 120
_MISSED = "the fault never struck"

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["drill.trader"])


class Verdict(NamedTuple):
    """`trouble` is any other way to fail: an error, a record that does not replay, or a fault that never struck."""

    seed: int
    fault: str
    doubled: int
    lost: int
    over_budget: int
    trouble: str | None
    kills: int
    orders: int
    fills: int

    @property
    def passed(self) -> bool:
        return not (self.doubled or self.lost or self.over_budget or self.trouble)


class Trial:
    def __init__(self, seed: int, fault: str, sabotage: Callable[[], None] | None = None) -> None:
        """`sabotage` is run in the trader before it starts, to show that the drill can fail."""
        self._seed, self._fault, self._sabotage = seed, fault, sabotage
        self._rng = random.Random(seed)
        self._child: BaseProcess | None = None
        self._kills, self._shot = 0, False
        """`_shot` tells a kill from here from the trader's own trap."""

    def run(self) -> Verdict:
        """A scene that ends before the fault's cue is played again with the earliest cue."""
        fault = self._fault
        moments = trader.KILLS[fault][-1] if fault in trader.KILLS else MOMENTS[BROKER_FAULTS[fault]]
        verdict = self._play(self._rng.randint(1, moments))
        return self._play(1) if verdict.trouble == _MISSED and verdict._replace(trouble=None).passed else verdict

    def _play(self, cue: int) -> Verdict:
        rng, fault, cues = self._rng, self._fault, {self._fault: cue}
        # Half of the scenes have a second fault, which is not counted and need not strike.
        if rng.random() < 0.5:
            second = rng.choice(list(BROKER_FAULTS))
            cues.setdefault(second, rng.randint(1, MOMENTS[BROKER_FAULTS[second]]))
        with Faulty(scene.day_of(rng), rng, cues, self._kill) as stand_in, TemporaryDirectory() as home:
            stand_in.advance(scene.START)
            # With shares of the owner's beside the plan's, the broker would not stop a sale of too many.
            stand_in.exchange.positions[scene.SHARE] = 50 * SCALE, 90 * SCALE
            trap = (fault, cues[fault]) if fault in trader.KILLS else None
            while (outcome := self._attempt(stand_in, home, trap)) is None:
                if trap and not self._shot:
                    stand_in.struck.add(fault)
                    trap = None
                self._kills, self._shot = self._kills + 1, False
                stand_in.advance(stand_in.exchange.now + rng.choice([0, 0, 1, 3, 8, 35]) * SECOND)
            (fills, trouble), books = outcome, stand_in.exchange
        lost, overbooked = books.unbooked(fills)
        trouble = trouble or (None if fault in stand_in.struck else _MISSED)
        counts = len(books.doubled) + overbooked, lost, len(books.over_budget)
        return Verdict(self._seed, fault, *counts, trouble, self._kills, len(books.orders), len(books.executions))

    def _attempt(
        self, stand_in: Faulty, home: str, trap: tuple[str, int] | None
    ) -> tuple[list[Fill], str | None] | None:
        """None if the trader was killed."""
        ours, theirs = _PROCESSES.Pipe()
        child = _PROCESSES.Process(target=trader.trade, args=(theirs, home, stand_in.endpoints, trap, self._sabotage))
        self._child = child
        child.start()
        theirs.close()
        try:
            while ours.poll(_PATIENCE_SECONDS):
                name, *arguments = ours.recv()
                if name == "done":
                    return arguments[0], arguments[1]
                ours.send(getattr(stand_in, name)(*arguments))
            return [], "the trader hung"
        except (EOFError, ConnectionError):
            child.join()
            return None if child.exitcode == -signal.SIGKILL else ([], f"the trader died with code {child.exitcode}")
        finally:
            ours.close()
            child.kill()
            child.join()

    def _kill(self) -> None:
        if self._child:
            self._shot = True
            self._child.kill()
