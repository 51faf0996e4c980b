"""One long-form file as a table of facts whose terms are still text."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.cells import Sheet, read_sheet
from indices.reading.columns import TIMES, TRIPLE
from indices.reading.layout import Layout, find_layout
from indices.reading.problems import Problems
from indices.reading.times import is_date, with_times


def _body(sheet: Sheet, layout: Layout, problems: Problems) -> pl.DataFrame:
    """The rows below the title and header, less any repeats of the header."""
    rows = sheet.rows.filter(pl.col("line") >= layout.first_line)
    if layout.header is None:
        return rows
    triple = {str(layout.roles[role]): layout.header[layout.roles[role]] for role in TRIPLE}
    above = sheet.rows.filter(
        pl.col("line") < layout.first_line,
        pl.col("width") >= layout.width,
        *(pl.col(c) != "" for c in triple),
    )
    problems.add(
        sheet.source, above, f"looks like a fact, but the header is below, on line {layout.first_line}"
    )
    return rows.filter(~pl.all_horizontal(pl.col(column) == name for column, name in triple.items()))


def _well_formed(sheet: Sheet, layout: Layout, rows: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    is_long = pl.any_horizontal(
        pl.lit(False), *(pl.col(name) != "" for name in sheet.columns[layout.width :])
    )
    is_short = pl.col("width") < layout.width
    if sheet.separator == "\t":
        # Editors trim trailing tabs. A date in the object's place means that a cell is missing instead.
        objects = pl.col(str(layout.roles["object"]))
        cut = rows.filter(is_short, pl.col("width") == layout.roles["object"] + 1).select(objects.unique())
        is_short &= objects.is_in([cell for cell in cut.to_series() if is_date(cell)])
    count = pl.format(f"has {{}} cells instead of {layout.width}", "width")
    problems.add(sheet.source, rows.filter(is_short), count)
    problems.add(
        sheet.source, rows.filter(is_long), count + "; put quotes around a cell that holds the separator"
    )
    rows = rows.filter(~is_short & ~is_long)
    for role in TRIPLE:
        is_empty = pl.col(str(layout.roles[role])) == ""
        problems.add(sheet.source, rows.filter(is_empty), f"the {role} is empty")
        rows = rows.filter(~is_empty)
    return rows


def _qualifiers(layout: Layout) -> pl.Expr:
    """A JSON object of the row's further cells that are not empty."""
    pairs = [
        pl.when(pl.col(str(column)) != "").then(
            pl.struct(pl.col(str(column)).alias(name)).struct.json_encode().str.slice(1).str.head(-1)
        )
        for name, column in sorted(layout.qualifiers.items())
    ]
    return "{" + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}" if pairs else pl.lit("{}")


def read_rows(path: Path, source: str, options: BuildOptions, problems: Problems) -> pl.DataFrame:
    """The columns `line`, the triple, `qualifiers`, `semicolons`, and those that `with_times` adds."""
    sheet = read_sheet(path, source, options.encoding, len(TRIPLE), problems)
    layout = find_layout(sheet, options)
    rows = _well_formed(sheet, layout, _body(sheet, layout, problems), problems).select(
        "line",
        *(pl.col(str(layout.roles[role])).alias(role) for role in TRIPLE + TIMES if role in layout.roles),
        qualifiers=_qualifiers(layout),
        semicolons=pl.lit(sheet.separator == ";"),
    )
    if rows.is_empty():
        problems.stop_if_any()
        raise InputError(f"{source} has a header and no facts.")
    return with_times(rows, source, options, problems)
