"""Wording for what was left out of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import polars as pl

from indices.reading.problems import shown

_LISTED = 8


def listed(items: Sequence[str]) -> str:
    if len(items) > _LISTED:
        return f"{', '.join(items[:_LISTED])} and {len(items) - _LISTED:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def lines_named(lines: Iterable[int]) -> str:
    numbers = list(map(str, lines))
    return f"line{'s' * (len(numbers) > 1)} {listed(numbers)}"


def left_out(rows: pl.DataFrame, what: str) -> list[str]:
    """A note, if there are any rows, that quotes the first of them."""
    if rows.is_empty():
        return []
    first = ", ".join(dict.fromkeys(filter(None, rows.drop("line", "width").row(0))))
    return [f"Left out {lines_named(rows['line'])} as {what}: {shown(first)}."]
