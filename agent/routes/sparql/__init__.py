"""The `sparql` route: a model writes a query or a logical form, and code ties it to the graph."""
