"""Keeping an RDF source's own triples true to the facts."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
import pyoxigraph as ox

from indices.graph import StoredGraph
from indices.rdf.layout import Layout, Source
from indices.rdf.naming import ALIASES, LABELS
from indices.rdf.parsing import node_of
from indices.rdf.statements import Claims
from indices.rdf.triples import Node, Place, Triple, Triples
from indices.rdf.view import RdfView
from indices.storage.arrays import Array, Arrays
from indices.storage.segments import SegmentContent, pack_source

Ids = tuple[int, int, int]


def quad_lines(packed: bytes) -> list[str]:
    """Each quad once."""
    return list(dict.fromkeys(gzip.decompress(packed).decode().split("\n")[:-1]))


def pack_lines(source: Source, lines: Iterable[str]) -> Arrays:
    return pack_source(source, gzip.compress("".join(f"{line}\n" for line in lines).encode(), 1, mtime=0))


def triples_of(lines: Sequence[str]) -> list[Node]:
    return [node_of(quad.triple, None) for quad in ox.parse("\n".join(lines), ox.RdfFormat.N_QUADS)]


def as_graph(triples: Iterable[Node]) -> Triples:
    return Triples([""], {triple: Place(0, 0) for triple in triples if isinstance(triple, Triple)})


def joined_sources(old: Source, new: Source, restated: Iterable[str]) -> Source:
    """`restated` are the keys of the relations whose facts are no longer just those of one source.

    That source's vocabulary no longer tells all about them, so queries use the statements of an export.
    """
    layouts = new.layouts | old.layouts
    for key in layouts.keys() & restated:
        unknown = any(own.layouts[key].unknown for own in (old, new) if key in own.layouts)
        layouts[key] = Layout(link=None, asserted=False, unknown=unknown)
    return old.model_copy(
        update={
            "layouts": layouts,
            "prefixes": new.prefixes | old.prefixes,
            "files": list(dict.fromkeys([*old.files, *new.files])),
            "blanks": old.blanks | new.blanks,
        }
    )


def updated_source(graph: StoredGraph, added: SegmentContent, removed: Array) -> Arrays:
    """`removed` are rows of the graph."""
    facts, lines = graph.facts, quad_lines(graph.rdf.packed_quads)
    touched = {*np.unique(added.facts["relation"]).tolist(), *facts.relation[removed].tolist()}
    changed = {graph.relations.key(relation) for relation in touched if relation < len(graph.relations)}
    if len(removed):
        gone = set(removed.tolist())

        def has_none_left(subject: int | None, relation: int | None, object_: int | None) -> bool:
            ends = [None if end is None else np.array([end]) for end in (subject, object_)]
            return gone.issuperset(
                facts.match(ends[0], None if relation is None else [relation], ends[1]).tolist()
            )

        columns = [getattr(facts, name)[removed].tolist() for name in ("subject", "relation", "object")]
        ends = {*columns[0], *columns[2]} - {
            *added.facts["subject"].tolist(),
            *added.facts["object"].tolist(),
        }
        unused = [
            term for term in ends if has_none_left(term, None, None) and has_none_left(None, None, term)
        ]
        lines = without(
            graph, lines, set(zip(*columns, strict=True)), lambda ids: has_none_left(*ids), unused
        )
    source = joined_sources(graph.rdf.source, added.rdf or Source(), changed)
    return pack_lines(source, dict.fromkeys([*lines, *quad_lines(added.quads)]))


def without(
    graph: StoredGraph,
    lines: Sequence[str],
    touched: Collection[Ids],
    is_gone: Callable[[Ids], bool],
    unused: Iterable[int] = (),
) -> list[str]:
    """The quads, less the statements about the `touched` triples, and those triples that have no fact left.

    The names of the `unused` terms go too.
    """
    rdf = RdfView(graph.segments, graph.all_terms, graph.relations, graph.facts)
    triples = as_graph(own := triples_of(lines))
    about = (triple for term in unused for triple in triples.about.get(str(rdf.node(term)), ()))
    dropped = {triple for triple in about if triple.predicate in (*LABELS, *ALIASES)}
    relations = {relation for _, relation, _ in touched}
    for predicate, claims in Claims(triples).by_relation.items():
        if (relation := rdf.relation(predicate)) is None or relation not in relations:
            continue
        for claim in claims:
            subject, object_ = rdf.term(claim.triple.subject), rdf.term(claim.triple.object)
            if subject is None or object_ is None or (subject, relation, object_) not in touched:
                continue
            if claim.node:
                dropped |= {claim.origin, *triples.about.get(claim.node, ())}
            if is_gone((subject, relation, object_)):
                dropped |= {claim.triple, claim.written or claim.triple}
    return [line for line, triple in zip(lines, own, strict=True) if triple not in dropped]
