"""SPARQL: compiled from plans, and run under guard on the embedded store or an endpoint."""
