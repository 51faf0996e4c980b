"""The content of one segment, and the arrays that store it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indices.encoder import Encoder
from indices.facts.orders import pack_facts
from indices.names import pack_names
from indices.progress import Progress
from indices.rdf.layout import Source
from indices.relations import RelationRecord, pack_relations
from indices.storage.arrays import Arrays, pack_json, pack_strings
from indices.terms import TermKind, TermRecord, pack_terms

LONGEST_NAMED_TEXT = 100
_NAMES_AT_ONCE = 1024
FACT_COLUMNS = {
    **dict.fromkeys(("subject", "relation", "object", "qualifiers"), "i4"),
    "timing": "u1",
    **{
        f"{end}{part}": kind
        for end in ("start", "end")
        for part, kind in (("", "i8"), ("_hi", "i8"), ("_precision", "u1"))
    },
    "source": "i4",
    "line": "i4",
    "id": "i8",
}


@dataclass(frozen=True)
class SegmentContent:
    """New terms and relations take the ids after those of earlier segments. Facts may use any of them."""

    terms: Sequence[TermRecord]
    relations: Sequence[RelationRecord]
    facts: Arrays
    sources: Sequence[str]
    qualifiers: Sequence[str]
    first_term: int = 0
    rdf: Source | None = None
    quads: bytes = b""
    """An RDF source's own triples, as gzipped N-Quads."""


def _spellings(term: TermRecord) -> tuple[str, ...]:
    is_short_text = term.kind == TermKind.TEXT and len(term.name) <= LONGEST_NAMED_TEXT
    return (
        (term.name, *term.aliases) if term.linked and (term.kind == TermKind.ENTITY or is_short_text) else ()
    )


def pack_source(source: Source, quads: bytes = b"") -> Arrays:
    stored = {"rdf": source.model_dump_json().encode(), "rdf.quads": quads}
    return {name: np.frombuffer(data, np.uint8) for name, data in stored.items()}


def pack_segment(content: SegmentContent, encoder: Encoder, progress: Progress) -> Arrays:
    owners = [id for id, term in enumerate(content.terms, content.first_term) for _ in _spellings(term)]
    spellings = [spelling for term in content.terms for spelling in _spellings(term)]
    vectors = np.empty((len(spellings), encoder.dimension), np.float32)
    by_length = np.argsort([len(spelling) for spelling in spellings], kind="stable")
    for done in range(0, len(spellings), _NAMES_AT_ONCE):
        progress("Embedding names", done, len(spellings))
        batch = by_length[done : done + _NAMES_AT_ONCE]
        vectors[batch] = encoder.encode([spellings[entry] for entry in batch])
    progress("Embedding names", len(spellings), len(spellings))
    return {
        **(pack_source(content.rdf, content.quads) if content.rdf else {}),
        **pack_terms(content.terms),
        **pack_relations(content.relations),
        **pack_names(owners, spellings, vectors),
        **pack_facts(content.facts),
        **pack_strings("qualifiers", content.qualifiers),
        "sources": pack_json(list(content.sources)),
    }


def content_digest(segment: Arrays) -> str:
    """Equal for equal facts and names, whatever files they came from and however they were embedded."""
    digest = hashlib.sha256()
    for name in sorted(segment.keys() - {"names.faiss", "sources", "facts.source", "facts.line", "rdf"}):
        digest.update(np.ascontiguousarray(segment[name]).data)
    return digest.hexdigest()[:16]
