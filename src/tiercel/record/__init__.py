"""The blotter, the profile and certification."""
