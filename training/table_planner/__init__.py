"""Trains the scorer and the verifier of the planner over tables."""
