"""The wake loop, and blinding."""
