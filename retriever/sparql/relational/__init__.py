"""Compiles to SPARQL the plans over rows that it can say exactly. See docs/sparql.md."""
