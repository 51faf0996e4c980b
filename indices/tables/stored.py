"""What an index knows of a table without opening its rows."""

from __future__ import annotations

from pydantic import BaseModel

from indices.tables.encoding import Encoding
from indices.tables.schema import TableSchema


class StoredTable(BaseModel, frozen=True):
    meaning: TableSchema
    encodings: tuple[Encoding, ...]
    """Parallel to the schema's columns."""
    rows: int
    id: int
    """Its rows are the table `rows{id}` of the index's DuckDB files."""
    with_written: frozenset[int] = frozenset()
    """The positions of the columns that have a `written_column`."""
    with_state: frozenset[int] = frozenset()
    """The positions of the columns that have a `state_column`."""
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.meaning.name
