"""Exact, cited answers to English questions over temporal knowledge graphs."""
