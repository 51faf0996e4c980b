"""Processes that run a caller's query, so that it can be bounded and killed."""
