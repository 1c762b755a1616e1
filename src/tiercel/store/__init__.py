"""Durable bytes and their index."""
