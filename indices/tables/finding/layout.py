"""A sheet, laid out as people write tables, as headings and rows of data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from indices.options import BuildOptions
from indices.reading.cells import NO_SEPARATOR
from indices.reading.problems import Problems
from indices.reading.sheets import Sheet
from indices.tables.content import RawTable
from indices.tables.finding.bad_rows import drop_bad_rows
from indices.tables.finding.bodies import (
    SECTION,
    Body,
    as_rows,
    drop_descriptions,
    drop_footnotes,
    drop_page_furniture,
    drop_repeated_header,
    take_sections,
)
from indices.tables.finding.groups import fill_labels_down, take_outline
from indices.tables.finding.headings import Header, find_header, unique_headings
from indices.tables.finding.notes import left_out, lines_named
from indices.tables.finding.summaries import drop_margins, drop_statistics
from indices.tables.finding.totals import drop_totals

_NO_HEADING = re.compile(r"(Unnamed: \d+|__index_level_\d__|\.\.\.1)?")
"""What data frames call the column of their row numbers."""
_AS_TEXT = r"""^'([0-9][-0-9]{2,})$|^="([^"]*)"$"""


def table_of(sheet: Sheet, name: str, options: BuildOptions, is_known: bool, problems: Problems) -> RawTable:
    """`is_known` says that the sheet has the headings of a table that is already in the index."""
    header = find_header(sheet, options, is_known)
    top = header.rows[0].line if header.rows else header.body_line
    above, start = (sheet.rows["line"].search_sorted(line) for line in (top, header.body_line))
    body = Body(sheet.rows[start:], [*left_out(sheet.rows[:above], "a title"), *header.notes])
    headings = _aligned(header, body, sheet)
    drop_repeated_header(body, header, next(iter(as_rows(sheet.rows[:above].tail(1))), None))
    if not sheet.named:
        drop_page_furniture(body)
        drop_descriptions(body, header)
        drop_footnotes(body)
        take_sections(body, sheet, len(headings))
        drop_statistics(body)
    drop_margins(body)
    drop_totals(body)
    drop_bad_rows(body, sheet, len(headings), problems)
    if not sheet.named:
        fill_labels_down(body)
        take_outline(body)
    rows = _without_text_marks(body)
    kept = [
        at for at, heading in enumerate(headings) if _is_kept(heading, rows[str(at)], at, header, body.notes)
    ]
    names, cells = [headings[at] for at in kept], [pl.col(str(at)) for at in kept]
    for level, sections in enumerate(body.sections):
        rows = rows.join_asof(sections.rename({SECTION: f"level{level}"}), on="line", check_sortedness=False)
        names, cells = [*names, SECTION], [*cells, pl.col(f"level{level}").fill_null("")]
    if len(hidden := rows["line"].filter(rows["line"].is_in(list(sheet.hidden)))):
        body.notes.append(f"Read {lines_named(hidden)}, which the workbook hides.")
    unique = unique_headings(names)
    table = RawTable(
        name=name,
        source=sheet.source,
        headings=tuple(unique),
        cells=rows.select("line", *(cell.alias(str(at)) for at, cell in enumerate(cells))),
        separator="" if sheet.separator == NO_SEPARATOR else sheet.separator,
        exact=sheet.exact,
        declared_types={
            own: sheet.types[at] for own, at in zip(unique, kept, strict=False) if at in sheet.types
        },
    )
    return replace(table, notes=tuple(body.notes))


def _without_text_marks(body: Body) -> pl.DataFrame:
    """Exports write `'02134` or `="02134"` so that a spreadsheet keeps the zero."""
    top = body.rows.head(1000)
    marked = [name for name in body.columns if top[name].str.contains(_AS_TEXT).any()]
    return body.rows.with_columns(pl.col(marked).str.replace(_AS_TEXT, "$1$2"))


def _aligned(header: Header, body: Body, sheet: Sheet) -> Sequence[str]:
    """A heading for each column that a row may fill. In a delimited file, a cell beyond them is a fault."""
    if not sheet.separator:
        return header.headings
    sample = body.sample()
    usual = max(body.rows["width"].head(len(sample)).mode(), default=1)
    if not header.rows:
        return header.headings[:usual]
    width = max(row.width for row in header.rows)
    is_numbered = len(sample) > 1 and all(row.cells[0] == str(at) for at, row in enumerate(sample, 1))
    is_shifted = usual == width + 1 and any(row.cells[width] for row in sample)
    # R writes no heading, not even an empty one, over its row numbers.
    if is_numbered and is_shifted and not re.search(r"(?i)id$|n[or]\b|#|rank", header.headings[0]):
        return ["", *header.headings[:width]]
    return header.headings[:width]


def _is_kept(heading: str, cells: pl.Series, position: int, header: Header, notes: list[str]) -> bool:
    """A column without a heading is left out if it is empty, or only numbers the rows."""
    if not _NO_HEADING.fullmatch(heading):
        return True
    if (cells == "").all():
        return False
    numbers = cells.cast(pl.Int64, strict=False)
    if not header.rows or (position and not heading) or numbers.has_nulls() or not numbers.is_unique().all():
        return True
    # A frame that was filtered or sorted keeps its row numbers, but years and codes start higher.
    if numbers.gt(max(len(numbers), 100)).all():
        return True
    notes.append(f"Left out column {position + 1}, which has no heading and numbers the rows.")
    return False
