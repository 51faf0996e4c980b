"""The top groups for a query. Names and times filter the groups before the top ones are taken."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indices.encoder import Vectors
from indices.groups.store import FactGroups
from indices.index import Index
from indices.storage.arrays import Array
from retriever.execution.session import LocalSession
from retriever.groups.naming import holding, rows_naming, with_one_of
from retriever.groups.query import Found, Hit, Order, Pattern, Query

_PER_NAME = 0.5
_PER_DOUBT = 0.05
_LINKED = 0.05
_FAVOUR = 0.2
_PER_PLACE = 0.02
"""What each further group of one pattern gives up, so that the next best patterns have places too."""
_PER_PLACE_IF_BROAD = 0.3
_PER_DOUBLING_IF_BROAD = 0.03
_SCORED_AT_ONCE = 8192
_POOL = 1000
"""How many of the nearest groups are looked at when nothing filters them."""


@dataclass(frozen=True, slots=True)
class _Scored:
    """Groups in ascending order. `pattern` is a position in `patterns`, whose rows are as in `Pattern`."""

    groups: Array
    cosines: Vectors
    scores: Array
    names: Array
    pattern: Array
    patterns: Array  # (patterns, 3), with -1 at an open end


class GroupSearch:
    def __init__(self, index: Index, groups: FactGroups) -> None:
        self._index = index
        self.groups = groups

    def plain(self, session: LocalSession, text: str, k: int) -> Found:
        """The nearest groups in FAISS, with no filter."""
        groups, cosines = self.groups.nearest(self.groups.encoder.vector(text), k)
        rows = session.passing(self._rows_of(groups), ())
        of_row, relation = self.groups.of_row[rows], self._index.facts.relation
        hits = []
        for group, cosine in zip(groups.tolist(), cosines.tolist(), strict=True):
            own = rows[of_row == group]
            hits.append(Hit(group, cosine, own, Pattern(relation.item(own[0]), None, None), 0))
        relations = {hit.pattern.relation: hit.cosine for hit in reversed(hits)}
        return Found(hits, dict(sorted(relations.items(), key=lambda entry: -entry[1])), len(rows))

    def search(self, session: LocalSession, query: Query, k: int) -> Found:
        vector = self.groups.encoder.vector(query.text)
        rows = self._candidates(session, query, vector)
        if query.members is not None:
            rows = with_one_of(self._index, rows, query.members)
        if query.together:
            rows = rows[holding(self._index, rows, query.names).names > 1]
        if not len(rows):
            return Found([], {}, 0)
        scored = self._score(query, vector, rows, session.clock())
        fit = np.full(len(scored.patterns), -np.inf)
        np.maximum.at(fit, scored.pattern, scored.scores)
        rows = session.passing(rows, query.limits, started=query.order is not None)
        place_of_row = scored.groups.searchsorted(self.groups.of_row[rows])
        hits = [
            Hit(
                scored.groups.item(at),
                scored.cosines.item(at),
                rows[place_of_row == at],
                _pattern(scored.patterns[scored.pattern[at]]),
                scored.names.item(at),
            )
            for at in _best(scored, fit, place_of_row, query)[:k].tolist()
        ]
        relations: dict[int, float] = {}
        for at in np.argsort(-fit, kind="stable").tolist():
            relations.setdefault(scored.patterns.item(at, 0), fit.item(at))
        held = scored.names[place_of_row]
        return Found(hits, relations, int((held == held.max(initial=0)).sum()))

    def _candidates(self, session: LocalSession, query: Query, vector: Vectors) -> Array:
        if query.names:
            return rows_naming(self._index, query.names)
        if query.limits:
            return session.passing(np.arange(len(self._index.facts)), query.limits)
        return self._rows_of(self.groups.nearest(vector, _POOL)[0])

    def _rows_of(self, groups: Array) -> Array:
        return np.flatnonzero(np.isin(self.groups.of_row, groups, kind="table"))

    def _score(self, query: Query, vector: Vectors, rows: Array, check_clock: Callable[[], None]) -> _Scored:
        facts = self._index.facts
        groups, firsts = np.unique(self.groups.of_row[rows], return_index=True)
        rows = rows[firsts]
        cosines = np.empty(len(groups), np.float32)
        for first in range(0, len(groups), _SCORED_AT_ONCE):
            check_clock()
            some = slice(first, first + _SCORED_AT_ONCE)
            cosines[some] = self.groups.cosines(vector, groups[some])
        held = holding(self._index, rows, (*query.names, *query.beside))
        scores = cosines + _PER_NAME * held.names - _PER_DOUBT * held.doubt
        scores += _LINKED * np.isin(facts.relation[rows], list(query.relations))
        ends = (
            np.where(held.subject, facts.subject[rows], -1),
            np.where(held.object, facts.object[rows], -1),
        )
        keys = np.column_stack([facts.relation[rows], *ends])
        if query.favoured:
            scores += _FAVOUR * (keys == [-1 if part is None else part for part in query.favoured]).all(
                axis=1
            )
        order = np.lexsort(keys.T)
        opens = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
        pattern = np.empty(len(groups), np.int64)
        pattern[order] = np.cumsum(opens) - 1
        return _Scored(groups, cosines, scores, held.names, pattern, keys[order[opens]])


def _pattern(key: Array) -> Pattern:
    relation, subject, other = key.tolist()
    return Pattern(relation, None if subject < 0 else subject, None if other < 0 else other)


def _best(scored: _Scored, fit: Array, place_of_row: Array, query: Query) -> Array:
    """The groups that have facts left, best first: each pattern's in their own order, the patterns in turns.

    Similarity cannot tell which of a thousand visits came next, so with an order the clock ranks them.
    """
    places, within = _in_time(place_of_row, query.order or "first")
    if query.broad:
        within = -scored.scores[places] - _PER_DOUBLING_IF_BROAD * np.log2(np.bincount(place_of_row)[places])
    elif query.order is None:
        within = -scored.scores[places]
    # The facts of events have no named end, so their pattern alone does not tell how many names they hold.
    order = np.lexsort((within, -scored.names[places], scored.pattern[places]))
    places, within = places[order], within[order]
    pattern = scored.pattern[places]
    rank = np.arange(len(places)) - pattern.searchsorted(pattern)
    if query.broad:
        worth = -within - np.minimum(_PER_PLACE * rank, _PER_PLACE_IF_BROAD)
    else:
        worth = fit[pattern] - _PER_PLACE * rank
    return places[np.lexsort((-worth, -scored.names[places]))]


def _in_time(place_of_row: Array, order: Order) -> tuple[Array, Array]:
    """The groups of facts that stand in time order, and how soon each comes from that end."""
    places, firsts = np.unique(place_of_row if order == "first" else place_of_row[::-1], return_index=True)
    return places, firsts
