"""How a table's columns were read, for a user to check before anything is written."""

from __future__ import annotations

from dataclasses import replace

from indices.tables.content import TypedTable
from indices.tables.database import open_files, write_table
from indices.tables.encoding import ROW, value_column
from indices.tables.pieces import rows_of
from indices.tables.schema import Column, TableSchema
from indices.tables.sql import printed
from indices.tables.stored import StoredTable

_SHOWN = 3
_LONGEST_SHOWN = 30


def first_rows(table: TypedTable) -> tuple[StoredTable, list[tuple[str | None, ...]]]:
    """The table as it would be stored, and the values of its first rows as they print."""
    values = (printed(value_column(at), encoding) for at, encoding in enumerate(table.encodings))
    listed = ", ".join(f"left({value}, {_LONGEST_SHOWN})" for value in values)
    with open_files((), ()) as connection:
        connection.execute("ATTACH ':memory:' AS file0")
        stored = write_table(connection, replace(table, rows=table.rows.head(_SHOWN)), 0, 0)
        rows = connection.execute(f"SELECT {listed} FROM {rows_of(stored)} ORDER BY {ROW}").fetchall()
    return stored.model_copy(update={"rows": table.rows.height}), rows


def column_uses(schema: TableSchema) -> list[tuple[str, str]]:
    """Each column's heading, and how it is read."""
    return [(column.name, ", ".join(_uses(column, schema))) for column in schema.columns]


def _uses(column: Column, schema: TableSchema) -> list[str]:
    name = column.name
    dating = {schema.time: "the row's time", schema.start: "start", schema.end: "end"}
    uses = [
        dating.get(name) or column.role,
        "key" * (name in schema.key),
        column.unit,
        column.over_time,
        column.period and f"in {column.period}",
        *(f"refers to {link.table}" for link in schema.foreign_keys if name in link.columns),
    ]
    return [use for use in uses if use]
