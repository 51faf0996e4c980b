"""The ways of answering a question. None imports another."""
