"""RDF in and out. docs/rdf.md describes the time model."""
