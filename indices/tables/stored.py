"""What an index knows of a table without opening its rows."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, Field

from indices.tables.encoding import Encoding
from indices.tables.schema import TableSchema


class Place(BaseModel, frozen=True):
    """A table in one of the index's DuckDB files."""

    file: int
    """The file's position in the manifest."""
    name: str = Field(pattern=r"^rows[0-9_]+$")


class Piece(Place, frozen=True):
    """Rows that were stored together. They keep their encodings when later rows need wider ones."""

    first_row: int
    next_row: int
    encodings: tuple[Encoding, ...]
    units: dict[int, str] = {}
    """By position, the units that their columns had."""
    with_written: frozenset[int] = frozenset()
    with_state: frozenset[int] = frozenset()


class StoredTable(BaseModel, frozen=True):
    meaning: TableSchema
    encodings: tuple[Encoding, ...]
    """Parallel to the schema's columns."""
    rows: int
    id: int
    """Never used again for another table of the index."""
    with_written: frozenset[int] = frozenset()
    """The positions of the columns that have a `written_column`."""
    with_state: frozenset[int] = frozenset()
    """The positions of the columns that have a `state_column`."""
    notes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """How its rows are cited."""
    flags: dict[str, Any] = {}
    """The column flags that it was read with."""
    pieces: tuple[Piece, ...] = ()
    """Those that hold any of its rows."""
    block_bits: int | None = None
    """Of its `Arrangement`. None if it is the whole of one piece, as that was stored."""

    @property
    def name(self) -> str:
        return self.meaning.name
