"""Vectors of entities, relations and times, from which missing links are predicted."""
