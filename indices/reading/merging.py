"""The facts of tables and of RDF as one segment. A table may name a thing by its IRI."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from indices.rdf.layout import Layout
from indices.storage.arrays import Array
from indices.storage.segments import FACT_COLUMNS, SegmentContent
from indices.terms import TermKind, TermRecord


def _identity(term: TermRecord) -> Hashable:
    is_thing = term.kind in (TermKind.ENTITY, TermKind.EVENT)
    return (term.key, term.datatype, term.language, None if is_thing else (term.kind, term.name))


def _numbered(known: Sequence[Hashable], added: Sequence[Hashable]) -> tuple[Array, list[int]]:
    """The position of each added item among all, and which of them are new."""
    positions = {item: at for at, item in enumerate(known)}
    new = [at for at, item in enumerate(added) if item not in positions]
    positions |= {added[at]: len(known) + count for count, at in enumerate(new)}
    return np.array([positions[item] for item in added], np.int32), new


def merged(rdf: SegmentContent, tables: SegmentContent) -> SegmentContent:
    """Only the first may be from RDF, and need not be."""
    terms, new_terms = _numbered([*map(_identity, rdf.terms)], [*map(_identity, tables.terms)])
    relations, new_relations = _numbered(*([one.key for one in own.relations] for own in (rdf, tables)))
    qualifiers, new_qualifiers = _numbered(rdf.qualifiers, tables.qualifiers)
    renumbered = {"subject": terms, "object": terms, "relation": relations, "qualifiers": qualifiers}
    added = tables.facts | {name: ids[tables.facts[name]] for name, ids in renumbered.items()}
    added["source"] = added["source"] + len(rdf.sources)
    facts = {name: np.concatenate([rdf.facts[name], added[name]]) for name in FACT_COLUMNS}
    identity = np.stack([facts[name] for name in FACT_COLUMNS if name not in ("source", "line", "id")])
    kept = np.sort(np.unique(identity, axis=1, return_index=True)[1])
    if source := rdf.rdf:
        # The source's own vocabulary says only a part of a relation that a table adds to.
        shared = {one.key for one in tables.relations} & source.layouts.keys()
        layouts = source.layouts | dict.fromkeys(shared, Layout(link=None, asserted=False))
        source = source.model_copy(update={"layouts": layouts})
    return replace(
        rdf,
        terms=[*rdf.terms, *(tables.terms[at] for at in new_terms)],
        relations=[*rdf.relations, *(tables.relations[at] for at in new_relations)],
        facts={name: column[kept] for name, column in facts.items()} | {"id": np.arange(len(kept))},
        sources=[*rdf.sources, *tables.sources],
        qualifiers=[*rdf.qualifiers, *(tables.qualifiers[at] for at in new_qualifiers)],
        tables=[*rdf.tables, *tables.tables],
        rdf=source,
    )
