"""Finding equal rows among many."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np
import polars as pl

from indices.storage.arrays import Array

OCCURRENCE = "occurrence"
"""The qualifier that tells apart facts which are otherwise equal. The first of them does not have it."""


def first_occurrences(columns: Sequence[Array]) -> Array:
    """Whether each row is unlike all before it. Only those that share a hash are compared, to save memory."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    hashes = table.hash_rows()
    ordered = np.sort(hashes.to_numpy())
    suspects = hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode()).arg_true()
    is_first = np.ones(table.height, np.bool_)
    is_first[suspects] = table.gather(suspects).select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return is_first


def number_repeats(columns: Sequence[Array], qualifiers: Array, pool: dict[str, int]) -> Array:
    """The qualifiers, where the second of equal rows now has `OCCURRENCE` 2, the third 3, and so on.

    They are positions in `pool`, whose keys are JSON objects. New ones are added to it.
    """
    later = np.flatnonzero(~first_occurrences([*columns, qualifiers]))
    if not len(later):
        return qualifiers
    repeats = pl.DataFrame({str(at): column[later] for at, column in enumerate([*columns, qualifiers])})
    numbers = repeats.select(pl.int_range(pl.len()).over(repeats.columns) + 2).to_series().to_numpy()
    pairs, codes = np.unique(np.stack([qualifiers[later], numbers]), axis=1, return_inverse=True)
    texts, numbered = list(pool), qualifiers.copy()
    positions = [pool.setdefault(_numbered(texts[at], number), len(pool)) for at, number in pairs.T.tolist()]
    numbered[later] = np.array(positions)[codes.ravel()]
    return numbered


def _numbered(qualifiers: str, number: int) -> str:
    own, name = json.loads(qualifiers), OCCURRENCE
    while name in own:
        name = f"repeated {name}"
    return json.dumps(own | {name: str(number)}, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
