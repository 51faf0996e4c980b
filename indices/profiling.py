"""Measuring the profile of a graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import NamedTuple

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


class Sampled(NamedTuple):
    """The sizes of a relation of which only some facts are at hand.

    `drawn` holds subjects and objects, drawn by their number of facts, whose facts were read together.
    Scattered facts would make each seem to have one partner.
    """

    facts: int
    subjects: int
    objects: int
    drawn: tuple[Sequence[int], Sequence[int]]


def _held(facts: Facts, rows: Array) -> tuple[Array, Array]:
    """When each fact surely held. An interval's first and last periods are left to its neighbours."""
    timing = facts.timing[rows]
    lasting = (timing == Timing.INTERVAL) | (timing == Timing.ONGOING)
    lo, hi, long = facts.start[rows], facts.end_hi[rows], rows[lasting]
    lo[lasting] = facts.take("start_hi", long) - 1
    hi[lasting] = np.maximum(facts.take("end", long), lo[lasting] + 1)
    timeless = (timing == Timing.UNDATED) | (timing == Timing.UNKNOWN_START_ONGOING)
    return np.where(timeless, -_FOREVER, lo), np.where(timeless | (timing == Timing.ONGOING), _FOREVER, hi)


def _pairs(sought: Array, among: Array, shift: int = 0) -> tuple[Array, Array, int]:
    """The positions of equal values, for as many of the first `sought` as is affordable, and that number.

    A value is a term, or holds one above its lowest `shift` bits.
    """
    order = np.flatnonzero(np.isin(among >> shift, sought >> shift, kind="table"))
    order = order[np.argsort(among[order], kind="stable")]
    firsts, lasts = (among[order].searchsorted(sought, side) for side in ("left", "right"))
    taken = max(1, int(np.cumsum(lasts - firsts).searchsorted(_COMPARED_PAIRS)))
    firsts, lasts = firsts[:taken], lasts[:taken]
    return np.repeat(np.arange(taken), lasts - firsts), order[spread(firsts, lasts)], taken


def _exclusive(holders: Array, held: Array, spans: tuple[Array, Array], sample: Array) -> float:
    sampled, other, taken = _pairs(holders[sample], holders)
    one, (lo, hi) = sample[sampled], spans
    clash = (held[one] != held[other]) & (lo[one] < hi[other]) & (lo[other] < hi[one])
    return 1 - int(np.count_nonzero(np.bincount(sampled[clash]))) / taken


def _mirrored(subjects: Array, objects: Array, starts: Array, sample: Array) -> float:
    sampled, other, taken = _pairs((objects[sample] << 32) + subjects[sample], (subjects << 32) + objects, 32)
    return len(np.unique(sampled[starts[sample[sampled]] == starts[other]])) / taken


