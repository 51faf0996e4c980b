"""Gives a worker the views of one opened index, whatever has been written to its folder since.

A worker attaches the index's own files, which never change. What is in no file, because it was made from the
graph or because a later writer has deleted the file, is copied to a private temporary folder.
"""

from __future__ import annotations

import shutil
import tempfile
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.tables.database import STORED, write_runs
from indices.tables.pieces import ARRANGED, runs_of
from indices.tables.sql import identifier, literal

if TYPE_CHECKING:
    from indices.index import Index
    from indices.tables.stored import StoredTable


@dataclass(frozen=True)
class View:
    schema: str
    table: StoredTable
    is_derived: bool

    @property
    def sql(self) -> str:
        return f"{self.schema}.{identifier(self.table.name)}"


class Views:
    """Threads may share it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._copies: dict[str, Path] = {}

    def statements(self, views: Sequence[View], has_files: bool) -> tuple[list[str], list[str]]:
        """Those that attach files, and those that then make the views."""
        files, made = dict[str, str](), [f"CREATE SCHEMA {STORED}"]
        with self._index.tables.cursor() as cursor:
            for view in views:
                if has_files and not view.is_derived:
                    attached = "SELECT database_name, path FROM duckdb_databases() WHERE path IS NOT NULL"
                    files |= dict(cursor.execute(attached).fetchall())
                    [(definition,)] = cursor.execute(
                        f"SELECT sql FROM duckdb_views() WHERE schema_name = '{view.schema}' "
                        f"AND NOT internal AND view_name = {literal(view.table.name)}"
                    ).fetchall()
                    made.append(definition)
                    if view.table.block_bits is not None:
                        files[ARRANGED] = str(self._arranged())
                else:
                    copy = self._copy(view)
                    files[copy.stem] = str(copy)
                    made.append(f"CREATE VIEW {view.sql} AS FROM {copy.stem}.rows")
        return [f"ATTACH {literal(path)} AS {name} (READ_ONLY)" for name, path in files.items()], made

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="tkgqa-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _arranged(self) -> Path:
        """A file with the arrangements of the tables that have been updated."""
        import duckdb

        tables = self._index.tables
        with self._lock:
            if not (path := self._folder / f"{ARRANGED}.duckdb").exists():
                try:
                    self._folder.mkdir(0o700, exist_ok=True)
                    with duckdb.connect(path) as copy:
                        for table in (table for table in tables if table.block_bits is not None):
                            write_runs(copy, runs_of(table), tables.order(table))
                except (OSError, duckdb.IOException):
                    path.unlink(missing_ok=True)
                    raise InputError("Cannot write a temporary file. Make room, or set TMPDIR.") from None
            return path

    def _copy(self, view: View) -> Path:
        import duckdb

        with self._lock:
            path = self._copies.setdefault(view.sql, self._folder / f"copy{len(self._copies)}.duckdb")
            # A long-running server's temporary files may be cleared under it.
            if not path.exists():
                try:
                    self._folder.mkdir(0o700, exist_ok=True)
                    with self._index.tables.cursor() as cursor, duckdb.connect(path) as copy:
                        copy.register("incoming", cursor.sql(f"FROM {view.sql}").__arrow_c_stream__())
                        copy.execute("CREATE TABLE rows AS FROM incoming")
                except (OSError, duckdb.IOException):
                    path.unlink(missing_ok=True)
                    raise InputError(
                        f"Cannot write a temporary copy of {view.table.name}. Make room, or set TMPDIR."
                    ) from None
            return path
