"""Finding equal rows among many."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from indices.storage.arrays import Array


def first_occurrences(columns: Sequence[Array]) -> Array:
    """Whether each row is unlike all before it. Only those that share a hash are compared, to save memory."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    hashes = table.hash_rows()
    ordered = np.sort(hashes.to_numpy())
    suspects = hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode()).arg_true()
    is_first = np.ones(table.height, np.bool_)
    is_first[suspects] = table.gather(suspects).select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return is_first
