"""Earn the structured lane's shipped licence on fresh cases: `python -m bench.structured_licence`."""

from tests.structured.problems import cases
from tiercel.solver.structured.lane import LANE
from tiercel.trust.evidence import ship
from tiercel.trust.ledger import tallies

# No test uses this seed. After mending a reader because of one of these cases, choose another.
SEED, COUNT = "held-out 1", 4200

if __name__ == "__main__":
    for skill, tally in sorted(tallies(ship(LANE, cases(SEED, COUNT)).attempts).items()):
        print(skill, tally.counts, f"floor {tally.counts.reliability:.5f}")
