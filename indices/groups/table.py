"""The facts of an index, grouped by subject, relation and object."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.groups.wording import Statement, events_in_words, stretch_in_words
from indices.index import Index
from indices.storage.arrays import Array
from indices.terms import TermKind
from indices.time.value import Precision, Time


class GroupTable:
    """An entry is one wording of a group. Entry `g` tells group `g` forward, and the inverses follow."""

    def __init__(self, index: Index) -> None:
        facts = index.facts
        self._index = index
        self._rows = np.lexsort((facts.start, facts.object, facts.relation, facts.subject))
        opens = np.zeros(len(facts), np.bool_)
        for column in (facts.subject, facts.relation, facts.object):
            opens |= np.diff(column[self._rows], prepend=-1) != 0
        self._offsets = np.append(np.flatnonzero(opens), len(facts))
        self.of_row = np.empty(len(facts), np.int32)
        self.of_row[self._rows] = np.cumsum(opens) - 1
        objects = facts.object[self._rows[self._offsets[:-1]]]
        inverted = np.flatnonzero(index.terms.kinds[objects] == TermKind.ENTITY)
        self.of_entry = np.concatenate([np.arange(len(objects)), inverted]).astype(np.int32)
        self._groups = len(objects)

    def __len__(self) -> int:
        return self._groups

    def rows(self, group: int) -> Array:
        """In start order."""
        return self._rows[self._offsets[group] : self._offsets[group + 1]]

    def statement(self, group: int) -> Statement:
        index, rows = self._index, self.rows(group).tolist()
        facts, row = index.facts, rows[0]
        return Statement(
            index.terms.name(facts.subject.item(row)),
            index.profile.relations[facts.relation.item(row)].words,
            index.terms.name(facts.object.item(row)),
            self._when(rows),
        )

    def text(self, entry: int) -> str:
        statement = self.statement(self.of_entry.item(entry))
        return statement.forward() if entry < len(self) else statement.inverse()

    def _when(self, rows: list[int]) -> str:
        facts = self._index.facts
        dated = [(row, timing) for row in rows if (timing := facts.timing.item(row)) != Timing.UNDATED]
        starts = [
            _time(facts.start.item(row), facts.start_precision.item(row))
            for row, timing in dated
            if timing in WITH_START
        ]
        if starts and all(timing == Timing.POINT for _, timing in dated):
            return events_in_words(starts)
        ends = [
            _time(facts.end.item(row), facts.end_precision.item(row))
            for row, timing in dated
            if timing in WITH_END
        ]
        return stretch_in_words(min(starts, default=None), max(ends) if 0 < len(ends) == len(dated) else None)


@lru_cache(maxsize=8192)
def _time(lo: int, precision: int) -> Time:
    return Time(lo, Precision(precision))
