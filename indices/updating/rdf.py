"""Keeping an RDF source's own triples true to the facts."""

from __future__ import annotations

import gzip

import numpy as np
import pyoxigraph as ox

from indices.graph import StoredGraph
from indices.rdf.layout import Layout, Source
from indices.rdf.parsing import node_of
from indices.rdf.statements import Claims
from indices.rdf.triples import Place, Triple, Triples
from indices.storage.arrays import Array, Arrays
from indices.storage.segments import SegmentContent, pack_source


def updated_source(graph: StoredGraph, added: SegmentContent, relations: Array, removed: Array) -> Arrays:
    """`relations` are those of the added facts, and `removed` are rows of the index.

    The source's vocabulary no longer tells all about a relation that has changed, so from now on its
    queries use the statements that an export writes.
    """
    old, new = graph.rdf.source, added.rdf or Source()
    touched = {*relations.tolist(), *graph.facts.relation[removed].tolist()}
    changed = {graph.relations.key(relation) for relation in touched if relation < len(graph.relations)}
    layouts = {r.key: new.layouts[r.key] for r in added.relations if r.key in new.layouts} | old.layouts
    for key in changed & {*old.layouts, *new.layouts}:
        unknown = any(own.layouts[key].unknown for own in (old, new) if key in own.layouts)
        layouts[key] = Layout(link=None, asserted=False, unknown=unknown)
    files = list(dict.fromkeys([*old.files, *new.files]))
    source = old.model_copy(
        update={
            "layouts": layouts,
            "prefixes": new.prefixes | old.prefixes,
            "files": files,
            "blanks": old.blanks | new.blanks,
        }
    )
    quads = _without(graph, removed) if len(removed) else graph.rdf.packed_quads
    return pack_source(source, quads + added.quads)


def _without(graph: StoredGraph, rows: Array) -> bytes:
    """The quads, less the statements about these facts' triples, and the triples that now have no fact."""
    facts, rdf = graph.facts, graph.rdf
    gone = set(rows.tolist())
    touched = set(
        zip(*(getattr(facts, name)[rows].tolist() for name in ("subject", "relation", "object")), strict=True)
    )
    quads = list(ox.parse(rdf.quads(), ox.RdfFormat.N_QUADS))
    own = [node_of(quad.triple, None) for quad in quads]
    triples = Triples([""], {triple: Place(0, 0) for triple in own if isinstance(triple, Triple)})
    dropped, relations = set[Triple](), {relation for _, relation, _ in touched}
    for predicate, claims in Claims(triples).by_relation.items():
        if (relation := rdf.relation(predicate)) is None or relation not in relations:
            continue
        for claim in claims:
            subject, object_ = rdf.term(claim.triple.subject), rdf.term(claim.triple.object)
            if (subject, relation, object_) not in touched:
                continue
            if claim.node:
                dropped |= {claim.origin, *triples.about.get(claim.node, ())}
            if gone.issuperset(facts.match(np.array([subject]), [relation], np.array([object_])).tolist()):
                dropped |= {claim.triple, claim.written or claim.triple}
    kept = (quad for quad, triple in zip(quads, own, strict=True) if triple not in dropped)
    return gzip.compress(ox.serialize(kept, format=ox.RdfFormat.N_QUADS) or b"", 1, mtime=0)
