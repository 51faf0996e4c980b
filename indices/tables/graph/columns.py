"""Reading a stored table one column at a time, in the order of its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.database import STORED, fetch, written_name
from indices.tables.encoding import ROW, Encoding
from indices.tables.sql import identifier, printed
from indices.tables.stored import StoredTable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BETWEEN = "\x1e"
"""Stands between the cells of a key that has several columns."""


class Distinct(NamedTuple):
    values: pl.Series
    """In the order in which they first occur."""
    rows: Array
    """The positions of the cells that are not null."""
    codes: Array
    """For each of those, the position of its value."""


def distinct(cells: pl.Series) -> Distinct:
    filled = cells.drop_nulls()
    _, firsts, codes = np.unique(filled.rank("dense").to_numpy(), return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    rows = cells.is_not_null().arg_true().to_numpy().astype(np.int32)
    return Distinct(filled.gather(firsts[order]), rows, np.argsort(order).astype(np.int32)[codes])


class Columns:
    def __init__(self, cursor: DuckDBPyConnection, table: StoredTable) -> None:
        self.table, self.schema = table, table.meaning
        self._cursor = cursor
        self._encodings = {c.name: own for c, own in zip(self.schema.columns, table.encodings, strict=True)}

    def encoding(self, heading: str) -> Encoding:
        return self._encodings[heading]

    def select(self, *expressions: str) -> list[pl.Series]:
        """`expressions` are SQL over the table's `stored` view."""
        listed = ", ".join(f"{expression} AS cell{at}" for at, expression in enumerate(expressions))
        query = f"SELECT {listed} FROM {STORED}.{identifier(self.table.name)} ORDER BY {ROW}"
        return fetch(self._cursor, query).get_columns()

    def texts(self, headings: Sequence[str], between: str = BETWEEN, whole: bool = True) -> pl.Series:
        """The values as they print. With `whole`, null unless the row has all of them."""
        cells = self.select(*(printed(identifier(name), self.encoding(name)) for name in headings))
        joined = pl.select(pl.concat_str(cells, separator=between, ignore_nulls=not whole)).to_series()
        return joined.replace("", None)

    def written(self, heading: str) -> pl.Series:
        """The cells as they were written, or null where they have no value."""
        value, written = identifier(heading), identifier(written_name(heading))
        return self.select(f"CASE WHEN {value} IS NOT NULL THEN {written} END")[0]
