"""Measuring the profile of a graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
from scipy import sparse

from indices.encoder import Encoder, Vectors
from indices.facts.table import Facts
from indices.facts.timing import Timing
from indices.names import Names
from indices.profile import RelationProfile
from indices.relations import Relations
from indices.storage.arrays import Array, Arrays, pack_json, spread
from indices.terms import TermKind, Terms
from indices.text import SUBCLASS_WORDS, TYPING_WORDS, relation_words

_EXAMPLES = 8
_SAMPLED_FACTS = 400
_COMPARED_PAIRS = 2_000_000
_NAMES_AT_ONCE = 50_000
_FOREVER = np.iinfo(np.int64).max


def _held(facts: Facts, rows: Array) -> tuple[Array, Array]:
    """When each fact surely held. An interval's first and last periods are left to its neighbours."""
    timing = facts.timing[rows]
    lasting = (timing == Timing.INTERVAL) | (timing == Timing.ONGOING)
    lo = np.where(lasting, facts.start_hi[rows] - 1, facts.start[rows])
    hi = np.where(lasting, np.maximum(facts.end[rows], lo + 1), facts.end_hi[rows])
    timeless = (timing == Timing.UNDATED) | (timing == Timing.UNKNOWN_START_ONGOING)
    return np.where(timeless, -_FOREVER, lo), np.where(timeless | (timing == Timing.ONGOING), _FOREVER, hi)


def _pairs(sought: Array, among: Array) -> tuple[Array, Array, int]:
    """The positions of equal values, for as many of the first `sought` as is affordable, and that number."""
    order = np.argsort(among, kind="stable")
    firsts, lasts = (among[order].searchsorted(sought, side) for side in ("left", "right"))
    taken = max(1, int(np.cumsum(lasts - firsts).searchsorted(_COMPARED_PAIRS)))
    firsts, lasts = firsts[:taken], lasts[:taken]
    return np.repeat(np.arange(taken), lasts - firsts), order[spread(firsts, lasts)], taken


def _exclusive(holders: Array, held: Array, spans: tuple[Array, Array], sample: Array) -> float:
    sampled, other, taken = _pairs(holders[sample], holders)
    one, (lo, hi) = sample[sampled], spans
    clash = (held[one] != held[other]) & (lo[one] < hi[other]) & (lo[other] < hi[one])
    return 1 - len(np.unique(sampled[clash])) / taken


def _mirrored(subjects: Array, objects: Array, starts: Array, sample: Array) -> float:
    sampled, other, taken = _pairs((objects[sample] << 32) + subjects[sample], (subjects << 32) + objects)
    return len(np.unique(sampled[starts[sample[sampled]] == starts[other]])) / taken


def _describe(facts: Facts, terms: Terms, relation: int, words: str) -> RelationProfile:
    rows = facts.match(None, [relation], None)
    if not len(rows):
        return RelationProfile(words, 0, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False, False, False)
    subjects, objects = facts.subject[rows].astype(np.int64), facts.object[rows].astype(np.int64)
    sample = np.random.default_rng(0).choice(len(rows), min(len(rows), _SAMPLED_FACTS), replace=False)
    spans = _held(facts, rows)
    point, undated = (int((facts.timing[rows] == timing).sum()) for timing in (Timing.POINT, Timing.UNDATED))
    return RelationProfile(
        words=words,
        facts=len(rows),
        subjects=len(np.unique(subjects)),
        objects=len(np.unique(objects)),
        point=point / len(rows),
        interval=(len(rows) - point - undated) / len(rows),
        undated=undated / len(rows),
        mirrored=_mirrored(subjects, objects, facts.start[rows], sample),
        one_object=_exclusive(subjects, objects, spans, sample),
        one_subject=_exclusive(objects, subjects, spans, sample),
        typing=words in TYPING_WORDS,
        subclass=words in SUBCLASS_WORDS,
        of_event=bool((terms.kinds[subjects] == TermKind.EVENT).mean() > 0.5),
    )


def _examples(counts: sparse.csr_array) -> Array:
    examples = np.full((counts.shape[0], _EXAMPLES), -1, np.int32)
    for role in range(counts.shape[0]):
        run = slice(counts.indptr[role], counts.indptr[role + 1])
        busiest = counts.indices[run][np.argsort(-counts.data[run], kind="stable")[:_EXAMPLES]]
        examples[role, : len(busiest)] = busiest
    return examples


def _role_vectors(members: sparse.csc_array, names: Names, dimension: int) -> Vectors:
    named, entries = np.unique(names.term, return_index=True)
    sums = np.zeros((members.shape[0], dimension), np.float32)
    for first in range(0, len(named), _NAMES_AT_ONCE):
        batch = slice(first, first + _NAMES_AT_ONCE)
        sums += members[:, named[batch]] @ names.vectors(entries[batch])
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9), np.float32)


def _role_counts(facts: Facts, shape: tuple[int, int]) -> sparse.csr_array:
    roles = np.concatenate([2 * facts.relation, 2 * facts.relation + 1])
    standing = np.concatenate([facts.subject, facts.object])
    return sparse.csr_array((np.ones(len(roles), np.int32), (roles, standing)), shape=shape)


def measure_profile(
    facts: Facts,
    terms: Terms,
    relations: Relations,
    names: Names,
    encoder: Encoder,
    counts: sparse.csr_array | None = None,
    sizes: Mapping[int, Sequence[int]] | None = None,
) -> Arrays:
    """The arrays that `Profile` reads.

    Where `facts` is a sample, `counts` has the whole graph's facts by role and term, and `sizes` the facts,
    subjects and objects of each relation that the sample has only a part of.
    """
    words = [relation_words(relations.name(relation)) for relation in range(len(relations))]
    counts = _role_counts(facts, (2 * len(relations), len(terms))) if counts is None else counts
    described = [asdict(_describe(facts, terms, relation, text)) for relation, text in enumerate(words)]
    for relation, own in (sizes or {}).items():
        described[relation].update(zip(("facts", "subjects", "objects"), own, strict=True))
    members = (counts > 0).astype(np.float32)  # (roles, terms)
    shared = (members @ members.T).tocoo()
    kinds = terms.kinds[np.unique(counts.indices)]
    span = facts.span()
    description = {
        "relations": described,
        "entities": int((kinds == TermKind.ENTITY).sum()),
        "events": int((kinds == TermKind.EVENT).sum()),
        "span": [str(time) for time in span] if span else None,
    }
    relation_vectors = np.array([encoder.vector(text) for text in words], np.float32)
    return {
        "description": pack_json(description),
        "relation_vectors": relation_vectors.reshape(len(words), encoder.dimension),
        "role_vectors": _role_vectors(members.tocsc(), names, encoder.dimension),
        "overlap.rows": shared.row.astype(np.int32),
        "overlap.columns": shared.col.astype(np.int32),
        "overlap.shares": (shared.data / np.diff(members.indptr)[shared.row]).astype(np.float32),
        "examples": _examples(counts),
    }
