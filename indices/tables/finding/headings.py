"""A table's headings, from the one or more rows that they are written in."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from indices.options import BuildOptions
from indices.reading.sheets import SEVERAL, Sheet
from indices.tables.finding.kinds import (
    Row,
    column,
    first_rows,
    is_blank,
    is_period,
    is_value,
    is_word,
    value_columns,
)
from indices.tables.finding.notes import lines_named
from indices.tables.finding.tops import after_titles, header_evidence

_MOST_ROWS = 4


@dataclass(frozen=True)
class Header:
    rows: Sequence[Row]
    """As they are written. There are none if the table starts with its data."""
    headings: Sequence[str]
    """One for each column of the sheet. They may be empty or repeated."""
    body_line: int
    """The first line that may hold data."""
    notes: Sequence[str] = ()


def find_header(sheet: Sheet, options: BuildOptions, is_expected: bool) -> Header:
    """With `is_expected`, the first row below the titles is the header, even if it looks like data."""
    rows = first_rows(sheet)
    first = last = after_titles(rows, sheet)
    is_sure = is_expected or sheet.named or options.header or options.column_flags
    if options.header is False or (not is_sure and header_evidence(rows[first], rows[first + 1 :]) < 0):
        note = f"Line {rows[first].line} was read as data, so the columns are numbered. If it is a header, "
        notes = [note + "pass --header."] * (options.header is None)
        return Header((), [""] * len(sheet.columns), rows[first].line, notes)
    if not sheet.named:
        while first and _groups(rows[first - 1], rows[first], sheet):
            first -= 1
        while last - first + 1 < _MOST_ROWS and _continues(rows[last], rows[last + 1 :], sheet):
            last += 1
    headings = _joined(rows[first : last + 1], sheet)
    if _holds_units(rows[last], rows[last + 1 :]):
        last += 1
        units = zip(headings, rows[last].cells, strict=True)
        headings = [_with_unit(heading, unit) for heading, unit in units]
    # Under headings of several rows, pandas gives the name of its index a row of its own.
    if last > first and _names_the_index(rows[last + 1 :]):
        last += 1
        headings[0] = rows[last].cells[0]
    written = rows[first : last + 1]
    notes = [f"Joined {lines_named(row.line for row in written)} as the headings."] * (len(written) > 1)
    return Header(written, headings, rows[last].line + 1, notes)


def _names_the_index(below: Sequence[Row]) -> bool:
    lone = [row for row in below if row.filled == 1 and is_word(row.cells[0])]
    return bool(lone) and lone == below[:1] and 0 in value_columns(below[1:])


def _spans(row: Row, lower: Row, sheet: Sheet) -> list[range]:
    """The columns of each cell that spans several, by being merged, repeated or followed by empty cells."""
    if row.line in sheet.merged:
        return [range(span.start, min(span.stop, len(row.cells))) for span in sheet.merged[row.line]]
    spans = []
    start = 0
    for at, cell in enumerate([*row.cells[1:], None], 1):
        if cell is None or (cell and cell != row.cells[start]) or not lower.cells[at]:
            spans += [range(start, at)] * bool(row.cells[start] and at - start > 1)
            start = at
    return spans


def _groups(upper: Row, lower: Row, sheet: Sheet) -> bool:
    """Whether a sparse row just above the headings puts them in groups, and is no title."""
    if upper.next_line < lower.line or not upper.may_be_headings or not _spans(upper, lower, sheet):
        return False
    if len({*upper.cells} - {""}) > 1:
        return len(_spans(upper, lower, sheet)) > 1 or not upper.cells[0] or not lower.cells[0]
    first_heading = next(at for at, cell in enumerate(lower.cells) if cell)
    is_repeated = len({*lower.cells} - {""}) < lower.filled
    is_merged = upper.line in sheet.merged and not any(map(is_period, lower.cells))
    return not upper.cells[first_heading] and (is_repeated or is_merged)


def _continues(upper: Row, below: Sequence[Row], sheet: Sheet) -> bool:
    """Whether the next row names the columns under the cells that span several."""
    if len(below) < 2 or not below[0].may_be_headings:
        return False
    lower, body = below[0], below[1:]
    spans = [[lower.cells[at] for at in span] for span in _spans(upper, lower, sheet)]
    if not any(len({*own}) == len(own) > 1 and not any(map(is_blank, own)) for own in spans):
        return False
    spanned = {at for span in _spans(upper, lower, sheet) for at in span}
    single = [at for at, cell in enumerate(upper.cells) if cell and at not in spanned]
    if single and all(lower.cells[at] in ("", upper.cells[at]) for at in single):
        return True
    typed = value_columns(body)
    is_unlike = all(header_evidence(_alone(lower, at), body) > 0 for at in typed if lower.cells[at])
    return is_unlike and bool(spanned.intersection(typed))


def _alone(row: Row, position: int) -> Row:
    return Row(row.line, row.width, [cell if at == position else "" for at, cell in enumerate(row.cells)])


def _joined(rows: Sequence[Row], sheet: Sheet) -> list[str]:
    levels = [list(row.cells) for row in rows]
    for cells, row, lower in zip(levels, rows, rows[1:], strict=False):
        for span in _spans(row, lower, sheet):
            cells[span.start : span.stop] = [cells[span.start]] * len(span)
    for span in sheet.merged.get(rows[-1].line, ()):
        for at in range(span.start, min(span.stop, len(levels[-1]))):
            levels[-1][at] = levels[-1][span.start]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def _holds_units(header: Row, below: Sequence[Row]) -> bool:
    """Whether the next row has words over the columns of numbers, and names nothing in the others."""
    if len(below) < 2:
        return False
    row, body = below[0], below[1:]
    typed = value_columns(body)
    units = [row.cells[at] for at in typed if row.cells[at] == "%" or re.search(r"[\w$€£¥₹]", row.cells[at])]
    units = [cell for cell in units if not is_blank(cell) or (len(cell) < 4 and not cell.isalpha())]
    if not units or any(is_value(cell) and not re.search(r"\b000\b|1,?000", cell) for cell in units):
        return False
    if row.cells == header.cells or any(row.cells[at] in column(body, at) for at in typed):
        return False
    others = [(cell, header.cells[at]) for at, cell in enumerate(row.cells) if at not in typed]
    # A lone word in the first column opens a section.
    is_lone = len({*row.cells} - {""}) == 1 and row.cells[0] and len(row.cells) > 2
    return not is_lone and all(
        not is_word(cell) or cell == heading or re.fullmatch(r"(?i)units?:?|[(\[].*[)\]]", cell)
        for cell, heading in others
    )


def _with_unit(heading: str, unit: str) -> str:
    if unit == heading or re.fullmatch(r"(?i)units?:?|[-–—]*", unit):
        return heading
    bare = re.sub(r"^[(\[](.*)[)\]]$", r"\1", unit)
    return f"{heading} ({bare})" if heading else unit


def unique_headings(headings: Iterable[str]) -> list[str]:
    """On one line each, and unlike the others in any letter case. An empty one is named by its place."""
    plain = [" ".join(heading.replace(SEVERAL, " ").split()).lstrip("_ ") for heading in headings]
    written = {heading.lower() for heading in plain}
    unique: list[str] = []
    taken: set[str] = set()
    for number, heading in enumerate(plain, 1):
        is_first = heading and heading.lower() not in taken
        unique.append(heading if is_first else free_name(heading or f"column {number}", taken | written))
        taken.add(unique[-1].lower())
    return unique


def free_name(name: str, taken: Container[str]) -> str:
    """The name, with a number after it if it is among those `taken`, which are in lower case."""
    number, free = 1, name
    while free.lower() in taken:
        free = f"{name} {(number := number + 1)}"
    return free
