"""A learned check that a plan says what its question says."""
