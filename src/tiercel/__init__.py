"""Tiercel: a runtime for the Kestrel trading language."""

__version__ = "0.1.0"
