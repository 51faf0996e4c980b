"""The DuckDB files of an index, and the views through which plans and SQL read them.

Each table has two views. The one in the schema `main` has the source's headings and nothing else. The one in
`stored` has each value in its storage type, the cells as written, and where each row came from.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.storage.files import DamagedIndexError
from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.pieces import ARRANGED, located, rows_of
from indices.tables.schema import TableSchema
from indices.tables.sql import identifier, literal, printed
from indices.tables.stored import Piece, Place, StoredTable
from indices.time.value import Precision

if TYPE_CHECKING:
    import polars as pl
    from duckdb import DuckDBPyConnection

    from indices.tables.arrangement import Arrangement
    from indices.tables.content import TypedTable

STORED = "stored"
_SMALL_BLOCK, _USUAL_BLOCK = 16_384, 262_144
_MOST_ROWS_IN_SMALL_BLOCKS = 100_000
"""Small blocks make a small table's file small, but compress a large one badly."""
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


@contextmanager
def new_file(path: Path, rows: int, earlier: Sequence[Path] = ()) -> Iterator[DuckDBPyConnection]:
    """A connection in which `earlier` are `file0` and on, and the next number is the file to be written."""
    import duckdb

    name = f"file{len(earlier)}"
    block = _SMALL_BLOCK if rows <= _MOST_ROWS_IN_SMALL_BLOCKS else _USUAL_BLOCK
    try:
        with duckdb.connect(config=_NO_EXTENSIONS | {"temp_directory": ""}) as connection:
            _attach(connection, earlier)
            connection.execute(f"ATTACH {literal(str(path))} AS {name} (BLOCK_SIZE {block})")
            yield connection
            connection.execute(f"CHECKPOINT {name}; DETACH {name}")
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        # This is how DuckDB reports a full disk, depending on what it was doing.
        raise OSError(str(error)) from error


def write_tables(path: Path, tables: Sequence[TypedTable]) -> list[StoredTable]:
    with new_file(path, sum(table.rows.height for table in tables)) as connection:
        return [write_table(connection, table, number, 0) for number, table in enumerate(tables)]


def write_table(connection: DuckDBPyConnection, table: TypedTable, id: int, file: int) -> StoredTable:
    import polars as pl

    rows = table.rows.with_columns(pl.int_range(pl.len()).alias(ROW))
    piece = piece_for(rows, table.schema, table.encodings, Place(file=file, name=f"rows{id}"), 0)
    write_frame(connection, rows, piece)
    return StoredTable(
        meaning=table.schema,
        encodings=table.encodings,
        rows=rows.height,
        id=id,
        with_written=piece.with_written,
        with_state=piece.with_state,
        notes=table.notes,
        sources=tuple(rows[SOURCE].unique(maintain_order=True)),
        pieces=(piece,),
    )


def piece_for(
    rows: pl.DataFrame, schema: TableSchema, encodings: tuple[Encoding, ...], place: Place, first_row: int
) -> Piece:
    positions, names = range(len(encodings)), set(rows.columns)
    return Piece(
        file=place.file,
        name=place.name,
        first_row=first_row,
        next_row=first_row + rows.height,
        encodings=encodings,
        units={at: column.unit for at, column in enumerate(schema.columns) if column.unit},
        with_written=frozenset(at for at in positions if written_column(at) in names),
        with_state=frozenset(at for at in positions if state_column(at) in names),
    )


def write_frame(connection: DuckDBPyConnection, rows: pl.DataFrame, place: Place) -> None:
    connection.register("incoming", ArrowStream(rows))
    connection.execute(f"CREATE TABLE {located(place)} AS FROM incoming")
    connection.unregister("incoming")


def write_runs(connection: DuckDBPyConnection, name: str, order: Arrangement, kind: str = "TABLE") -> None:
    """Without Polars, which a question does not wait for."""
    columns = (
        f"unnest({literal(str(values.tolist()))}::BIGINT[]) AS {column}"
        for column, values in order.by_block().items()
    )
    connection.execute(f"CREATE OR REPLACE {kind} {name} AS SELECT {', '.join(columns)}")


def fetch(connection: DuckDBPyConnection, query: str) -> pl.DataFrame:
    """A query's result, without PyArrow."""
    import polars as pl

    return pl.DataFrame(connection.sql(query))


def _attach(connection: DuckDBPyConnection, files: Sequence[Path]) -> None:
    for number, file in enumerate(files):
        connection.execute(f"ATTACH {literal(str(file))} AS file{number} (READ_ONLY)")


def open_files(files: Sequence[Path], tables: Sequence[StoredTable]) -> DuckDBPyConnection:
    """A database in memory. It keeps its files open, and can reach no others.

    Only plain tables are ever read from them, since a view or a generated column is stored code.
    """
    import duckdb

    connection = duckdb.connect(config=_NO_EXTENSIONS | {"temp_directory": ""})
    try:
        _attach(connection, files)
        connection.execute(f"ATTACH ':memory:' AS {ARRANGED}")
        connection.execute(f"SET enable_external_access = false; CREATE SCHEMA {STORED}")
        plain = connection.execute(
            "SELECT concat_ws('.', database_name, schema_name, table_name) FROM duckdb_tables() "
            "WHERE sql NOT LIKE '%GENERATED ALWAYS%'"
        ).fetchall()
    except duckdb.Error as error:
        raise DamagedIndexError(files[0].parent, f"its rows are unreadable ({error})") from error
    found = {name for (name,) in plain}
    for table in tables:
        if any(located(place) not in found for place in table.pieces):
            raise DamagedIndexError(files[0].parent, f"the rows of {table.name} are missing")
    return connection


def connect(files: Sequence[Path], tables: Sequence[StoredTable]) -> DuckDBPyConnection:
    """As `open_files`, with the views."""
    connection = open_files(files, tables)
    for table in tables:
        create_views(connection, table, rows_of(table))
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
