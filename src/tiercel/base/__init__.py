"""Errors, fixed point, time, canonical bytes and safe files: what every package stands on."""
