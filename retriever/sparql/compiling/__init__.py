"""Plans as SPARQL 1.1. docs/sparql.md describes the queries."""
