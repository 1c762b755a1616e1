"""The engine beside its peers, on one tape with one strategy: `python -m bench.speed`."""
