"""The exact executor: plans run over the columns of a local index."""
