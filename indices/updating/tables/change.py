"""A change of one table."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

import polars as pl

from indices.tables.arrangement import Arrangement
from indices.tables.stored import StoredTable


@dataclass(frozen=True)
class TableChange:
    table: StoredTable
    """As it will be, but for its pieces and its number of rows."""
    order: Arrangement | None
    """Of all its rows, with negative numbers for the added ones. None if the table goes."""
    added: pl.DataFrame = field(default_factory=pl.DataFrame)
    """In the table's encodings, and without `_row`."""
    removed: int = 0
    closed: int = 0
    """How many of the removed rows come back, among the added, with an end."""
    unchanged: int = 0
    is_restated: bool = False
    """Whether it is a change even if no row is added or removed."""
    overrides: frozenset[str] = frozenset()

    def counts(self) -> dict[str, int]:
        added, removed = self.added.height - self.closed, self.removed - self.closed
        return {"added": added, "removed": removed, "closed": self.closed, "unchanged": self.unchanged}

    def digest(self) -> str:
        rows = self.added.hash_rows().to_numpy().tobytes() if self.added.height else b""
        order = b"" if self.order is None else self.order.runs.tobytes()
        return hashlib.sha256(
            f"{self.table.meaning!r} {self.table.encodings!r}".encode() + order + rows
        ).hexdigest()
