"""Time expressions as people write them in questions."""
