"""Storing a change of facts: a segment of what is new, the ids of what is gone, and the way back."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from indices.graph import StoredGraph
from indices.history.frames import held_facts
from indices.history.step import Earlier, Step, moves_of
from indices.index import Index
from indices.profiling import profile_of
from indices.progress import Progress
from indices.storage.arrays import Arrays, joined
from indices.storage.segments import content_digest, pack_segment
from indices.storage.writer import Writer
from indices.updating.compacting import kept_apart, merge, with_records
from indices.updating.comparing import Difference
from indices.updating.rdf import quad_lines, updated_source


def write_facts(
    writer: Writer, index: Index, difference: Difference, progress: Progress
) -> tuple[dict[str, Any], Step, str]:
    """The manifest's fields that change, the way back, and a digest of the change."""
    added, manifest, graph = difference.added, index.manifest, index.graph()
    segments = [_with_lines(segment, difference.moved) for segment in graph.segments]
    dead = np.unique(joined([*graph.tombstones, {"ids": graph.facts.id[difference.removed]}], "ids"))
    first_id, count = max(manifest.next_fact, graph.next_fact), len(added.facts["id"])
    added.facts["id"] = first_id + np.arange(count)
    if (rdf := difference.rdf) is None:
        rdf = updated_source(graph, added, difference.removed) if added.rdf or graph.has_rdf else {}
    step = _way_back(graph, difference, rdf)
    digest = hashlib.sha256(
        repr([difference.terms, difference.relations, sorted(step.earlier.quads)]).encode()
    )
    digest.update(dead.tobytes())
    if count or added.aliases:
        new = replace(added, facts=dict(added.facts), rdf=None)
        segments.append(pack_segment(new, index.encoder, progress))
        digest.update(content_digest(segments[-1]).encode())
    # One segment holds all of an RDF source, and names are changed in place.
    is_whole = rdf or graph.has_rdf or difference.terms or difference.relations
    if (apart := 0 if is_whole else kept_apart(segments, dead)) < len(segments):
        progress("Merging", 0, 1)
        merged = merge(segments[apart:], dead) | rdf
        segments[apart:] = [
            with_records(merged, difference.terms, difference.relations, index.encoder, progress)
        ]
    tombstones = [{"ids": dead}] if apart and len(dead) else []
    progress("Profiling", 0, 1)
    embedded = () if difference.relations else graph.profile.relation_vectors
    profile = profile_of(segments, tombstones, index.encoder, embedded)
    progress("Writing", 0, 1)
    files = {} if manifest.view_is_due else dict(zip(map(id, graph.segments), manifest.segments, strict=True))
    fields = {
        "segments": tuple(files.get(id(own)) or writer.add_arrays("segment", own) for own in segments),
        "tombstones": tuple(writer.add_arrays("tombstones", own) for own in tombstones),
        "profile": writer.add_arrays("profile", profile),
        "next_fact": first_id + count,
    }
    return fields, step, digest.hexdigest()


def _with_lines(segment: Arrays, moved: pl.DataFrame | None) -> Arrays:
    """The very same object if none of its facts has moved."""
    if moved is None:
        return segment
    ids, lines = moved.filter(pl.col("shift") != 0).select("id", "line")
    stored = pl.Series(segment["facts.line"])
    new = pl.Series(segment["facts.id"]).replace_strict(ids, lines, default=stored, return_dtype=pl.Int32)
    return segment if (new == stored).all() else segment | {"facts.line": new.to_numpy()}


def _way_back(graph: StoredGraph, difference: Difference, rdf: Arrays) -> Step:
    renamed = {*difference.terms, *(term for term, _ in difference.added.aliases if term < len(graph.terms))}
    quads = quad_lines(rdf["rdf.quads"].tobytes()) if rdf else []
    earlier = Earlier(
        terms={term: graph.all_terms.record(term) for term in sorted(renamed)},
        relations={relation: graph.relations.record(relation) for relation in difference.relations},
        rdf=graph.rdf.source if graph.has_rdf else None,
        quads=frozenset(quads).symmetric_difference(quad_lines(graph.rdf.packed_quads)),
        moves={} if difference.moved is None else moves_of(difference.moved),
    )
    return Step(earlier, held_facts(graph.facts, difference.removed).drop("row"))
