"""The structured lane: relations given as JSON, read twice and checked by z3."""
