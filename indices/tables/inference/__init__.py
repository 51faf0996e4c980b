"""Inferring what tables mean, from their values and, as hints, their headings."""
