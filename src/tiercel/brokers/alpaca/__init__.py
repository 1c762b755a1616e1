"""Alpaca behind the ports, through alpaca-py."""
