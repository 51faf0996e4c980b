"""The DuckDB files of an index, and the views through which plans and SQL read them.

Each table has two views. The one in the schema `main` has the source's headings and nothing else. The one in
`stored` has each value in its storage type, the cells as written, and where each row came from.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.sql import identifier, literal, printed
from indices.tables.stored import StoredTable
from indices.time.value import Precision

if TYPE_CHECKING:
    import polars as pl
    from duckdb import DuckDBPyConnection

    from indices.tables.content import TypedTable

STORED = "stored"
_BLOCK_SIZE = 16_384
"""DuckDB's smallest, so that a small table makes a small file."""
_NO_EXTENSIONS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def written_name(heading: str) -> str:
    """The column of a `stored` view that has each cell as it was written."""
    return f"_written {heading}"


def state_name(heading: str) -> str:
    """The column of a `stored` view that has each cell's `CellState`, or null."""
    return f"_state {heading}"


def is_plain(encoding: Encoding) -> bool:
    """Whether the column has the same value in both views."""
    is_coarse_date = encoding.storage == "date" and encoding.precision != Precision.DAY
    return encoding.storage not in ("period", "amount") and not is_coarse_date


class ArrowStream:
    """Hands a frame to DuckDB. Given the frame itself, DuckDB would ask for PyArrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


def write_tables(path: Path, tables: Sequence[TypedTable]) -> list[StoredTable]:
    import duckdb
    import polars as pl

    stored = []
    with duckdb.connect(config=_NO_EXTENSIONS) as connection:
        connection.execute(f"ATTACH {literal(str(path))} AS file (BLOCK_SIZE {_BLOCK_SIZE})")
        for number, table in enumerate(tables):
            rows = table.rows.with_columns(pl.int_range(pl.len()).alias(ROW))
            connection.register("incoming", ArrowStream(rows))
            connection.execute(f"CREATE TABLE file.rows{number} AS FROM incoming")
            positions = range(len(table.encodings))
            stored.append(
                StoredTable(
                    meaning=table.schema,
                    encodings=table.encodings,
                    rows=rows.height,
                    id=number,
                    with_written=frozenset(at for at in positions if written_column(at) in rows.columns),
                    with_state=frozenset(at for at in positions if state_column(at) in rows.columns),
                    notes=table.notes,
                )
            )
        connection.execute("DETACH file")
    return stored


def connect(files: Sequence[Path], tables: Sequence[StoredTable]) -> DuckDBPyConnection:
    """A database in memory with the views. It keeps its files open, and can reach no others."""
    import duckdb

    connection = duckdb.connect(config=_NO_EXTENSIONS | {"temp_directory": ""})
    for number, file in enumerate(files):
        connection.execute(f"ATTACH {literal(str(file))} AS file{number} (READ_ONLY)")
    connection.execute(f"SET enable_external_access = false; CREATE SCHEMA {STORED}")
    for table in tables:
        create_views(connection, table, f"file0.rows{table.id}")
    return connection


def create_views(connection: DuckDBPyConnection, table: StoredTable, rows: str) -> None:
    """`rows` is SQL for the table's rows as they are stored."""
    stored, plain = [ROW, SOURCE, LINE], []
    for at, (column, encoding) in enumerate(zip(table.meaning.columns, table.encodings, strict=True)):
        value, name = value_column(at), identifier(column.name)
        written = printed(value, encoding)
        if at in table.with_written:
            written = f"coalesce({written_column(at)}, {written})"
        state = state_column(at) if at in table.with_state else "NULL::UTINYINT"
        stored += [
            f"{value} AS {name}",
            f"{written} AS {identifier(written_name(column.name))}",
            f"{state} AS {identifier(state_name(column.name))}",
        ]
        # Amounts in several currencies are text here, so that SQL cannot add them by mistake.
        text = written if encoding.storage == "amount" else printed(value, encoding)
        plain.append(f"{value if is_plain(encoding) else text} AS {name}")
    name = identifier(table.name)
    connection.execute(f"CREATE VIEW {STORED}.{name} AS SELECT {', '.join(stored)} FROM {rows}")
    connection.execute(f"CREATE VIEW main.{name} AS SELECT {', '.join(plain)} FROM {rows}")
