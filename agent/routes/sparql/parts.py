"""The trained parts of the `sparql` route, by their names in an index."""

LOGICAL_FORM = "logical-form"
SPARQL = "sparql"
SERVED_NAME = "tkgqa-logical-form"
"""What a model server calls the adapter that writes logical forms."""
