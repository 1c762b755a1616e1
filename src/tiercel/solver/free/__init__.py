"""The free-text lane: extract quantities, search derivations, eliminate those that fail a test."""
