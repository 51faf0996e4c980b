"""The layout of a table with several facts in a row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import TIMES, column_key, find_roles, named_column
from indices.reading.layout import Layout
from indices.reading.numbers import is_number
from indices.reading.problems import shown
from indices.reading.sheets import Sheet
from indices.reading.times import is_date, is_time_cell
from indices.text import relation_words

_ROWS_SAMPLED = 5000
_PARTICIPANT = "participant"
_CODE = re.compile(r"\s*\[.*\]$")
"""Statistical offices write a heading as `2019 [YR2019]`."""

Columns = Mapping[str, int]


def periods_in(columns: Columns) -> dict[str, int]:
    return {period: column for name, column in columns.items() if is_date(period := _CODE.sub("", name))}


def wide_layout(sheet: Sheet, layout: Layout, columns: Columns, options: BuildOptions) -> Layout:
    """A row is about its subject. A column is a relation or, if its heading is a time, a period."""
    _check_headings(sheet, layout)
    periods = periods_in(columns)
    kept = ("subject", "relation") if periods else ("subject",)
    roles = {role: column for role, column in layout.roles.items() if role in kept}
    roles |= {} if periods else _times(sheet, layout, options)
    taken = {*roles.values(), *periods.values()}
    others = {name: column for name, column in columns.items() if column not in taken}
    if periods and not layout.constant and "relation" not in roles:
        raise InputError(
            f"{sheet.source}: columns such as {shown(next(iter(periods)))} are times. Say what their cells "
            "are, as in --relation population, or name with --relation the column that says so."
        )
    if periods and (timed := [role for role in TIMES if role in layout.roles and getattr(options, role)]):
        raise InputError(f"{sheet.source}: the headings are the times, so leave out --{timed[0]}.")
    if not periods and options.relation and "relation" in layout.roles:
        raise InputError(f"{sheet.source}: name the column of the objects with --object.")
    if not periods and not others:
        raise InputError(f"{sheet.source} has no column besides the subject and its time.")
    if "relation" in roles:
        return replace(layout, roles=roles, periods=periods, qualifiers=others)
    return replace(layout, roles=roles, periods=periods, values=tuple(others.items()))


def event_layout(sheet: Sheet, layout: Layout, columns: Columns, options: BuildOptions) -> Layout:
    """Each column is a relation of the event. Participants also share one, which leaves their role open."""
    _check_headings(sheet, layout)
    header = layout.header or []
    if options.relation and not layout.constant:
        raise InputError(f"{sheet.source}: with --event, --relation is a new name for the participants.")
    roles = _times(sheet, layout, options) | ({"subject": layout.roles["subject"]} if options.subject else {})
    others = {name: column for name, column in columns.items() if column not in roles.values()}
    body = sheet.rows.filter(pl.col("line") > layout.first_line).head(_ROWS_SAMPLED)
    groups = _alike(body, others)
    if options.participants:
        named = sorted(
            {at for name in options.participants if (at := named_column(header, name)) is not None}
        )
        groups = {next((word for word, own in groups.items() if own == named), _PARTICIPANT): named}
    if layout.constant and len(groups) != 1:
        raise InputError(f"{sheet.source}: say with --participant which columns --relation is for.")
    shared = [(layout.constant or word, column) for word, own in groups.items() for column in own]
    return replace(layout, roles=roles, values=(*others.items(), *shared), event=options.event, constant=None)


def _times(sheet: Sheet, layout: Layout, options: BuildOptions) -> dict[str, int]:
    """`from` and `to` may as well hold places, so they are times only if their cells have digits."""
    header, body = layout.header or [], sheet.rows.filter(pl.col("line") > layout.first_line)

    def is_time(role: str, column: int) -> bool:
        cells = body[str(column)].filter(body[str(column)] != "").head(_ROWS_SAMPLED).unique()
        is_sure = getattr(options, role) or column_key(header[column]) not in ("from", "to", "t")
        return bool(is_sure) or cells.str.contains(r"\d").any() or all(map(is_time_cell, cells))

    found = find_roles(header, options, TIMES).items()
    return {role: column for role, column in found if role in TIMES and is_time(role, column)}


def _alike(body: pl.DataFrame, columns: Columns) -> dict[str, list[int]]:
    """Columns of names whose headings differ only in a first word or a number, by what those share."""
    groups = defaultdict(list)
    for name, column in columns.items():
        words = relation_words(name)
        shared = re.sub(r"( ?\d+| [a-z])$", "", words)
        cells = body[str(column)].filter(body[str(column)] != "").head(20)
        if shared and not any(is_number(cell) or is_date(cell) for cell in cells):
            groups[shared if shared != words else words.partition(" ")[2]].append(column)
    taken = {"", "name", "id", "code", "type", *map(relation_words, columns)}
    return {word: own for word, own in groups.items() if len(own) > 1 and word not in taken}


def _check_headings(sheet: Sheet, layout: Layout) -> None:
    """A first column without a heading is a data frame's row numbers."""
    body = sheet.rows.filter(pl.col("line") > layout.first_line)
    for column, name in enumerate(layout.header or []):
        cells = body[str(column)]
        if not name and not cells.str.contains(r"^\d*$" if column == 0 else "^$").all():
            raise InputError(
                f"{sheet.source}:{layout.first_line}: column {column + 1} has values and no heading, "
                "which would be their relation."
            )
