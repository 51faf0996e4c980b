"""Bringing an index's graph up to date with its tables, beside the facts that its files stated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indices.facts.repeats import first_occurrences
from indices.facts.shapes import SAME_FACT
from indices.graph import StoredGraph
from indices.profiling import profile_of
from indices.progress import Progress
from indices.storage.arrays import Array, Arrays, joined
from indices.storage.segments import DERIVED, SegmentContent, pack_segment, spellings_of
from indices.tables.graph.view import graph_view
from indices.terms import TermKind, TermRecord
from indices.text import identifier_name, name_key
from indices.updating.compacting import merge, with_records
from indices.updating.rdf import updated_source
from indices.updating.renumbering import Lookup, with_numbers

if TYPE_CHECKING:
    from indices.index import Index

_NO_ROWS = np.empty(0, np.int64)


def derive(index: Index, progress: Progress) -> StoredGraph:
    """One segment. The same stored index always gives the same ids."""
    stored, manifest = index.stored_graph, index.manifest
    content = graph_view(index.tables, index.labels, progress)
    content.facts["id"] += max(manifest.next_fact, stored.next_fact)
    # Trained parts and removed facts refer to terms by number.
    has_references = manifest.numbered_as or any(own.changes_facts for own in manifest.history)
    if has_references or not stored.facts.derived.all():
        segment = _beside(stored, content, index, progress)
    else:
        content.facts[DERIVED] = np.ones(len(content.facts["id"]), np.uint8)
        segment = pack_segment(content, index.encoder, progress)
    progress("Profiling", 0, 1)
    return StoredGraph([segment], [], profile_of([segment], [], index.encoder))


def _beside(stored: StoredGraph, view: SegmentContent, index: Index, progress: Progress) -> Arrays:
    """The stored graph with this view in place of its last one. No term or relation changes its id."""
    terms = _known_terms(stored, view.terms)
    relations = [stored.relations.spelled(relation.key) for relation in view.relations]
    added = with_numbers(view, stored, terms, relations)
    facts = _unstated(added.facts, added.qualifiers, stored)
    added = replace(added, facts=facts | {DERIVED: np.ones(len(facts["id"]), np.uint8)})
    rdf = updated_source(stored, added, _NO_ROWS) if stored.has_rdf else {}
    dead = joined([*stored.tombstones, {"ids": stored.facts.id[stored.facts.derived]}], "ids")
    segment = merge([*stored.segments, pack_segment(added, index.encoder, progress)], dead) | rdf
    stated = ~stored.facts.derived
    stated_relations = set(np.unique(stored.facts.relation[stated]).tolist())
    records = {
        number: record
        for number, record in zip(relations, view.relations, strict=True)
        if number is not None and number not in stated_relations
    }
    renamed = {
        term: record
        for term, record in zip(terms, view.terms, strict=True)
        if term is not None and _has_new_names(stored, term, record)
    }
    return with_records(segment, renamed, records, index.encoder, progress)


def _is_bare(key: str, name: str) -> bool:
    """Whether a thing has no id but its name."""
    return name in (key, identifier_name(key))


def _known_terms(stored: StoredGraph, records: Sequence[TermRecord]) -> list[int | None]:
    """A stated fact that only names a thing is about the table's thing of that name, if there is just one."""
    terms, lookup, stated = stored.all_terms, Lookup(stored), ~stored.facts.derived
    used = np.union1d(stored.facts.subject[stated], stored.facts.object[stated])
    by_name: dict[str, list[int]] = {}
    for term in used[terms.kinds[used] == TermKind.ENTITY].tolist():
        by_name.setdefault(name_key(terms.name(term)), []).append(term)
    bearers = Counter(name_key(own.name) for own in records if own.kind == TermKind.ENTITY) if by_name else {}

    def known(record: TermRecord) -> int | None:
        if record.kind > TermKind.EVENT:
            return lookup.term(record)
        if (
            record.kind == TermKind.ENTITY
            and len(alike := by_name.get(name := name_key(record.name), [])) == 1
        ):
            has_no_id = _is_bare(terms.key(alike[0]), terms.name(alike[0])) or _is_bare(
                record.key, record.name
            )
            if has_no_id and bearers[name] == 1:
                return alike[0]
        return terms.thing(record.key)

    return list(map(known, records))


def _has_new_names(stored: StoredGraph, term: int, record: TermRecord) -> bool:
    """A row's label may have been corrected. A thing that the view only mentions keeps its names."""
    terms = stored.all_terms
    if record.kind > TermKind.EVENT or terms.key(term) != record.key or _is_bare(record.key, record.name):
        return False
    return terms.name(term) != record.name or not {terms.name(term), *terms.aliases(term)}.issuperset(
        spellings_of(record)
    )


def _unstated(facts: Arrays, qualifiers: Sequence[str], stored: StoredGraph) -> Arrays:
    """Without those that a file of facts states too."""
    rows = np.flatnonzero(~stored.facts.derived & np.isin(stored.facts.relation, facts["relation"]))
    if not len(rows):
        return facts
    positions, texts = stored.facts.qualifier_table()
    numbers = {text: at for at, text in enumerate(qualifiers)}
    held: dict[str, Array] = {name: stored.facts.take(name, rows) for name in SAME_FACT}
    held["qualifiers"] = np.array([numbers.get(text, -1) for text in texts])[positions[rows]]
    kept = first_occurrences([np.concatenate([held[name], facts[name]]) for name in held])[len(rows) :]
    return {name: column[kept] for name, column in facts.items()}
