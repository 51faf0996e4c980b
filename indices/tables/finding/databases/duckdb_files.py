"""A DuckDB file, which is opened read-only and can reach no other file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from indices.errors import InputError
from indices.reading.sheets import SEVERAL
from indices.tables.content import RawTable
from indices.tables.finding.databases.declared import DatabaseTable, raw_tables
from indices.tables.schema import ForeignKey
from indices.tables.sql import identifier

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CONFINED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}
_OF_TABLE = "WHERE database_name = current_database() AND schema_name = ? AND table_name = ?"


def read_duckdb(path: Path, source: str, encoding: str) -> list[RawTable]:
    """DuckDB's text is always UTF-8, so the encoding is not used."""
    import duckdb

    try:
        with duckdb.connect(path.resolve(), read_only=True, config=_CONFINED) as connection:
            query = "SELECT schema_name, table_name FROM duckdb_tables() ORDER BY table_oid"
            places = connection.execute(query).fetchall()
            shared = {name for schema, name in places if any(name == n and schema != s for s, n in places)}
            names = {
                (schema, name): f"{schema} {name}" if name in shared and schema != "main" else name
                for schema, name in places
            }
            return raw_tables([_table(connection, place, names) for place in places], source)
    except duckdb.Error as error:
        raise InputError(
            f"{path} cannot be read as a DuckDB database: {str(error).splitlines()[0]}"
        ) from error


def _table(
    connection: DuckDBPyConnection, place: tuple[str, str], names: dict[tuple[str, str], str]
) -> DatabaseTable:
    query = f"SELECT column_name, data_type FROM duckdb_columns() {_OF_TABLE} ORDER BY column_index"
    types = dict(connection.execute(query, place).fetchall())
    query = (
        "SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names "
        f"FROM duckdb_constraints() {_OF_TABLE}"
    )
    constraints = connection.execute(query, place).fetchall()
    cells = ", ".join(f'{_as_text(name, kind)} AS "{at}"' for at, (name, kind) in enumerate(types.items()))
    rows = connection.sql(f"SELECT {cells} FROM {'.'.join(map(identifier, place))}")
    return DatabaseTable(
        name=names[place],
        types=types,
        cells=pl.DataFrame(rows),
        key=next((columns for kind, columns, _, _ in constraints if kind == "PRIMARY KEY"), ()),
        foreign_keys=[
            ForeignKey(columns=columns, table=names.get((place[0], table), table), references=references)
            for kind, columns, table, references in constraints
            if kind == "FOREIGN KEY"
        ],
        binary=frozenset(name for name, kind in types.items() if kind == "BLOB"),
    )


def _as_text(name: str, kind: str) -> str:
    cell = identifier(name)
    if kind.endswith("]"):
        return f"array_to_string({cell}::VARCHAR[], chr({ord(SEVERAL)}))"
    if kind in ("FLOAT", "DOUBLE"):
        return rf"nullif(regexp_replace({cell}::VARCHAR, '\.0$', ''), 'nan')"
    if kind == "TIMESTAMP WITH TIME ZONE":
        return f"make_timestamp(epoch_us({cell}))::VARCHAR || 'Z'"
    return "NULL::VARCHAR" if kind == "BLOB" else f"{cell}::VARCHAR"
