"""Instruments, calendars, tapes, series and pricing."""
