"""Fitting models and storing them in an index."""
