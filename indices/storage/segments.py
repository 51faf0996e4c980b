"""The content of one segment, and the arrays that store it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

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
DERIVED = "derived"
"""A further column, 1 for a fact of the graph view of a table. A segment that has none may lack it."""


class TableFlags(BaseModel, frozen=True):
    """The flags that named a table's columns. They are used again for a table with a like header."""

    header: list[str]
    flags: dict[str, Any]

    @property
    def is_wide(self) -> bool:
        """Whether format 1 made several facts of each row."""
        has_periods = "relation" in self.flags and any(name[:4].isdecimal() for name in self.header)
        has_object = "object" in self.flags or ("relation" in self.flags and not has_periods)
        return "event" in self.flags or has_periods or ("subject" in self.flags and not has_object)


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
    tables: Sequence[TableFlags] = ()
    aliases: Sequence[tuple[int, str]] = ()
    """Further names for the terms of earlier segments."""


def spellings_of(term: TermRecord) -> tuple[str, ...]:
    is_short_text = term.kind == TermKind.TEXT and len(term.name) <= LONGEST_NAMED_TEXT
    return (
        (term.name, *term.aliases) if term.linked and (term.kind == TermKind.ENTITY or is_short_text) else ()
    )


def no_content(first_term: int = 0) -> SegmentContent:
    facts = {name: np.empty(0, kind) for name, kind in FACT_COLUMNS.items()}
    return SegmentContent([], [], facts, [], [], first_term)


def pack_source(source: Source, quads: bytes = b"") -> Arrays:
    stored = {"rdf": source.model_dump_json().encode(), "rdf.quads": quads}
    return {name: np.frombuffer(data, np.uint8) for name, data in stored.items()}


def embed_names(
    terms: Iterable[tuple[int, TermRecord]],
    aliases: Sequence[tuple[int, str]],
    encoder: Encoder,
    progress: Progress,
) -> Arrays:
    """The arrays of the names of some terms, given with their ids, and of further names for others."""
    entries = [(id, spelling, term.embedded) for id, term in terms for spelling in spellings_of(term)]
    entries += [(id, spelling, True) for id, spelling in aliases]
    owners, spellings = [entry[0] for entry in entries], [entry[1] for entry in entries]
    embedded = np.flatnonzero([entry[2] for entry in entries])
    texts = [spellings[entry] for entry in embedded.tolist()]
    vectors = np.empty((len(texts), encoder.dimension), np.float32)
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    for done in range(0, len(texts), _NAMES_AT_ONCE):
        progress("Embedding names", done, len(texts))
        batch = by_length[done : done + _NAMES_AT_ONCE]
        vectors[batch] = encoder.encode([texts[at] for at in batch])
    progress("Embedding names", len(texts), len(texts))
    return pack_names(owners, spellings, embedded, vectors)


def pack_segment(content: SegmentContent, encoder: Encoder, progress: Progress) -> Arrays:
    """This empties `content.facts`, so that the facts are never in memory twice."""
    names = embed_names(enumerate(content.terms, content.first_term), content.aliases, encoder, progress)
    progress("Sorting", 0, 1)
    return {
        **(pack_source(content.rdf, content.quads) if content.rdf else {}),
        **pack_terms(content.terms),
        **pack_relations(content.relations),
        **names,
        **pack_facts(content.facts),
        **pack_strings("qualifiers", content.qualifiers),
        "sources": pack_json(list(content.sources)),
        "tables": pack_json([table.model_dump() for table in content.tables]),
    }


def content_digest(segment: Arrays) -> str:
    """Equal for equal facts and names, whatever files they came from and however they were embedded."""
    digest = hashlib.sha256()
    for name in sorted(
        segment.keys() - {"names.faiss", "sources", "facts.source", "facts.line", "rdf", "tables"}
    ):
        digest.update(np.ascontiguousarray(segment[name]).data)
    return digest.hexdigest()[:16]
