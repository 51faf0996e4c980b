"""Workbooks, with each cell as its format shows it."""
