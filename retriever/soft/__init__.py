"""Plans run softly: known facts score 1, and links that the embeddings predict score less."""
