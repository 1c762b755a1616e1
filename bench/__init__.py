"""Measurements behind the figures in docs/. Each script says how to run it."""
