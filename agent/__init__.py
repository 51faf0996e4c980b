"""Turning a question into an answer."""
