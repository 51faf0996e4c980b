"""Turns SQL queries into plans over rows, so that questions that come with SQL can train a planner."""
