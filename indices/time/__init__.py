"""Time values and their written forms."""
