"""Changing the rows of an index's tables."""
