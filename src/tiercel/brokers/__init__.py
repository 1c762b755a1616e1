"""Paper brokers and live feeds."""
