"""A table on its way into an index: first as text, then typed."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from indices.tables.encoding import LINE, SOURCE, Encoding
from indices.tables.schema import ForeignKey, TableSchema, ValueType


@dataclass(frozen=True)
class RawTable:
    """The body of a table under its headings, without titles, repeated headings and subtotals."""

    name: str
    """What plans and SQL call it: the file's stem, the sheet's title, or its name in the database."""
    source: str
    """How its rows are cited, before the line."""
    headings: tuple[str, ...]
    """None is empty, none starts with an underscore, and no two are equal in lower case."""
    cells: pl.DataFrame
    """`line` (Int32), and the trimmed text under each heading as "0", "1"... An empty cell is ""."""
    separator: str = ""
    """Of a delimited file. It hints at the decimal mark."""
    exact: frozenset[str] = frozenset()
    """Cells such as `1.234` that the format stores as numbers, so that their point is a decimal one."""
    declared_types: Mapping[str, ValueType] = field(default_factory=dict)
    """By heading, where the format has types. A declared number has a decimal point and no grouping."""
    declared_key: tuple[str, ...] = ()
    declared_foreign_keys: tuple[ForeignKey, ...] = ()
    notes: tuple[str, ...] = ()
    """What was left out or put together, for the user to check."""


@dataclass(frozen=True)
class TypedTable:
    schema: TableSchema
    encodings: tuple[Encoding, ...]
    """Parallel to the schema's columns."""
    rows: pl.DataFrame
    """`_source` and `_line`, and each column under the names of `indices.tables.encoding`."""
    notes: tuple[str, ...] = ()

    def digest(self) -> str:
        """Equal for equal rows with one meaning, whatever file they came from."""
        hashes = self.rows.drop(SOURCE, LINE).hash_rows().to_numpy()
        return hashlib.sha256(f"{self.schema!r} {self.encodings!r}".encode() + hashes.tobytes()).hexdigest()
