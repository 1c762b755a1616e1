"""A plan read back against its author's stated intent."""
