"""Generate problems in controlled English, one JSON line each, with no two of the same plot.

python -m bench.english_cases SEED COUNT

Nothing here runs a reader, so no case is kept or dropped for how it fares.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from bench.english_stories import holdings, quantities, trading
from bench.english_stories.telling import Story, Told, Unsound, decimal, sound

KINDS = (
    *(holdings.counts, holdings.backwards, holdings.comparisons, holdings.labels, holdings.measures, holdings.shopping),
    *(quantities.named, quantities.formulas, quantities.prices, quantities.qualities, quantities.paces),
    *(trading.sizing, trading.exposure, trading.results, trading.round_trips, trading.levels),
)
# A kind that gives no new plot in this many draws has run out.
PATIENCE = 2000


def cases(seed: int) -> Iterator[dict[str, str]]:
    """The kinds take turns, so that no one of them earns the licence for the rest."""
    streams = [_cases_of(kind, Random(f"{seed} {kind.__name__}")) for kind in KINDS]
    while batch := [case for stream in streams for case in islice(stream, 1)]:
        yield from batch


def _cases_of(kind: Callable[[Story], Told], random: Random) -> Iterator[dict[str, str]]:
    plots, misses = set(), 0
    while misses < PATIENCE:
        story, misses = Story(random), misses + 1
        try:
            question, answer = kind(story)
            sound(answer)
        except Unsound:
            continue
        if (plot := tuple(story.plot)) not in plots:
            plots.add(plot)
            misses = 0
            text = " ".join([*story.sentences, question])
            yield {"topic": kind.__name__, "question": text, "answer": f"{decimal(answer):f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    for case in islice(cases(options.seed), options.count):
        print(json.dumps(case))


if __name__ == "__main__":
    main()
