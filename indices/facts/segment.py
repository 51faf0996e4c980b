"""Pattern matching within one immutable segment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from indices.facts.orders import Order
from indices.storage.arrays import Array, Arrays, Strings, unpack_json


def _distinct(ids: Array) -> Array:
    return ids if len(ids) < 2 else np.unique(ids)


class FactSegment:
    """Rows are the segment's own, and take no account of tombstones."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._orders = {name: Order(arrays, name) for name in ("subject", "object", "relation")}
        self._qualifiers = Strings([arrays], "qualifiers")

    def __len__(self) -> int:
        return len(self.arrays["facts.id"])

    def match(self, subjects: Array | None, relations: Sequence[int] | None, objects: Array | None) -> Array:
        ends = {name: ids for name, ids in (("subject", subjects), ("object", objects)) if ids is not None}
        if not ends:
            if relations is None:
                return np.arange(len(self))
            order = self._orders["relation"]
            return order.rows(*order.ranges(np.array(relations, np.int64), None))
        if relations is not None and len(relations) == 1 and all(len(ids) == 1 for ids in ends.values()):
            runs = {name: self._orders[name].run(int(ids[0]), relations[0]) for name, ids in ends.items()}
            narrowest = min(runs, key=lambda name: len(runs[name]))
            rows = runs[narrowest]
        else:
            ranges = {
                name: self._orders[name].ranges(_distinct(ids), relations) for name, ids in ends.items()
            }
            narrowest = min(ranges, key=lambda name: int((ranges[name][1] - ranges[name][0]).sum()))
            rows = self._orders[narrowest].rows(*ranges[narrowest])
        del ends[narrowest]
        for name, ids in ends.items():
            found = self.arrays[f"facts.{name}"][rows]
            rows = rows[found == ids[0] if len(ids) == 1 else np.isin(found, ids)]
        return rows

    def roles(self, term: int) -> dict[int, int]:
        return {
            2 * relation + side: count
            for side, name in enumerate(("subject", "object"))
            for relation, count in self._orders[name].counts(term)
        }

    def tallies(self) -> Iterator[tuple[Array, Array, Array]]:
        for side, name in enumerate(("subject", "object")):
            terms, relations, counts = self._orders[name].runs()
            yield 2 * relations + side, terms, counts

    @cached_property
    def sources(self) -> list[str]:
        return list(unpack_json(self.arrays["sources"]))

    def place(self, row: int) -> tuple[str, int]:
        return self.sources[self.arrays["facts.source"][row]], int(self.arrays["facts.line"][row])

    @cached_property
    def qualified(self) -> Array:
        return np.array([text != "{}" for text in self._qualifiers.all], np.bool_)[
            self.arrays["facts.qualifiers"]
        ]

    def comes_from(self, sources: Sequence[str]) -> Array:
        return np.array([name in sources for name in self.sources], np.bool_)[self.arrays["facts.source"]]

    def qualifiers(self, row: int) -> str:
        """A JSON object."""
        return self._qualifiers[self.arrays["facts.qualifiers"][row]]
