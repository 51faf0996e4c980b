"""Finding a sheet's header, and from it and the flags the layout."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import (
    NO_COLUMN,
    TIMES,
    TRIPLE,
    column_key,
    find_roles,
    named_column,
    named_roles,
    usual_roles,
)
from indices.reading.headerless import may_be_header, without_header
from indices.reading.layout import OTHER_SHAPES, Layout
from indices.reading.problems import shown
from indices.reading.sheets import Sheet
from indices.reading.times import is_date
from indices.storage.segments import TableFlags

_ROWS_SEARCHED = 30
_ROWS_SAMPLED = 200

Row = tuple[int, list[str]]


def find_layout(sheet: Sheet, options: BuildOptions) -> Layout:
    rows = _candidates(sheet)
    if not rows:
        raise InputError(f"{sheet.source} has no row with a subject, a relation and an object.")
    if options.header is False:
        if options.column_flags:
            raise InputError("Columns cannot be named by flag in a file that has no header.")
        return without_header(sheet, max(rows[0][0], 1), options)
    if sheet.named:
        return _with_header(sheet, *rows[0], options)
    for line, cells in rows:
        if find_roles(cells, options).keys() >= set(TRIPLE):
            return _with_header(sheet, line, cells, options)
    if options.column_flags:
        return _with_header(sheet, *_flagged_header(rows, options), options)
    line, cells = next((row for row in rows if _filled(row) >= len(TRIPLE)), rows[0])
    usual = usual_roles([cell for cell in cells if len(cell) > 1])
    if options.header or (len(usual) > 1 and not any(map(is_date, cells))):
        return _with_header(sheet, line, cells, options)
    layout = without_header(sheet, rows[0][0], options)
    if may_be_header(sheet, layout):
        raise InputError(
            f"{sheet.source}:{layout.first_line}: cannot tell whether {_listed(rows[0][1])} "
            "is a header. If it is a fact, pass --no-header. If it is a header, name the columns with "
            f"--subject, --relation and --object, or pass --header to take them in that order. {OTHER_SHAPES}"
        )
    return layout


def with_earlier_flags(sheet: Sheet, options: BuildOptions, earlier: Sequence[TableFlags]) -> BuildOptions:
    """Where no flag names a column, a table is read as the latest one with most of its header was."""
    for table in () if options.column_flags or options.header is False else reversed(earlier):
        for _, cells in _candidates(sheet):
            own, other = (
                {column_key(name) for name in names if name and not is_date(name)}
                for names in (cells, table.header)
            )
            is_plain = usual_roles(cells).keys() >= set(TRIPLE) and own != other
            if 2 * len(own & other) > len(own) and not is_plain:
                flags: dict[str, Any] = table.flags | {
                    "ignore": _present(cells, table.flags.get("ignore", ()))
                }
                return replace(options, **flags)
    return options


def _present(header: list[str], names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if named_column(header, name) is not None)


def _candidates(sheet: Sheet) -> list[Row]:
    return [row for row in sheet.first_rows(_ROWS_SEARCHED) if _filled(row) > 1]


def _filled(row: Row) -> int:
    return sum(map(bool, row[1]))


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(map(shown, cells[:_ROWS_SEARCHED])) + "..." * (len(cells) > _ROWS_SEARCHED)


def _flagged_header(rows: list[Row], options: BuildOptions) -> Row:
    """The first row with the most of the named columns. A title is much emptier than the rows below it."""
    names = [*named_roles(options).values(), *options.participants, *options.ignore]
    fullest = max(map(_filled, rows))
    return max(rows, key=lambda row: (len(_present(row[1], names)), _filled(row) >= max(fullest - 1, 3)))


def _constant(header: list[str], options: BuildOptions) -> str | None:
    """What --relation gives if it names no column, and is no misspelling of one."""
    name = options.relation
    if name is None or name.lower() == NO_COLUMN or named_column(header, name) is not None:
        return None
    named = {named_column(header, own) for own in (options.subject, options.object) if own}
    others = [cell for column, cell in enumerate(header) if column not in named]
    is_misspelt = get_close_matches(column_key(name), list(map(column_key, others)), cutoff=0.85)
    has_own = usual_roles(header).keys() >= set(TRIPLE)
    return None if is_misspelt or has_own else name


def _check_header(header: list[str], constant: str | None, where: str, options: BuildOptions) -> None:
    flags = [*named_roles(options).items()]
    flags += [
        (flag, name)
        for flag, names in (("participant", options.participants), ("ignore", options.ignore))
        for name in names
    ]
    for flag, name in flags:
        is_none = flag in (*TIMES, "relation") and name.lower() == NO_COLUMN
        if named_column(header, name) is None and not is_none and not (flag == "relation" and constant):
            raise InputError(f"{where}: --{flag} names {shown(name)}, but the columns are {_listed(header)}.")
    for column, name in enumerate(header):
        if name and header.index(name) != column and not _present([name], options.ignore):
            raise InputError(f"{where}: two columns are named {shown(name)}.")


def _with_header(sheet: Sheet, line: int, header: list[str], options: BuildOptions) -> Layout:
    while not header[-1]:
        header = header[:-1]
    where, constant = f"{sheet.source}:{line}" if line else sheet.source, _constant(header, options)
    _check_header(header, constant, where, options)
    roles = find_roles(header, options)
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{where}: one column is named for two roles.")
    read = {
        name: column for column, name in enumerate(header) if name and not _present([name], options.ignore)
    }
    layout = Layout(line, len(header), roles, header, constant=constant)
    missing = {role: column for column, role in enumerate(TRIPLE) if role not in roles}
    if missing and not (constant and missing.keys() == {"relation"}) and not _in_place(layout, options):
        flags = ", ".join(f"--{role}" for role in missing if role != "relation" or not constant)
        is_constant = " --relation may also be the one relation of every row." * ("relation" in missing)
        raise InputError(
            f"{where}: cannot tell which column is which among {_listed(header)}. Pass {flags}."
            f"{is_constant} {OTHER_SHAPES}"
        )
    roles = roles if constant else roles | missing
    qualifiers = {name: column for name, column in read.items() if column not in roles.values()}
    layout = replace(layout, roles=roles, qualifiers=qualifiers, width=max(len(header), len(roles)))
    _check_no_time_is_missed(sheet, layout, options)
    return layout


def _in_place(layout: Layout, options: BuildOptions) -> bool:
    """Whether the first three columns are clearly a triple, although not all have a usual name."""
    roles, header = layout.roles, layout.header or []
    missing = {column for column, role in enumerate(TRIPLE) if role not in roles}
    is_wide = options.subject and len(header) > len(roles) + len(missing)
    is_clear = ("relation" in roles and len(missing) == 1) or (options.header and not is_wide)
    return (
        bool(is_clear and not layout.constant and len(header) >= len(TRIPLE))
        and all(roles.get(role, column) == column for column, role in enumerate(TRIPLE))
        and missing.isdisjoint(roles.values())
        and not any(is_date(header[column]) for column in missing)
        and not ("object" not in roles and sum(map(is_date, header)) > 1)
    )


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
