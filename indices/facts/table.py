"""The live facts of an index: those of all segments, less the tombstones."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indices.facts.segment import FactSegment
from indices.facts.timing import Timing
from indices.storage.arrays import Array, Arrays, joined
from indices.time.value import Precision, Time


class _Column:
    """A column by row. It is the mapped array itself unless segments or tombstones have to be merged."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, facts: Facts, owner: type) -> Array:
        column = facts.__dict__[self._name] = facts._column(self._name)
        return column


class Facts:
    """Rows run from 0 to `len`, and belong to one opened index. The `id` column is what stays the same."""

    id = _Column()
    subject = _Column()
    relation = _Column()
    object = _Column()
    timing = _Column()
    start = _Column()
    start_precision = _Column()
    start_hi = _Column()
    end = _Column()
    end_precision = _Column()
    end_hi = _Column()

    def __init__(self, segments: Sequence[Arrays], tombstones: Sequence[Arrays]) -> None:
        self._segments = [FactSegment(arrays) for arrays in segments]
        self._tombstones = tombstones
        self._firsts = np.cumsum([0, *map(len, self._segments)])
        self._is_plain = len(segments) == 1 and not tombstones

    @cached_property
    def _live(self) -> Array:
        """Each row's position among the stored rows of all segments."""
        ids = joined([segment.arrays for segment in self._segments], "facts.id")
        dead = joined(self._tombstones, "ids") if self._tombstones else np.empty(0, np.int64)
        return np.flatnonzero(~np.isin(ids, dead))

    @cached_property
    def _row_at(self) -> Array:
        """The inverse of `_live`, with -1 for a removed fact."""
        rows = np.full(self._firsts[-1], -1, np.int64)
        rows[self._live] = np.arange(len(self._live))
        return rows

    def _column(self, name: str) -> Array:
        return self._by_row([segment.arrays[f"facts.{name}"] for segment in self._segments])

    def _locate(self, row: int) -> tuple[FactSegment, int]:
        position = self._live[row] if self._tombstones else row
        number = int(self._firsts.searchsorted(position, "right")) - 1
        return self._segments[number], int(position - self._firsts[number])

    def __len__(self) -> int:
        return len(self._live) if self._tombstones else int(self._firsts[-1])

    def match(self, subjects: Array | None, relations: Sequence[int] | None, objects: Array | None) -> Array:
        """The rows that fit; None fits anything. For one term and one relation they go by start, then id."""
        relations = None if relations is None else sorted(set(map(int, relations)))
        subjects = None if subjects is None else np.asarray(subjects)
        objects = None if objects is None else np.asarray(objects)
        if self._is_plain:
            return self._segments[0].match(subjects, relations, objects)
        positions = [
            segment.match(subjects, relations, objects) + first
            for segment, first in zip(self._segments, self._firsts, strict=False)
        ]
        rows: Array = self._row_at[np.concatenate(positions)]
        rows = rows[rows >= 0]
        return rows[np.lexsort((self.id[rows], self.start[rows]))]

    def roles(self, term: int) -> dict[int, int]:
        """The number of the term's facts by role: twice the relation, plus one where it is the object."""
        if self._is_plain:
            return self._segments[0].roles(int(term))
        alone = np.array([term])
        counts = Counter((2 * self.relation[self.match(alone, None, None)]).tolist())
        counts.update((2 * self.relation[self.match(None, None, alone)] + 1).tolist())
        return dict(counts)

    def span(self) -> tuple[Time, Time] | None:
        """The earliest and the latest recorded time."""
        rows = np.flatnonzero((self.timing != Timing.UNDATED) & (self.timing != Timing.UNKNOWN_START_ONGOING))
        if not len(rows):
            return None
        first, last = rows[self.start[rows].argmin()], rows[self.end_hi[rows].argmax()]
        return (
            Time(int(self.start[first]), Precision(self.start_precision[first])),
            Time(int(self.end[last]), Precision(self.end_precision[last])),
        )

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(name for segment in self._segments for name in segment.sources))

    def source(self, row: int) -> str:
        """The file and the line on which the fact begins."""
        segment, position = self._locate(row)
        return segment.source(position)

    def _by_row(self, columns: Sequence[Array]) -> Array:
        column = columns[0] if len(columns) == 1 else np.concatenate(columns)
        return column[self._live] if self._tombstones else column

    def come_from(self, sources: Sequence[str]) -> Array:
        """For each row, whether it was read from one of these."""
        return self._by_row([segment.comes_from(sources) for segment in self._segments])

    def are_qualified(self, rows: Array) -> bool:
        """Whether any of the rows has qualifiers."""
        return bool(self._by_row([segment.qualified for segment in self._segments])[rows].any())

    def qualifiers(self, row: int) -> dict[str, str]:
        segment, position = self._locate(row)
        return dict(json.loads(segment.qualifiers(position)))
