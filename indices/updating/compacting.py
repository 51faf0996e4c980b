"""Merging segments, so that many small changes do not slow the index down."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate

import numpy as np

from indices.encoder import Encoder
from indices.facts.orders import pack_facts
from indices.names import Names
from indices.progress import Progress
from indices.relations import RelationRecord
from indices.storage.arrays import Array, Arrays, Strings, joined, pack_json, pack_strings, unpack_json
from indices.storage.segments import DERIVED, FACT_COLUMNS, embed_names
from indices.terms import TermRecord, pack_terms
from indices.vectors import pack_batches, sample_step

_MOST_SEGMENTS = 8
_MOST_CHANGED = 0.25
_VECTORS_AT_ONCE = 50_000
_STRINGS = ("terms.key", "terms.name", "terms.datatype", "terms.language")


def kept_apart(segments: Sequence[Arrays], dead: Array) -> int:
    """How many of the first segments stay as they are. The others are to be merged."""
    first, *later = (len(segment["facts.id"]) for segment in segments)
    if sum(later) + len(dead) > _MOST_CHANGED * first:
        return 0
    return 1 if len(segments) > _MOST_SEGMENTS else len(segments)


def merge(segments: Sequence[Arrays], dead: Array) -> Arrays:
    """Without the facts whose ids are `dead`. No id changes, and no name is embedded again."""
    arrays = {name: joined(segments, name) for name in ("terms.kind", "terms.number")}
    for name in _STRINGS:
        arrays |= pack_strings(name, Strings(segments, name).all)
    for name in ("relations", "tables"):
        arrays[name] = pack_json([item for own in segments if name in own for item in unpack_json(own[name])])
    ids = joined(segments, "facts.id")
    order = np.argsort(ids)
    order = order[~np.isin(ids, dead)[order]]
    facts = {name: joined(segments, f"facts.{name}")[order] for name in FACT_COLUMNS}
    if any(f"facts.{DERIVED}" in own for own in segments):
        marks = [own.get(f"facts.{DERIVED}", np.zeros(len(own["facts.id"]), np.uint8)) for own in segments]
        facts[DERIVED] = np.concatenate(marks)[order]
    homes = np.searchsorted(np.cumsum([len(own["facts.id"]) for own in segments]), order, "right")
    facts["source"], sources = _pooled(
        facts["source"], homes, [unpack_json(own["sources"]) for own in segments]
    )
    facts["qualifiers"], qualifiers = _pooled(
        facts["qualifiers"], homes, [Strings([own], "qualifiers").all for own in segments]
    )
    arrays |= {"sources": pack_json(sources)} | merged_names(segments)
    return arrays | pack_strings("qualifiers", qualifiers) | pack_facts(facts)


def with_records(
    segment: Arrays,
    terms: Mapping[int, TermRecord],
    relations: Mapping[int, RelationRecord],
    encoder: Encoder,
    progress: Progress,
) -> Arrays:
    """The one segment of a graph, in which these terms and relations, given by id, replace its own."""
    records = dict(enumerate(unpack_json(segment["relations"]))) | {
        id: asdict(own) for id, own in relations.items()
    }
    segment = segment | {"relations": pack_json(list(records.values()))}
    if not terms:
        return segment
    new, ids = pack_terms(list(terms.values())), list(terms)
    for name in ("terms.kind", "terms.number"):
        segment[name] = segment[name].copy()
        segment[name][ids] = new[name]
    for name in _STRINGS:
        texts = dict(enumerate(Strings([segment], name).all)) | dict(
            zip(ids, Strings([new], name).all, strict=True)
        )
        segment |= pack_strings(name, texts.values())
    entries = embed_names(terms.items(), (), encoder, progress)
    is_kept = ~np.isin(segment["names.term"], ids)
    kept = np.flatnonzero(np.concatenate([is_kept, np.ones(len(entries["names.term"]), np.bool_)]))
    others = {name: array for name, array in segment.items() if not name.startswith("names.")}
    return others | merged_names([segment, entries], kept)


def _pooled(positions: Array, homes: Array, lists: Sequence[Sequence[str]]) -> tuple[Array, list[str]]:
    """Positions in each segment's own list, as positions in one list of the strings that are still used."""
    firsts = np.array(list(accumulate(map(len, lists), initial=0)))
    every, positions = [text for own in lists for text in own], positions + firsts[homes]
    numbers, pool = np.zeros(len(every), np.int32), dict[str, int]()
    for at in np.flatnonzero(np.bincount(positions)).tolist():
        numbers[at] = pool.setdefault(every[at], len(pool))
    return numbers[positions], list(pool)


def merged_names(segments: Sequence[Arrays], kept: Array | None = None) -> Arrays:
    """The arrays of the names in all segments, or of those entries that are `kept`."""
    if kept is None and not any(len(segment["names.term"]) for segment in segments[1:]):
        return {name: array for name, array in segments[0].items() if name.startswith("names.")}
    names = Names(segments)
    entries = np.arange(len(names)) if kept is None else kept
    arrays = {"names.term": names.term[entries]}
    for name in ("names.spelling", "names.folded"):
        arrays |= pack_strings(name, map(Strings(segments, name).all.__getitem__, entries.tolist()))
    if not (has_vector := names.has_vector(entries)).all():
        arrays["names.embedded"], entries = np.flatnonzero(has_vector).astype(np.int32), entries[has_vector]
    starts = range(0, len(entries), _VECTORS_AT_ONCE)
    batches = (names.vectors(entries[at : at + _VECTORS_AT_ONCE]) for at in starts)
    sample = names.vectors(entries[:: sample_step(len(entries))])
    return arrays | {"names.faiss": pack_batches(batches, len(entries), sample)}
