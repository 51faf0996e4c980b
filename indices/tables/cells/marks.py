"""Whether a column's numbers have a decimal point or a decimal comma."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from indices.reading.numbers import WELL_FORMED
from indices.tables.cells.headings import Heading


@dataclass(frozen=True)
class MarkEvidence:
    """What one column shows."""

    decimal_comma: bool | None = None
    two_way: str | None = None
    """Digits such as `1,234`, which are a number with either mark."""


def mark_evidence(digits: pl.Series, heading: Heading, separator: str) -> MarkEvidence:
    """`digits` has those of the cells that are numbers and were stored as text."""
    marked = digits.filter(digits.str.contains_any([".", ","]))
    if marked.is_empty():
        return MarkEvidence()
    as_point, as_comma = (marked.str.contains(WELL_FORMED[comma]) for comma in (False, True))
    two_way = marked.filter(as_point & as_comma)
    points, commas = (as_point & ~as_comma).sum(), (as_comma & ~as_point).sum()
    example = two_way[0] if len(two_way) else None
    has_commas = two_way.str.contains(",", literal=True)
    if commas == 1 and has_commas.sum() >= 3 and separator == ",":
        # One slip, such as `12,34`, does not turn thousands into fractions.
        return MarkEvidence(False, example)
    if points != commas:
        return MarkEvidence(commas > points, example)
    if example and (has_commas.all() or not has_commas.any()):
        # With three decimal places 950 would be `950,000`, and without trailing zeros `1,200` would be `1,2`.
        is_grouped = two_way.str.ends_with("0").any() and digits.str.contains("^[1-9][0-9]{2}$").any()
        if is_grouped or (has_commas.all() and heading.is_count and not heading.power):
            return MarkEvidence(not has_commas.all(), example)
    return MarkEvidence(None, example)


def table_mark(columns: Iterable[MarkEvidence], separator: str) -> bool | None:
    """For a column that does not show its own mark. Those who write decimal commas save with semicolons."""
    shown = {column.decimal_comma for column in columns} - {None}
    if len(shown) == 1:
        return shown.pop()
    return False if separator == "," and not shown else None
