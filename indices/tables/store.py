"""The tables of an opened index."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from indices.tables.arrangement import Arrangement, placed
from indices.tables.database import create_views, open_files, write_runs
from indices.tables.pieces import rows_of, runs_of
from indices.tables.stored import StoredTable
from indices.text import loose

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Tables:
    """Threads may share it. The files are opened at once, since a later writer may delete them."""

    def __init__(
        self,
        files: Sequence[Path],
        tables: Sequence[StoredTable],
        orders: Mapping[int, Arrangement] | None = None,
    ) -> None:
        """`orders` are by id. A table that is just as it was stored needs none."""
        self._tables, self._orders = tuple(tables), orders or {}
        self._connection = open_files(files, tables) if files else None
        self._has_views = False
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[StoredTable]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def find(self, name: str) -> StoredTable | None:
        """By its name or, failing that, one that differs only in letter case or spacing."""
        alike = [table for table in self._tables if loose(table.name) == loose(name)]
        return next((table for table in alike if table.name == name), alike[0] if alike else None)

    def order(self, table: StoredTable) -> Arrangement:
        return Arrangement.as_stored(table.rows) if table.block_bits is None else self._orders[table.id]

    @staticmethod
    def some_rows(cursor: DuckDBPyConnection, table: StoredTable, order: Arrangement) -> str:
        """As `rows_of`, for any of the rows in the table's pieces. It lasts as long as the cursor."""
        write_runs(cursor, runs := f"runs_{secrets.token_hex(4)}", order, "TEMP TABLE")
        return rows_of(placed(table, order, table.pieces), runs)

    def cursor(self) -> DuckDBPyConnection:
        """A connection for one thread, with the views of `indices.tables.database`."""
        with self._lock:
            if self._connection is None:
                self._connection = open_files((), ())
            if not self._has_views:
                for table in self._tables:
                    if table.block_bits is not None:
                        write_runs(self._connection, runs_of(table), self.order(table))
                    create_views(self._connection, table, rows_of(table))
                self._has_views = True
            return self._connection.cursor()
