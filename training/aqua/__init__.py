"""Training Aqua-QA."""
