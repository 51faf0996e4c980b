"""Tables that are made from the graph when a query first needs them, and live in memory only."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from threading import RLock
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.database import ArrowStream, create_views
from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.schema import Column, TableSchema
from indices.tables.stored import StoredTable

if TYPE_CHECKING:
    from indices.index import Index

_SCHEMA = "derived"
PARTS = {"value": value_column, "written": written_column, "state": state_column}


@dataclass(frozen=True)
class Cells:
    """A column's distinct cells: their `value`, and if any needs them, `written` and `state`."""

    encoding: Encoding
    frame: pl.DataFrame


@dataclass(frozen=True)
class CodedColumn:
    column: Column
    cells: Cells
    codes: Array
    """For each row, the position of its cell, or -1 if it is empty."""

    def gathered(self, position: int) -> list[pl.Series]:
        codes = pl.Series(self.codes, dtype=pl.Int64).set(pl.Series(self.codes < 0), None)
        return [part.gather(codes).alias(PARTS[part.name](position)) for part in self.cells.frame]


class DerivedTable:
    """Each row is cited by one fact, given as its row in `index.facts`."""

    def __init__(
        self, columns: Sequence[CodedColumn], cited: Array, notes: Sequence[str] = (), **meaning: Any
    ) -> None:
        self._columns, self._cited = columns, cited
        having = {
            part: frozenset(at for at, column in enumerate(columns) if part in column.cells.frame)
            for part in PARTS
        }
        self.stored = StoredTable(
            meaning=TableSchema(columns=tuple(column.column for column in columns), **meaning),
            encodings=tuple(column.cells.encoding for column in columns),
            rows=len(cited),
            id=-1,
            with_written=having["written"],
            with_state=having["state"],
            notes=tuple(notes),
        )

    def rows(self, index: Index) -> pl.DataFrame:
        """As `TypedTable.rows`, with the cited fact's id as `_row`."""
        sources, names, lines = index.facts.places()
        return pl.DataFrame(
            [
                pl.Series(ROW, index.facts.id[self._cited], pl.Int64),
                pl.Series(SOURCE, names, pl.String).gather(sources[self._cited]),
                pl.Series(LINE, lines[self._cited], pl.Int32),
                *(part for at, column in enumerate(self._columns) for part in column.gathered(at)),
            ]
        )


class DerivedTables:
    """Those of one opened index. Threads may share it."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._made: dict[str, DerivedTable] = {}
        self._loaded: set[str] = set()

    def get(self, name: str, make: Callable[[], DerivedTable]) -> DerivedTable:
        with self._lock:
            if name not in self._made:
                self._made[name] = make()
            return self._made[name]

    def load(self, index: Index, table: DerivedTable) -> StoredTable:
        with self._lock:
            if table.stored.name not in self._loaded:
                rows = f"{_SCHEMA}.rows{len(self._loaded)}"
                with index.tables.cursor() as cursor:
                    cursor.register("incoming", ArrowStream(table.rows(index)))
                    cursor.begin()
                    cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {_SCHEMA}")
                    cursor.execute(f"CREATE TABLE {rows} AS FROM incoming")
                    create_views(cursor, table.stored, rows)
                    cursor.commit()
                self._loaded.add(table.stored.name)
        return table.stored


_OF_INDEX: WeakKeyDictionary[Index, DerivedTables] = WeakKeyDictionary()


def derived_tables(index: Index) -> DerivedTables:
    return _OF_INDEX.setdefault(index, DerivedTables())


def free_names(wanted: Iterable[str], taken: Iterable[str], mark: str) -> list[str]:
    """Names that differ from each other and from those taken, in any letter case: `start (qualifier)`."""
    used, names = {name.lower() for name in taken}, []
    for name in wanted:
        # Columns that start with an underscore are the index's own.
        name = stem = name.replace("\0", "\ufffd").lstrip("_ ") or mark
        number = 1
        while name.lower() in used:
            name = f"{stem} ({mark})" if number == 1 else f"{stem} ({mark} {number})"
            number += 1
        used.add(name.lower())
        names.append(name)
    return names


def coded(values: Array, present: Array | None = None) -> tuple[Array, Array]:
    """The distinct values that are present, and each row's position among them, or -1."""
    present = np.ones(len(values), np.bool_) if present is None else present
    codes = np.full(len(values), -1, np.int32)
    distinct, codes[present] = np.unique(values[present], return_inverse=True)
    return distinct, codes
