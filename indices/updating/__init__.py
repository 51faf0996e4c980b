"""Changing the facts of an index without building it again."""
