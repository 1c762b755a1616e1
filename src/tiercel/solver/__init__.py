"""Word problems: served under a licence, or refused with a reason."""
