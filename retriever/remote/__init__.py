"""Graphs whose facts stay on a SPARQL endpoint."""
