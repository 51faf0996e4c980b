"""The sorted orders of one segment's facts, and binary search in them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from indices.storage.arrays import Array, Arrays, spread

_SHIFT = 32
_NO_ROWS = np.empty(0, np.int64)


def pack_facts(columns: Arrays) -> Arrays:
    """A segment's fact arrays. Rows go by subject, relation, start and id."""
    by_start = np.lexsort((columns["id"], columns["start"]))
    relation = columns["relation"].astype(np.int64)
    keys = {end: (columns[end].astype(np.int64) << _SHIFT) + relation for end in ("subject", "object")}
    keys["relation"] = relation << _SHIFT
    orders = {name: by_start[np.argsort(key[by_start], kind="stable")] for name, key in keys.items()}
    arrays = {f"facts.{name}": column[orders["subject"]] for name, column in columns.items()}
    row_of = np.empty(len(by_start), np.int32)
    row_of[orders["subject"]] = np.arange(len(by_start))
    for name, order in orders.items():
        ordered = keys[name][order]
        firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
        arrays[f"by_{name}.keys"] = ordered[firsts]
        arrays[f"by_{name}.offsets"] = np.append(firsts, len(order))
        if name != "subject":
            arrays[f"by_{name}.rows"] = row_of[order]
    return arrays


class Order:
    """Runs of rows that share a key, each in start order. A key is a leading id and a relation."""

    def __init__(self, segment: Arrays, name: str) -> None:
        self._keys = segment[f"by_{name}.keys"]
        self._offsets = segment[f"by_{name}.offsets"]
        self._rows = None if name == "subject" else segment[f"by_{name}.rows"]

    def run(self, leader: int, relation: int) -> Array:
        key = (leader << _SHIFT) + relation
        position = self._keys.searchsorted(key)
        if position == len(self._keys) or self._keys[position] != key:
            return _NO_ROWS
        first, last = self._offsets[position : position + 2].tolist()
        return np.arange(first, last) if self._rows is None else self._rows[first:last].astype(np.int64)

    def ranges(self, leaders: Array, relations: Sequence[int] | None) -> tuple[Array, Array]:
        lows = leaders.astype(np.int64) << _SHIFT
        if relations is None:
            highs = lows + (1 << _SHIFT)
        else:
            lows = (lows[:, None] + np.array(relations, np.int64)).ravel()
            highs = lows + 1
        return self._offsets[self._keys.searchsorted(lows)], self._offsets[self._keys.searchsorted(highs)]

    def rows(self, firsts: Array, lasts: Array) -> Array:
        positions = np.arange(firsts[0], lasts[0]) if len(firsts) == 1 else spread(firsts, lasts)
        return positions if self._rows is None else self._rows[positions].astype(np.int64)

    def counts(self, leader: int) -> list[tuple[int, int]]:
        """Each relation that the leader has, with its number of rows."""
        first, last = self._keys.searchsorted([leader << _SHIFT, (leader + 1) << _SHIFT])
        relations = self._keys[first:last] - (leader << _SHIFT)
        return list(zip(relations.tolist(), np.diff(self._offsets[first : last + 1]).tolist(), strict=True))
