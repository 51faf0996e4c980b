"""Where a sheet's facts begin, and what each column holds."""

from __future__ import annotations

from dataclasses import dataclass, field

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.cells import Sheet
from indices.reading.columns import (
    NO_COLUMN,
    TIMES,
    TRIPLE,
    find_roles,
    named_column,
    named_roles,
    sounds_like_header,
    usual_roles,
)
from indices.reading.problems import shown
from indices.reading.times import is_date, is_time_cell

_ROWS_SEARCHED = 30
_ROWS_SAMPLED = 200
_WIDEST = 5
_TIMES_BY_WIDTH = {3: (), 4: ("time",), 5: ("start", "end")}


@dataclass(frozen=True)
class Layout:
    first_line: int
    """The header's line, or that of the first fact. Anything above is a title."""
    width: int
    roles: dict[str, int]
    header: list[str] | None = None
    qualifiers: dict[str, int] = field(default_factory=dict)


def _by_position(source: str, width: int, first: int = 0) -> dict[str, int]:
    if width - first not in _TIMES_BY_WIDTH:
        raise InputError(
            f"{source} has {width - first} columns and no header that names them. Without one, the columns "
            "are subject, relation, object, and then a time or a start and an end. With one, name its "
            "columns with --subject, --relation and --object."
        )
    return {role: column for column, role in enumerate(TRIPLE + _TIMES_BY_WIDTH[width - first], first)}


def _without_header(sheet: Sheet, line: int, options: BuildOptions) -> Layout:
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


def _may_be_header(sheet: Sheet, layout: Layout) -> bool:
    """Whether the first row of a sheet with no usual header is unlike the facts below it."""
    rows = sheet.rows.filter(pl.col("line") >= layout.first_line)
    first = {role: rows[str(column)][0] for role, column in layout.roles.items()}
    rest = {role: rows[str(column)][1:] for role, column in layout.roles.items()}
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


def _check_no_time_is_missed(sheet: Sheet, layout: Layout, options: BuildOptions) -> None:
    """A column of dates with an unusual name would otherwise leave facts undated or open without a word."""
    found = layout.roles.keys() & set(TIMES)
    missing = {frozenset(): "time", frozenset({"start"}): "end", frozenset({"end"}): "start"}
    role = missing.get(frozenset(found))
    if role is None or getattr(options, role) is not None:
        return
    rows = sheet.rows.filter(pl.col("line") > layout.first_line)
    for name, column in layout.qualifiers.items():
        cells = rows[str(column)].filter(rows[str(column)] != "").head(_ROWS_SAMPLED).to_list()
        if 2 * sum(map(is_date, cells)) > len(cells):
            flags = "--time (or --start and --end)" if role == "time" else f"--{role}"
            raise InputError(
                f"{sheet.source}: the column {shown(name)} holds dates. Name it with {flags}, "
                f"or pass --{role} {NO_COLUMN} to keep it as a qualifier."
            )


def _with_header(sheet: Sheet, line: int, header: list[str], options: BuildOptions) -> Layout:
    while not header[-1]:
        header = header[:-1]
    where, listed = f"{sheet.source}:{line}", ", ".join(map(shown, header))
    for role, name in named_roles(options).items():
        if named_column(header, name) is None and not (role in TIMES and name.lower() == NO_COLUMN):
            raise InputError(f"{where}: --{role} names {shown(name)}, but the columns are {listed}.")
    roles = find_roles(header, options)
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{where}: one column is named for two roles.")
    missing = {role: column for column, role in enumerate(TRIPLE) if role not in roles}
    in_usual_places = all(roles.get(role, column) == column for column, role in enumerate(TRIPLE))
    is_clear = options.header or (len(missing) == 1 and "relation" not in missing)
    if missing and not (is_clear and in_usual_places and set(missing.values()).isdisjoint(roles.values())):
        flags = ", ".join(f"--{role}" for role in missing)
        raise InputError(f"{where}: cannot tell which column is which among {listed}. Pass {flags}.")
    roles |= missing
    qualifiers: dict[str, int] = {}
    for column, name in enumerate(header):
        if name and header.index(name) != column:
            raise InputError(f"{where}: two columns are named {shown(name)}.")
        if name and column not in roles.values():
            qualifiers[name] = column
    layout = Layout(line, max(len(header), len(TRIPLE)), roles, header, qualifiers)
    _check_no_time_is_missed(sheet, layout, options)
    return layout


def find_layout(sheet: Sheet, options: BuildOptions) -> Layout:
    rows = [(line, cells) for line, cells in sheet.first_rows(_ROWS_SEARCHED) if sum(map(bool, cells)) > 1]
    if not rows:
        raise InputError(f"{sheet.source} has no row with a subject, a relation and an object.")
    if options.header is False:
        if named_roles(options):
            raise InputError("Columns cannot be named by flag in a file that has no header.")
        return _without_header(sheet, rows[0][0], options)
    for line, cells in rows:
        if find_roles(cells, options).keys() >= set(TRIPLE):
            return _with_header(sheet, line, cells, options)
    line, cells = next((row for row in rows if sum(map(bool, row[1])) >= len(TRIPLE)), rows[0])
    is_header = len(usual_roles([cell for cell in cells if len(cell) > 1])) > 1 and not any(
        map(is_date, cells)
    )
    if options.header or named_roles(options) or is_header:
        return _with_header(sheet, line, cells, options)
    layout = _without_header(sheet, rows[0][0], options)
    if _may_be_header(sheet, layout):
        raise InputError(
            f"{sheet.source}:{layout.first_line}: cannot tell whether {', '.join(map(shown, rows[0][1]))} "
            "is a header. If it is, name the columns with --subject, --relation and --object, or pass "
            "--header to take them in that order. If it is a fact, pass --no-header."
        )
    return layout
