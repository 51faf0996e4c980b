"""Training the graph embeddings."""
