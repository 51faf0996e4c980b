"""Trains the shipped verifier."""