def _sample(ends: Array, drawn: Sequence[int]) -> Array:
    """Positions among a relation's facts: as many of each drawn term, or with none, of any."""
    random = np.random.default_rng(0)
    if found := [own for term in drawn if len(own := np.flatnonzero(ends == term))]:
        return np.concatenate([random.choice(own, _SAMPLED_FACTS // len(found)) for own in found])
    return random.choice(len(ends), min(len(ends), _SAMPLED_FACTS), replace=False)


def _describe(
    facts: Facts, terms: Terms, relation: int, words: str, whole: Sampled | None, ends: Sequence[int]
) -> RelationProfile:
    rows = facts.match(None, [relation], None)
    if not len(rows):
        return RelationProfile(words, 0, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False, False, False)
    subjects, objects = facts.subject[rows].astype(np.int64), facts.object[rows].astype(np.int64)
    whole = whole or Sampled(len(rows), ends[0], ends[1], ((), ()))
    by_subject, by_object = _sample(subjects, whole.drawn[0]), _sample(objects, whole.drawn[1])
    spans = _held(facts, rows)
    point, undated = (int((facts.timing[rows] == timing).sum()) for timing in (Timing.POINT, Timing.UNDATED))
    return RelationProfile(
        words=words,
        facts=whole.facts,
        subjects=whole.subjects,
        objects=whole.objects,
        point=point / len(rows),
        interval=(len(rows) - point - undated) / len(rows),
        undated=undated / len(rows),
        mirrored=_mirrored(subjects, objects, facts.start[rows], by_subject),
        one_object=_exclusive(subjects, objects, spans, by_subject),
        one_subject=_exclusive(objects, subjects, spans, by_object),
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
    named, firsts = np.unique(names.term[names.embedded], return_index=True)
    entries = names.embedded[firsts]
    sums = np.zeros((members.shape[0], dimension), np.float32)
    for first in range(0, len(named), _NAMES_AT_ONCE):
        batch = slice(first, first + _NAMES_AT_ONCE)
        sums += members[:, named[batch]] @ names.vectors(entries[batch])
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9), np.float32)


def _role_counts(facts: Facts, shape: tuple[int, int]) -> sparse.csr_array:
    roles, terms, numbers = (column.astype(np.int32) for column in facts.tallies())
    counts = sparse.csr_array((numbers, (roles, terms)), shape=shape)
    counts.eliminate_zeros()
    return counts


def profile_of(
    segments: Sequence[Arrays],
    tombstones: Sequence[Arrays],
    encoder: Encoder,
    embedded: Iterable[Vectors] = (),
) -> Arrays:
    names = Names(segments)
    facts, terms = Facts(segments, tombstones), Terms(segments, names)
    return measure_profile(facts, terms, Relations(segments), names, encoder, embedded=list(embedded))


def measure_profile(
    facts: Facts,
    terms: Terms,
    relations: Relations,
    names: Names,
    encoder: Encoder,
    counts: sparse.csr_array | None = None,
    sampled: Mapping[int, Sampled] | None = None,
    embedded: Sequence[Vectors] = (),
) -> Arrays:
    """The arrays that `Profile` reads.

    Where `facts` is a sample, `counts` has the whole graph's facts by role and term, and `sampled` the
    relations that it has only a part of. `embedded` are the vectors of the first relations.
    """
    words = [relation_words(relations.name(relation)) for relation in range(len(relations))]
    own = _role_counts(facts, (2 * len(relations), len(terms)))
    counts, ends = own if counts is None else counts, np.diff(own.indptr).reshape(-1, 2).tolist()

    def describe(relation: int) -> dict[str, object]:
        whole = (sampled or {}).get(relation)
        return asdict(_describe(facts, terms, relation, words[relation], whole, ends[relation]))

    with ThreadPoolExecutor(2) as pool:
        described = list(pool.map(describe, range(len(relations))))
    members = (counts > 0).astype(np.float32)  # (roles, terms)
    shared = (members @ members.T).tocoo()
    kinds = terms.kinds[np.flatnonzero(np.bincount(counts.indices))]
    span = facts.span()
    description = {
        "relations": described,
        "entities": int((kinds == TermKind.ENTITY).sum()),
        "events": int((kinds == TermKind.EVENT).sum()),
        "span": [str(time) for time in span] if span else None,
    }
    relation_vectors = np.array([*embedded, *map(encoder.vector, words[len(embedded) :])], np.float32)
    return {
        "description": pack_json(description),
        "relation_vectors": relation_vectors.reshape(len(words), encoder.dimension),
        "role_vectors": _role_vectors(members.tocsc(), names, encoder.dimension),
        "overlap.rows": shared.row.astype(np.int32),
        "overlap.columns": shared.col.astype(np.int32),
        "overlap.shares": (shared.data / np.diff(members.indptr)[shared.row]).astype(np.float32),
        "examples": _examples(counts),
        "unused": np.setdiff1d(np.arange(len(terms)), counts.indices) if counts is own else np.empty(0, "i8"),
    }
