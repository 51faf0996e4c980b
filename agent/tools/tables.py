"""A table's columns with their real values, and its first rows."""

from __future__ import annotations

from pydantic import BaseModel

from indices.errors import InputError
from indices.tables.describing import describe
from indices.tables.sql import identifier
from indices.tables.store import Tables
from indices.tables.stored import StoredTable
from retriever.sql.values import Cell, cell

_ALL_VALUES = 15
"""A column with no more different values than this has them all listed."""
_SOME_VALUES = 3


class ColumnOverview(BaseModel):
    """`type` is its type in SQL. A text has its commonest `values`, and a number or a date its `range`."""

    name: str
    type: str
    role: str
    missing: int
    different: int | None = None
    values: list[Cell] = []
    range: list[Cell] = []


class TableOverview(BaseModel):
    name: str
    rows: int
    description: list[str]
    columns: list[ColumnOverview]


class Rows(BaseModel):
    columns: list[str]
    rows: list[list[Cell]]
    total: int


def table_overview(tables: Tables, name: str) -> TableOverview:
    table, columns = _found(tables, name), []
    source = f"main.{identifier(table.name)}"
    with tables.cursor() as cursor:
        types = {own: kind for own, kind, *_ in cursor.execute(f"DESCRIBE {source}").fetchall()}
        for column in table.meaning.columns:
            own, kind = identifier(column.name), types[column.name]
            measures = f"count({own}), min({own}), max({own})"
            [(filled, low, high)] = cursor.execute(f"SELECT {measures} FROM {source}").fetchall()
            overview = ColumnOverview(
                name=column.name, type=kind, role=column.role, missing=table.rows - filled
            )
            if column.type != "text":
                overview.range = [cell(low), cell(high)] if filled else []
            if kind == "VARCHAR" or column.role == "category":
                commonest = cursor.execute(
                    f"SELECT {own}, count(*) OVER () FROM {source} WHERE {own} IS NOT NULL "
                    f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_ALL_VALUES}"
                ).fetchall()
                overview.different = commonest[0][1] if commonest else 0
                shown = _ALL_VALUES if overview.different <= _ALL_VALUES else _SOME_VALUES
                overview.values = [cell(value) for value, _ in commonest[:shown]]
            columns.append(overview)
    return TableOverview(name=table.name, rows=table.rows, description=describe(table), columns=columns)


def first_rows(tables: Tables, name: str, limit: int) -> Rows:
    table = _found(tables, name)
    with tables.cursor() as cursor:
        found = cursor.execute(f"FROM main.{identifier(table.name)} LIMIT {limit:d}").fetchall()
    names = [column.name for column in table.meaning.columns]
    return Rows(columns=names, rows=[list(map(cell, row)) for row in found], total=table.rows)


def _found(tables: Tables, name: str) -> StoredTable:
    if (table := tables.find(name)) is None:
        raise InputError(f"There is no table {name!r}.")
    return table
