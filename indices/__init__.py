"""What is stored: times, facts, names, their vectors and the on-disk format."""
