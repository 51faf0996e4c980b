"""Reads the cells of a table as people write them, a column at a time."""
