"""The layout of a sheet whose columns have no names."""

from __future__ import annotations

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import TIMES, TRIPLE, sounds_like_header
from indices.reading.layout import OTHER_SHAPES, Layout
from indices.reading.sheets import Sheet
from indices.reading.times import is_date, is_time_cell

_WIDEST = 5
_TIMES_BY_WIDTH = {3: (), 4: ("time",), 5: ("start", "end")}


def _by_position(source: str, width: int, first: int = 0) -> dict[str, int]:
    if width - first not in _TIMES_BY_WIDTH:
        raise InputError(
            f"{source} has {width - first} columns and no header that names them. Without one, the columns "
            "are subject, relation, object, and then a time or a start and an end. With one, name its "
            f"columns with --subject, --relation and --object. {OTHER_SHAPES}"
        )
    return {role: column for column, role in enumerate(TRIPLE + _TIMES_BY_WIDTH[width - first], first)}


def without_header(sheet: Sheet, line: int, options: BuildOptions) -> Layout:
    rows = sheet.rows.filter(pl.col("line") >= line)
    used = [int(column) for column in sheet.columns if (rows[column] != "").any()]
    first, last = used[0], used[-1]
    widths = rows["width"].filter(rows["width"] >= len(TRIPLE))
    width = max(widths.mode().to_list(), default=len(TRIPLE))
    # Editors trim trailing tabs, so a last column of times may be missing from most rows.
    if sheet.separator == "\t" and last >= width and all(map(is_time_cell, rows[str(last)].unique())):
        width = last + 1
    if width - first > _WIDEST:
        width = min(width, max(last + 1, first + _WIDEST))
    layout = Layout(line, width, _by_position(sheet.source, width, first))
    if layout.roles.get("start") == last and not options.open_end:
        raise InputError(
            f"{sheet.source} has no header and its fifth column is always empty. Pass --open-end point if "
            "the facts are events, or --open-end ongoing if they still hold."
        )
    return layout


def may_be_header(sheet: Sheet, layout: Layout) -> bool:
    """Whether the first row of a sheet with no usual header is unlike the facts below it."""
    rows = sheet.rows.filter(pl.col("line") >= layout.first_line)
    first = {role: rows[str(column)][0] for role, column in layout.roles.items()}
    rest = {role: rows[str(column)][1:] for role, column in layout.roles.items()}
    if is_date(first["relation"]) and is_date(first["object"]) and not first["subject"].isdigit():
        return True
    if any(is_date(first[role], plain_years=True) for role in TIMES if role in first):
        return False
    if first["relation"] in rest["relation"]:
        return False
    words = [first[role] for role in TIMES if role in first and not is_time_cell(first[role])]
    if any(word[0].isalpha() for word in words) or sounds_like_header([first[role] for role in TRIPLE]):
        return True
    is_alone = all(first[end] not in rest[other] for end in TRIPLE[::2] for other in TRIPLE[::2])
    is_undated = len(first) == len(TRIPLE)
    others_recur = rows.height > 5 and 20 * rest["relation"].is_unique().sum() < rows.height
    return is_undated and is_alone and others_recur
