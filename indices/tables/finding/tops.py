"""The top of a sheet: where its titles end, and whether the row after them is a header."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from indices.reading.columns import is_heading_word
from indices.reading.sheets import Sheet
from indices.tables.finding.kinds import (
    Row,
    column,
    counts_up,
    holds_values,
    is_band,
    is_blank,
    is_period,
    is_value,
)

_ROWS_SEARCHED = 40


def after_titles(rows: Sequence[Row], sheet: Sheet) -> int:
    """The position of the table's own first row."""
    if sheet.named:
        return 0
    for at in range(first := _after_comments(rows), min(len(rows) - 1, first + _ROWS_SEARCHED)):
        if not _is_title(rows[at], rows[at + 1 :]):
            return at
    return len(rows) - 1 if len(rows) <= _ROWS_SEARCHED and rows[-1].filled > 1 else 0


def _after_comments(rows: Sequence[Row]) -> int:
    """Lines that start with `#`. The last one may be the header, and a lone `#` may be a heading."""
    count = next((at for at, row in enumerate(rows) if not re.match(r"#(?!\w*\d)", row.cells[0])), 0)
    is_header = count and rows[count - 1].width == rows[count].width and rows[count - 1].filled > 1
    return count - bool(is_header and (count == 1 or not rows[count].may_be_headings))


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """A title, or a line such as `Exported,2021-05-04`, is emptier than the table or is set apart from it."""
    fullest = max(other.filled for other in below)
    following = next((other for other in below if 2 * other.filled > fullest and other.filled > 1), below[0])
    block = [row, *below[: below.index(following) + 1]]
    is_apart = any(upper.next_line < lower.line for upper, lower in pairwise(block))
    is_spaced = all(upper.next_line < lower.line for upper, lower in pairwise(below[:4]))
    if fullest == 1:
        return row.filled == 1 and is_apart and not is_spaced
    if row.filled == 1 or (row.filled > 2 and len({*row.cells} - {""}) == 1 and following.may_be_headings):
        # Over a data frame's row labels there is no heading.
        return not (fullest == 2 and not row.cells[0] and not _are_words(below[0]))
    if not following.may_be_headings:
        # Pairs such as `Region,North` are as full as a narrow table, whose header is then further down.
        return row.filled == 2 and _has_later_header(row, below)
    if 2 * row.filled <= following.filled or row.width < min(
        following.width, median_high(other.width for other in below)
    ):
        return is_apart or not row.may_be_headings or _heads(following, below)
    if is_apart and not is_spaced and _heads(following, below):
        return True
    return row.filled == 2 and _has_later_header(row, below)


def _are_words(row: Row) -> bool:
    return not any(map(is_value, row.cells))


def _heads(row: Row, rows: Sequence[Row]) -> bool:
    """Whether one of the rows is clearly a header for those after it."""
    return header_evidence(row, rows[rows.index(row) + 1 :]) > 0


def _has_later_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether this row opens a short block of labels and values, after which the table starts."""
    for upper, lower in zip([row, *below], below[:10], strict=False):
        if upper.filled > 2:
            break
        if lower.filled > 2 or upper.next_line < lower.line:
            is_labelled = row.cells[0].endswith(":") or not _are_words(row) or lower.filled > 2
            return is_labelled and lower.may_be_headings and _heads(lower, below)
    return False


def header_evidence(row: Row, below: Sequence[Row]) -> int:
    """How many of the row's cells are unlike those under them, less how many are like them."""
    # A header that is repeated further down is no evidence that it is data.
    below = [other for other in below if other.cells != row.cells]
    numbers = [cell for cell in row.cells if cell.isdecimal()]
    is_count = len(numbers) > 2 and counts_up(numbers)
    return sum(
        1 if is_count and cell in numbers else _evidence(cell, column(below, at))
        for at, cell in enumerate(row.cells)
        if not is_blank(cell)
    )


def _evidence(cell: str, under: Sequence[str]) -> int:
    if is_band(cell) and under and not any(map(is_band, under)) and not is_period(cell):
        return 1
    if is_value(cell):
        if is_period(cell) and under:
            return -1 if 2 * sum(map(is_period, under[:10])) > len(under[:10]) else 1
        is_numbered = cell[-1].isalpha() and not any(other[-1].isalpha() for other in under)
        return -1 if not under or (holds_values(under) and not is_numbered) else 0
    if holds_values(under) or is_heading_word(cell):
        return 1
    if cell in under:
        return -1
    return int(bool(under) and _style(cell) not in map(_style, under))


def _style(cell: str) -> tuple[bool, bool]:
    """Whether it starts in lower case, and whether it has a digit."""
    return cell[0].islower(), bool(re.search(r"\d", cell))
