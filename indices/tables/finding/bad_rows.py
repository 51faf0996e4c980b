"""Rows with too many or too few cells, or with a cell that could not be read."""

from __future__ import annotations

import re
from collections.abc import Sequence

import polars as pl

from indices.reading.problems import Problems
from indices.reading.sheets import Sheet
from indices.tables.finding.bodies import Body, as_rows
from indices.tables.finding.kinds import ROWS_SAMPLED, column, holds_values, is_value
from indices.tables.finding.notes import lines_named


def drop_bad_rows(body: Body, sheet: Sheet, width: int, problems: Problems) -> None:
    """A short row is padded, unless it seems to lack a cell before its end."""
    faults = {
        line: sheet.faults[line]
        for line in body.rows["line"].filter(body.rows["line"].is_in(list(sheet.faults)))
    }
    problems.add_lines(sheet.source, faults)
    is_bad = pl.col("line").is_in(list(faults))
    if sheet.separator:
        is_long = pl.any_horizontal(False, *(pl.col(name) != "" for name in body.columns[width:]))
        is_broken = _is_broken(body, width)
        count = pl.format(f"has {{}} cells instead of {width}", "width")
        advice = "; put quotes around a cell that holds the separator"
        problems.add(sheet.source, body.rows.filter(is_long), count + advice)
        problems.add(sheet.source, body.rows.filter(is_broken), count)
        is_bad |= is_long | is_broken
        padded = body.rows.filter(pl.col("width") < width, ~is_bad)["line"]
        if len(padded) and sheet.separator != "\t":
            body.notes.append(f"Took the cells missing from the end of {lines_named(padded)} for empty.")
    if body.rows.select(is_bad.any()).item():
        body.rows = body.rows.filter(~is_bad)


def _is_broken(body: Body, width: int) -> pl.Expr:
    """A short row whose last cell is not of its column's kind, or two that a line break made of one."""
    is_short = pl.col("width") < width
    if not body.rows.select(is_short.any()).item():
        return pl.lit(False)
    full = as_rows(body.rows.filter(~is_short).head(ROWS_SAMPLED))
    halves = [(pl.col("width") + pl.col("width").shift(step) == width + 1) for step in (1, -1)]
    whole = body.rows.select((~is_short).mean()).item()
    broken = [half.fill_null(False) & pl.lit(whole > 0.5) & (pl.col("width") > 1) for half in halves]
    for at in range(width - 1):
        own, later = column(full, at), [column(full, after) for after in range(at + 1, width)]
        cell, is_last = pl.col(str(at)), pl.col("width") == at + 1
        if holds_values(own):
            fits = cell.str.contains(_shapes(own)) | ~cell.str.contains(_shapes(later[0]))
            broken.append(is_last & (cell != "") & ~fits)
        elif own and not any(map(is_value, own)) and any(map(holds_values, later)):
            broken.append(is_last & cell.str.contains(r"^\W*\d[\d\W]*$"))
    return is_short & pl.any_horizontal(False, *broken)


def _shapes(cells: Sequence[str]) -> str:
    """A pattern for cells with the same runs of digits, letters and signs as one of these."""
    runs = (re.findall(r"\d[\d.,]*|[^\W\d][^\d]*|.", cell) for cell in cells)
    shapes = {
        "".join(
            r"\d[\d.,]*" if run[0].isdigit() else r"\w\D*" if run[0].isalpha() else r"[\W_]" for run in own
        )
        for own in runs
    }
    return f"^(?:{'|'.join(sorted(shapes, key=len)[:20])})$"
