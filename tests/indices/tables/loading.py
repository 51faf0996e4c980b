"""Tables as far as their typed cells, and those cells as text that a test can compare."""

import polars as pl

from indices.options import BuildOptions
from indices.progress import silent
from indices.reading.problems import Problems
from indices.tables.cells.table import read_cells
from indices.tables.content import RawTable
from indices.tables.finding.sources import find_sources


def found(*inputs, **options):
    problems = Problems()
    sources = find_sources(inputs, BuildOptions(**options), problems, silent)
    problems.settle(False)
    return sources


def saved(folder, text, name="data.csv"):
    (path := folder / name).write_text(text, encoding="utf-8")
    return path


def lines_of(raw):
    """The headings and then each row, with `|` between the cells."""
    return ["|".join(row) for row in (raw.headings, *raw.cells.drop("line").rows())]


def typed(columns, separator=",", **options):
    """From each heading to its cells, with `|` between them."""
    cells = pl.DataFrame({str(at): own.split("|") for at, own in enumerate(columns.values())})
    raw = RawTable("t", "t.csv", tuple(columns), cells.with_row_index("line", 2), separator)
    return read_cells(raw, BuildOptions(**options))


def values_of(table, position=0):
    """A cell with no value is empty, with a `?` if it is a stray and a `+` if it is ongoing."""

    def text(value):
        if isinstance(value, dict) and "amount" in value:
            return f"{value['amount']:g} {value['unit']}"
        if isinstance(value, dict):
            return f"{value['start']:%Y-%m-%d}..{value['stop']:%Y-%m-%d}"
        return f"{value.normalize():f}" if hasattr(value, "normalize") else str(value)

    values = table.rows[f"value{position}"]
    states = table.rows.get_column(f"state{position}", default=[None] * len(values))
    marks = {None: "", 1: "?", 2: "+"}
    return "|".join(marks[s] if v is None else text(v) for v, s in zip(values, states, strict=True))
