"""Fitting the local planner: the shipped weights, and their adaptation to one graph."""
