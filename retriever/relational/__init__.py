"""Runs the plans over rows, by compiling them to SQL for DuckDB. See docs/relational-plans.md."""
