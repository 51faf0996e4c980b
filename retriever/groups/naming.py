"""The entity filter: which facts hold the names of a query, and at which end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indices.index import Index
from indices.storage.arrays import Array
from indices.terms import TermKind
from retriever.groups.query import Candidates


class Holding(NamedTuple):
    """For each of some facts: how many names it holds, their summed doubt, and which ends are named."""

    names: Array
    doubt: Array
    subject: Array
    object: Array


def _reach(index: Index, name: Candidates) -> tuple[Array, Array]:
    """The name's terms and the events in which they take part, ascending, with the doubt of each."""
    doubts = dict(name)
    if index.profile.events:
        for term, doubt in sorted(name.items(), key=lambda entry: entry[1]):
            subjects = index.facts.subject[index.facts.match(None, None, np.array([term]))]
            for event in subjects[index.terms.kinds[subjects] == TermKind.EVENT].tolist():
                doubts.setdefault(event, doubt)
    terms = sorted(doubts)
    return np.array(terms, np.int64), np.array([doubts[term] for term in terms], np.float32)


def rows_naming(index: Index, names: Sequence[Candidates]) -> Array:
    terms = np.unique(np.concatenate([_reach(index, name)[0] for name in names]))
    return np.union1d(index.facts.match(terms, None, None), index.facts.match(None, None, terms))


def with_one_of(index: Index, rows: Array, terms: Array) -> Array:
    """The rows that have one of the terms at either end."""
    return rows[np.isin(index.facts.subject[rows], terms) | np.isin(index.facts.object[rows], terms)]


def holding(index: Index, rows: Array, names: Sequence[Candidates]) -> Holding:
    ends = (index.facts.subject[rows], index.facts.object[rows])
    count, doubt = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.float32)
    named = [np.zeros(len(rows), np.bool_) for _ in ends]
    for name in names:
        terms, doubts = _reach(index, name)
        least = np.full(len(rows), np.inf, np.float32)
        for end, is_named in zip(ends, named, strict=True):
            places = terms.searchsorted(end).clip(max=len(terms) - 1)
            there = terms[places] == end
            least = np.minimum(least, np.where(there, doubts[places], np.inf))
            is_named |= there & (index.terms.kinds[end] != TermKind.EVENT)
        count += np.isfinite(least)
        doubt += np.where(np.isfinite(least), least, 0)
    of_event = index.terms.kinds[ends[0]] == TermKind.EVENT
    # Two names may share a candidate, and one end is still only one of them.
    count = np.where(of_event, count, np.minimum(count, named[0].astype(np.int64) + named[1]))
    return Holding(count, doubt, *named)
