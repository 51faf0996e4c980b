"""Facts between things, as rows of head, role, tail, first period and last period."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from indices.embeddings.tables import EntityRows
from indices.errors import InputError
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.index import Index
from indices.options import BuildOptions
from indices.sourcing import read_sources
from indices.storage.arrays import Array
from indices.terms import TermKind
from indices.time.value import Precision
from retriever.execution import calendar

HEAD, ROLE, TAIL, FIRST, LAST = range(5)
MOST_PERIODS = 5000
_COLUMNS = ("subject", "relation", "object", "timing", "start", "end", "start_precision")


class Vocabulary:
    """The entities and periods that get a vector. A period is the finest unit that gives few enough."""

    def __init__(self, index: Index, timed: bool) -> None:
        self._index, facts = index, index.facts
        is_link = index.terms.kinds[facts.object] <= TermKind.EVENT
        self._own = {name: getattr(facts, name)[is_link] for name in _COLUMNS}
        if not is_link.any():
            raise InputError("No fact of this graph links two entities, so there is no link to predict.")
        self.terms = np.union1d(self._own["subject"], self._own["object"]).astype(np.int64)
        self.roles = 2 * len(index.relations)
        self.periods = _periods(self._own) if timed else np.empty(0, np.int64)

    def rows(self) -> EntityRows:
        return EntityRows(self.terms, np.unique(both_ways(self.indexed())[:, ROLE]))

    def indexed(self) -> Array:
        return self._rows(self._own)

    def read(self, file: Path) -> tuple[Array, int]:
        """The file's facts, and the number of those that name something without a vector."""
        index = self._index
        content = read_sources([file], BuildOptions(timezone=index.timezone), lambda *_: None).facts
        if content is None:
            raise InputError(f"{file} must have a subject, a relation and an object in each row.")
        terms = np.array([_or_none(index.terms.thing(term.key)) for term in content.terms])
        relations = np.array([_or_none(index.relations.find(one.key)) for one in content.relations])
        facts = content.facts | {name: terms[content.facts[name]] for name in ("subject", "object")}
        facts["relation"] = relations[facts["relation"]]
        known = np.isin(facts["subject"], self.terms) & np.isin(facts["object"], self.terms)
        known &= facts["relation"] >= 0
        if not known.any():
            raise InputError(f"No fact in {file} links entities of the index. It must use the same ids.")
        return self._rows({name: facts[name][known] for name in _COLUMNS}), int((~known).sum())

    def _rows(self, facts: Mapping[str, Array]) -> Array:
        """A fact without a start or an end may hold from the first period or until the last."""
        first, last = (
            np.maximum(self.periods.searchsorted(facts[name], "right") - 1, 0) for name in ("start", "end")
        )
        first = np.where(np.isin(facts["timing"], (*WITH_START, Timing.UNKNOWN_START)), first, 0)
        is_closed = np.isin(facts["timing"], (*WITH_END, Timing.UNKNOWN_END))
        last = np.where(is_closed, np.maximum(last, first), max(len(self.periods) - 1, 0))
        heads, tails = (self.terms.searchsorted(facts[name]) for name in ("subject", "object"))
        return np.unique(
            np.stack([heads, 2 * facts["relation"].astype(np.int64), tails, first, last], 1), axis=0
        )


def _or_none(found: int | None) -> int:
    return -1 if found is None else found


def _periods(facts: Mapping[str, Array]) -> Array:
    is_dated = np.isin(facts["timing"], (*WITH_START, *WITH_END))
    seconds = np.union1d(facts["start"][is_dated], facts["end"][is_dated])
    if not len(seconds):
        return np.empty(0, np.int64)
    # A unit has to suit most facts, and leave several of them to each period.
    finest = min(int(np.median(facts["start_precision"][is_dated])), Precision.DAY)
    most = min(MOST_PERIODS, max(int(is_dated.sum()) // 20, 2))
    for unit in range(finest, -1, -1):
        if len(periods := np.unique(calendar.floor(seconds, np.array(unit)))) <= most:
            break
    return np.asarray(periods if len(periods) > 1 else periods[:0], np.int64)


def both_ways(rows: Array) -> Array:
    back = rows[:, [TAIL, ROLE, HEAD, FIRST, LAST]]
    back[:, ROLE] += 1
    return np.concatenate([rows, back])


def without(rows: Array, others: Array) -> Array:
    _, kinds = np.unique(np.concatenate([rows, others]), axis=0, return_inverse=True)
    kept: Array = rows[~np.isin(kinds[: len(rows)], kinds[len(rows) :])]
    return kept


class Known:
    """The tails that are true for a head and role in a period."""

    def __init__(self, rows: Array, roles: int) -> None:
        rows = both_ways(rows)
        keys = rows[:, HEAD] * roles + rows[:, ROLE]
        order = keys.argsort()
        self._rows, self._keys, self._roles = rows[order], keys[order], roles

    def tails(self, head: int, role: int, period: int) -> Array:
        key = head * self._roles + role
        rows = self._rows[slice(*self._keys.searchsorted([key, key + 1]))]
        return np.unique(rows[(rows[:, FIRST] <= period) & (period <= rows[:, LAST]), TAIL])
