"""The live facts of an index: those of all segments, less the tombstones."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indices.facts.segment import FactSegment
from indices.facts.timing import Timing
from indices.storage.arrays import Array, Arrays, Strings, joined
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
    def _dead(self) -> Array:
        """The positions of the removed facts among the stored rows of all segments."""
        if not self._tombstones:
            return np.empty(0, np.int64)
        ids = joined(self._tombstones, "ids")
        return np.flatnonzero(
            np.concatenate([np.isin(own.arrays["facts.id"], ids) for own in self._segments])
        )

    @cached_property
    def _live_before_dead(self) -> Array:
        return self._dead - np.arange(len(self._dead))

    def _column(self, name: str) -> Array:
        return self._by_row([segment.arrays[f"facts.{name}"] for segment in self._segments])

    def take(self, name: str, rows: Array) -> Array:
        """Some rows of a column, without merging the whole of it. `qualifiers` is not among them."""
        if self._is_plain or name in self.__dict__:
            return np.asarray(getattr(self, name)[rows])
        positions = rows + self._live_before_dead.searchsorted(rows, "right") if self._tombstones else rows
        columns = [segment.arrays[f"facts.{name}"] for segment in self._segments]
        values = np.empty(len(rows), columns[0].dtype)
        for column, first in zip(columns, self._firsts, strict=False):
            own = (first <= positions) & (positions < first + len(column))
            values[own] = column[positions[own] - first]
        return values

    def _locate(self, row: int) -> tuple[FactSegment, int]:
        position = row + self._live_before_dead.searchsorted(row, "right") if self._tombstones else row
        number = int(self._firsts.searchsorted(position, "right")) - 1
        return self._segments[number], int(position - self._firsts[number])

    def __len__(self) -> int:
        return int(self._firsts[-1]) - len(self._dead)

    def match(self, subjects: Array | None, relations: Sequence[int] | None, objects: Array | None) -> Array:
        """The rows that fit; None fits anything. For one term and one relation they go by start, then id."""
        relations = None if relations is None else sorted(set(map(int, relations)))
        subjects = None if subjects is None else np.asarray(subjects)
        objects = None if objects is None else np.asarray(objects)
        if self._is_plain:
            return self._segments[0].match(subjects, relations, objects)
        found = [
            segment.match(subjects, relations, objects) + first
            for segment, first in zip(self._segments, self._firsts, strict=False)
        ]
        rows: Array = np.concatenate(found)
        if len(self._dead):
            before = self._dead.searchsorted(rows)
            rows = (rows - before)[self._dead.take(before, mode="clip") != rows]
        if relations is not None and len(relations) == 1 and any(map(len, found[1:])):
            # Later segments have higher ids, and a stable sort only has to merge their runs.
            rows = rows[np.argsort(self.start[rows], kind="stable")]
        return rows

    @cached_property
    def _dead_roles(self) -> tuple[Array, Array]:
        """The terms at both ends of the removed facts, ascending, and their roles there."""
        homes = np.split(self._dead, self._dead.searchsorted(self._firsts[1:-1]))
        runs = list(zip(self._segments, homes, self._firsts, strict=False))
        subjects, relations, objects = (
            np.concatenate([segment.arrays[f"facts.{name}"][dead - first] for segment, dead, first in runs])
            for name in ("subject", "relation", "object")
        )
        terms = np.concatenate([subjects, objects]).astype(np.int64)
        order = terms.argsort()
        return terms[order], np.concatenate([2 * relations, 2 * relations + 1])[order]

    def roles(self, term: int) -> dict[int, int]:
        """The number of the term's facts by role: twice the relation, plus one where it is the object."""
        if self._is_plain:
            return self._segments[0].roles(int(term))
        counts = Counter[int]()
        for segment in self._segments:
            counts.update(segment.roles(int(term)))
        terms, roles = self._dead_roles
        return dict(counts - Counter(roles[slice(*terms.searchsorted([term, term + 1]))].tolist()))

    def tallies(self) -> tuple[Array, Array, Array]:
        """Roles, terms and numbers, which add up to each term's number of facts in each role."""
        terms, roles = self._dead_roles
        parts = [tally for segment in self._segments for tally in segment.tallies()]
        roles, terms, counts = map(
            np.concatenate, zip(*parts, (roles, terms, np.full(len(terms), -1)), strict=True)
        )
        return roles, terms, counts

    def span(self) -> tuple[Time, Time] | None:
        """The earliest and the latest recorded time."""
        dated = (self.timing != Timing.UNDATED) & (self.timing != Timing.UNKNOWN_START_ONGOING)
        if not dated.any():
            return None
        some = dated.argmax()
        first = (dated & (self.start == self.start.min(where=dated, initial=self.start[some]))).argmax()
        last = (dated & (self.end_hi == self.end_hi.max(where=dated, initial=self.end_hi[some]))).argmax()
        return self._time("start", int(first)), self._time("end", int(last))

    def _time(self, end: str, row: int) -> Time:
        second, precision = (self.take(name, np.array([row])).item() for name in (end, f"{end}_precision"))
        return Time(second, Precision(precision))

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(name for segment in self._segments for name in segment.sources))

    def source(self, row: int) -> str:
        name, line = self.place(row)
        return f"{name}:{line}" if line else name

    def place(self, row: int) -> tuple[str, int]:
        """The file, and the line on which the fact begins, or 0 for none."""
        segment, position = self._locate(row)
        return segment.place(position)

    def places(self) -> tuple[Array, list[str], Array]:
        """Each row's position in a list of files, that list, and each row's line."""
        positions, names = [], list[str]()
        for segment in self._segments:
            positions.append(segment.arrays["facts.source"].astype(np.int64) + len(names))
            names += segment.sources
        return self._by_row(positions), names, self._column("line")

    def _by_row(self, columns: Sequence[Array]) -> Array:
        column = columns[0] if len(columns) == 1 else np.concatenate(columns)
        return np.delete(column, self._dead) if self._tombstones else column

    def come_from(self, sources: Sequence[str]) -> Array:
        """For each row, whether it was read from one of these."""
        return self._by_row([segment.comes_from(sources) for segment in self._segments])

    @cached_property
    def derived(self) -> Array:
        """For each row, whether it belongs to the graph view of a table."""
        marks = [own.arrays.get("facts.derived", np.zeros(len(own), np.uint8)) for own in self._segments]
        return self._by_row(marks).view(np.bool_)

    def are_qualified(self, rows: Array) -> bool:
        """Whether any of the rows has qualifiers."""
        return bool(self._by_row([segment.qualified for segment in self._segments])[rows].any())

    def qualifiers(self, row: int) -> dict[str, str]:
        segment, position = self._locate(row)
        return dict(json.loads(segment.qualifiers(position)))

    def qualifier_table(self) -> tuple[Array, list[str]]:
        """Each row's position in a list of JSON objects, and that list."""
        positions, texts = [], list[str]()
        for segment in self._segments:
            positions.append(segment.arrays["facts.qualifiers"] + len(texts))
            texts += Strings([segment.arrays], "qualifiers").all
        return self._by_row(positions), texts
