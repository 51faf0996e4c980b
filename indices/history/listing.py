"""The versions of an index, and their changes, as plain data."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from indices.errors import InputError
from indices.history.edits import KINDS, Edits, fact_edits, fact_texts, name_edits, row_edits, row_texts
from indices.history.frames import held_facts, no_facts
from indices.history.moments import time_of
from indices.history.past import NO_ROWS, Past, walk_back
from indices.index import Index
from indices.storage.history import Version
from indices.tables.pieces import may_mention
from indices.text import name_key


def described(version: Version, index: Index) -> dict[str, Any]:
    return {
        "version": version.number,
        "time": time_of(version, index.timezone),
        "action": version.action,
        "sources": [own.location or "frame" for own in version.sources],
        **{kind: version.counts.get(kind, 0) for kind in KINDS},
        **({"restores": version.restores} if version.restores else {}),
    }


def versions_of(index: Index) -> list[dict[str, Any]]:
    return [described(version, index) for version in index.versions]


def last_changes(index: Index, kinds: Collection[str], most: int) -> list[dict[str, Any]]:
    """Up to `most` of those of the index's own version. The first version has none."""
    latest = index.reopened() if index.is_past else index
    for past in walk_back(latest):
        if past.version == index.versions[-1] and len(past.versions) > 1:
            found = (edits.listed(kinds) for edits in _edits(past, past.previous()))
            return list(islice(chain.from_iterable(found), most))
    return []


def changes_about(index: Index, name: str) -> list[dict[str, Any]]:
    """Oldest first. What the first version held counts as added by it."""
    if not name.strip():
        raise InputError("The name is empty.")
    pasts, found = list(walk_back(index.reopened() if index.is_past else index)), list[dict[str, Any]]()
    terms = np.array(terms_named(pasts[-1], name), np.int64)
    for past, previous in reversed(list(zip(pasts, [*pasts[1:], None], strict=True))):
        if past.version.number <= index.versions[-1].number:
            version = {key: described(past.version, index)[key] for key in ("version", "time", "action")}
            for edits in _edits(past, previous, name, terms):
                found += (version | edit for edit in _about(edits, name, terms).listed())
    return found


def terms_named(first: Past, name: str) -> list[int]:
    """Those that have or had this name or id. `first` is the earliest version."""
    records = (item for _, step, _ in first.later for item in step.earlier.terms.items())
    renamed = (id for id, own in records if name_key(name) in map(name_key, (own.name, *own.aliases)))
    return sorted({*first.index.stored_graph.all_terms.find(name), *renamed})


def _edits(
    past: Past, previous: Past | None, name: str | None = None, terms: np.ndarray | None = None
) -> Iterator[Edits]:
    """With a `name` and its `terms`, much that is not about it is left out."""
    for id in past.tables | previous.tables if previous else past.tables:
        new, old = past.orders.get(id, NO_ROWS), previous.orders.get(id, NO_ROWS) if previous else NO_ROWS
        if new == old:
            continue
        table = past.tables.get(id) or (previous or past).tables[id]
        earlier = (previous or past).tables.get(id, table)
        sides = [(earlier, old.without(new.rows)), (table, new.without(old.rows))]
        # A corrected name is only seen if both its rows are read.
        sought = None if all(len(order) for _, order in sides) else name
        with past.index.tables.cursor() as cursor:
            texts = [
                row_texts(
                    cursor,
                    own,
                    past.index.tables.some_rows(cursor, own, order),
                    may_mention(own, [sought]) if sought else "true",
                )
                for own, order in sides
            ]
        yield row_edits(table, *texts)
    if previous is None or past.version.changes_facts:
        yield from _fact_edits(past, previous, terms)


def _fact_edits(past: Past, previous: Past | None, terms: np.ndarray | None) -> Iterator[Edits]:
    graph, first = past.index.stored_graph, previous.version.next_fact if previous else 0
    ids = graph.facts.id
    rows = np.flatnonzero(~graph.facts.derived & (first <= ids) & (ids < past.version.next_fact))
    removed_later = (step.facts for _, step, _ in past.later)
    new = pl.concat([held_facts(graph.facts, rows).drop("row"), *removed_later])
    new = new.filter(pl.col("id").is_between(first, past.version.next_fact - 1)).sort("id")
    old = past.step.facts if previous else no_facts()
    if terms is not None and old.is_empty():
        new = new.filter(pl.col("subject").is_in(terms) | pl.col("object").is_in(terms))
    names = list(map(graph.terms.name, range(len(graph.terms))))
    for term, record in past.terms.items():
        names[term] = record.name
    relations = list(map(graph.relations.name, range(len(graph.relations))))
    yield fact_edits(fact_texts(old, names, relations), fact_texts(new, names, relations))
    if previous:
        yield name_edits({own.key: (own.name, names[id]) for id, own in past.step.earlier.terms.items()})


def _about(edits: Edits, name: str, terms: np.ndarray) -> Edits:
    is_about = _test(edits, name, terms)
    corrected = is_about(edits.before) | is_about(edits.after)
    return replace(
        edits,
        added=edits.added.filter(is_about(edits.added)),
        removed=edits.removed.filter(is_about(edits.removed)),
        before=edits.before.filter(corrected),
        after=edits.after.filter(corrected),
    )


def _test(edits: Edits, name: str, terms: np.ndarray) -> Callable[[pl.DataFrame], pl.Series]:
    """A row is about a name that is one of its cells, or that two cells beside each other make up."""
    if "_subject" in edits.added.columns:
        return lambda facts: facts["_subject"].is_in(terms) | facts["_object"].is_in(terms)
    wanted = name_key(name)

    def holds(row: tuple[str | None, ...]) -> bool:
        cells = [name_key(cell or "") for cell in row]
        pairs = (pair for own in pairwise(cells) for pair in (own, own[::-1]))
        return wanted in cells or wanted in map(" ".join, pairs)

    return lambda rows: pl.Series(
        list(map(holds, rows.select(pl.exclude("^_.*$")).iter_rows())), dtype=pl.Boolean
    )
