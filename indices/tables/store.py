"""The tables of an opened index."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from indices.tables.database import create_views, open_files
from indices.tables.pieces import rows_of
from indices.tables.stored import StoredTable
from indices.text import loose

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Tables:
    """Threads may share it. The files are opened at once, since a later writer may delete them."""

    def __init__(self, files: Sequence[Path], tables: Sequence[StoredTable]) -> None:
        self._tables = tuple(tables)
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

    def cursor(self) -> DuckDBPyConnection:
        """A connection for one thread, with the views of `indices.tables.database`."""
        with self._lock:
            if self._connection is None:
                self._connection = open_files((), ())
            if not self._has_views:
                for table in self._tables:
                    create_views(self._connection, table, rows_of(table))
                self._has_views = True
            return self._connection.cursor()
