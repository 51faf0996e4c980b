"""The local planner over tables. docs/planner.md describes its steps."""
