"""The shape of the query that a question calls for, predicted from its words and its part of the graph."""
