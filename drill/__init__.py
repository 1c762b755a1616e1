"""Seeded faults against the stand-in broker, judged by the stand-in's own books."""
