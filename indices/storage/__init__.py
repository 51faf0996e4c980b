"""The on-disk format: immutable array files named by a manifest."""
