"""The rows of a sheet that state facts. The others are a title or a header, or are noted as bad."""

from __future__ import annotations

import polars as pl

from indices.reading.columns import TRIPLE
from indices.reading.layout import Layout
from indices.reading.problems import Problems
from indices.reading.sheets import Sheet
from indices.reading.times import is_date
from indices.reading.values import ERRORS


def body(sheet: Sheet, layout: Layout, problems: Problems) -> pl.DataFrame:
    return _well_formed(sheet, layout, _below_header(sheet, layout, problems), problems)


def _below_header(sheet: Sheet, layout: Layout, problems: Problems) -> pl.DataFrame:
    """The rows below the title and header, less any repeats of the header."""
    rows = sheet.rows.filter(pl.col("line") >= layout.first_line)
    if layout.header is None:
        return rows
    columns = [layout.roles[role] for role in TRIPLE if role in layout.roles]
    above = sheet.rows.filter(
        pl.col("line") < layout.first_line,
        pl.col("width") >= layout.width,
        *(pl.col(str(column)) != "" for column in columns),
    )
    reason = f"looks like a fact, but the header is below, on line {layout.first_line}"
    problems.add(sheet.source, above if len(columns) > 2 else above.clear(), reason)
    return rows.filter(~pl.all_horizontal(pl.col(str(column)) == layout.header[column] for column in columns))


def _well_formed(sheet: Sheet, layout: Layout, rows: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    is_long = pl.any_horizontal(
        pl.lit(False), *(pl.col(name) != "" for name in sheet.columns[layout.width :])
    )
    is_short = pl.col("width") < layout.width
    if sheet.separator == "\t":
        # Editors trim trailing tabs. A date in the object's place means that a cell is missing instead.
        at = layout.roles.get("object", -1)
        cut = rows.filter(is_short, pl.col("width") == at + 1)[str(max(at, 0))].unique()
        is_short &= pl.col(str(max(at, 0))).is_in([cell for cell in cut if is_date(cell)])
    count = pl.format(f"has {{}} cells instead of {layout.width}", "width")
    too_many = count + "; put quotes around a cell that holds the separator"
    faults = [
        (is_short, count),
        (is_long, too_many if sheet.separator else pl.lit("has a cell with no heading")),
    ]
    faults += [
        (pl.col(str(layout.roles[role])) == "", pl.lit(f"the {role} is empty"))
        for role in TRIPLE
        if role in layout.roles
    ]
    named = [layout.roles[role] for role in TRIPLE[::2] if role in layout.roles]
    has_error = pl.any_horizontal(pl.col(str(column)).is_in(ERRORS) for column in named)
    faults.append((has_error, pl.lit("a cell holds a spreadsheet's error")))
    for is_bad, reason in faults:
        if not (bad := rows.filter(is_bad)).is_empty():
            problems.add(sheet.source, bad, reason)
            rows = rows.filter(~is_bad)
    return rows
