"""The sorted orders of one segment's facts, and binary search in them."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from indices.storage.arrays import Array, Arrays, spread

_SHIFT = 32
_THREADS = 2
"""Each holds columns of its own, so more would cost memory."""
_LOW_BITS = 2**31 - 1
_LATEST = np.iinfo(np.int64).max
_NO_ROWS = np.empty(0, np.int64)


def _stably(order: Array, keys: Array) -> Array:
    """The order, sorted by keys under 2**31. Sorting keys and positions packed is far faster than argsort."""
    packed = keys.take(order).astype(np.int64)
    packed <<= _SHIFT
    packed |= np.arange(len(order), dtype=np.int32)
    packed.sort()
    ordered: Array = order.take(np.bitwise_and(packed, _LOW_BITS, out=packed))
    return ordered


def _by_start(starts: Array) -> Array:
    order = np.arange(len(starts), dtype=np.int32)
    rest = starts - starts.min(initial=_LATEST)
    while rest.any():
        order = _stably(order, (rest & _LOW_BITS).astype(np.int32))
        rest >>= _SHIFT - 1
    return order


def pack_facts(columns: Arrays) -> Arrays:
    """A segment's fact arrays, taken out of `columns`, in which ids ascend.

    Rows go by subject, relation, start and id.
    """
    by_relation = _stably(_by_start(columns["start"]), columns["relation"])
    with ThreadPoolExecutor(_THREADS) as pool:
        by_subject, by_object = pool.map(
            lambda end: _stably(by_relation, columns[end]), ("subject", "object")
        )
        orders = {"subject": by_subject, "object": by_object, "relation": by_relation}
        row_of = np.empty_like(by_subject)
        row_of[by_subject] = np.arange(len(row_of), dtype=np.int32)
        arrays: Arrays = {}
        for packed in pool.map(lambda name: _pack_order(name, orders[name], columns, row_of), orders):
            arrays |= packed
        names = list(columns)
        ordered = pool.map(lambda name: columns.pop(name).take(by_subject), names)
        return arrays | {f"facts.{name}": column for name, column in zip(names, ordered, strict=True)}


def _pack_order(name: str, order: Array, columns: Arrays, row_of: Array) -> Arrays:
    leaders, relations = columns[name].take(order), columns["relation"].take(order)
    is_first = np.ones(len(order), np.bool_)
    is_first[1:] = (leaders[1:] != leaders[:-1]) | (relations[1:] != relations[:-1])
    firsts = np.flatnonzero(is_first)
    keys = (leaders[firsts].astype(np.int64) << _SHIFT) + (0 if name == "relation" else relations[firsts])
    rows = {} if name == "subject" else {f"by_{name}.rows": row_of.take(order)}
    return {f"by_{name}.keys": keys, f"by_{name}.offsets": np.append(firsts, len(order))} | rows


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

    def runs(self) -> tuple[Array, Array, Array]:
        """The leader, the relation and the number of rows of each."""
        return self._keys >> _SHIFT, self._keys & _LOW_BITS, np.diff(self._offsets)
