"""Frames, and the renderers that turn them into one screen."""
