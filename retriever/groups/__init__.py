"""Searching the grouped facts by meaning."""
