"""What was read from files, in the numbering of the index that it is to change."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from indices.errors import InputError
from indices.facts.repeats import first_occurrences
from indices.facts.shapes import SAME_FACT
from indices.graph import StoredGraph
from indices.reading.spellings import is_id
from indices.storage.arrays import Array
from indices.storage.segments import SegmentContent
from indices.terms import TermKind, TermRecord
from indices.text import fold, identifier_name, name_key


class Lookup:
    def __init__(self, graph: StoredGraph) -> None:
        self._graph = graph

    @cached_property
    def _values(self) -> dict[Hashable, int]:
        terms = self._graph.terms
        values = np.flatnonzero(terms.kinds > TermKind.EVENT)[::-1].tolist()
        return {(terms.kind(term), terms.name(term), terms.language(term) or ""): term for term in values}

    def term(self, record: TermRecord) -> int | None:
        """An entity that the file does not label may go by its name in place of its id."""
        if record.kind > TermKind.EVENT:
            return self._values.get((record.kind, record.name, record.language))
        found = self._graph.all_terms.thing(record.key)
        is_bare = ":" not in record.key.partition(" ")[0] and record.name in (
            record.key,
            identifier_name(record.key),
        )
        return self.named(record.name) if found is None and is_bare else found

    def named(self, name: str) -> int | None:
        names, terms = self._graph.names, self._graph.terms
        alike = names.exact(fold(name))
        entries = [entry for entry in alike if names.spelling(entry) == name]
        if not entries and not is_id(name):
            entries = [entry for entry in alike if name_key(names.spelling(entry)) == name_key(name)]
        found = sorted({term for term in names.term[entries].tolist() if terms.kind(term) == TermKind.ENTITY})
        if len(found) > 1:
            ids = ", ".join(map(terms.key, found[:10]))
            raise InputError(f"{name!r:.60} is the name of several entities. Give one of their ids: {ids}.")
        return found[0] if found else None


def _numbers(found: Sequence[int | None], first_new: int) -> Array:
    is_new = np.array([number is None for number in found], np.bool_)
    known = np.array([number or 0 for number in found], np.int32)
    return np.where(is_new, first_new + np.cumsum(is_new) - 1, known).astype(np.int32)


def renumbered(content: SegmentContent, graph: StoredGraph, with_aliases: bool) -> SegmentContent:
    """Only new terms and relations stay in it. `with_aliases` keeps new names of the known terms."""
    terms = list(map(Lookup(graph).term, content.terms))
    relations = [graph.relations.spelled(relation.key) for relation in content.relations]
    aliases = new_aliases(content, graph, terms) if with_aliases else []
    return replace(with_numbers(content, graph, terms, relations), aliases=aliases)


def new_aliases(
    content: SegmentContent, graph: StoredGraph, terms: Sequence[int | None]
) -> list[tuple[int, str]]:
    """The names that the content gives to known entities, and that those do not have yet."""
    known = graph.all_terms
    return [
        (term, spelling)
        for term, record in zip(terms, content.terms, strict=True)
        if term is not None and record.kind == TermKind.ENTITY
        for spelling in (record.name, *record.aliases)
        if spelling not in (record.key, identifier_name(record.key), known.name(term), *known.aliases(term))
    ]


def with_numbers(
    content: SegmentContent, graph: StoredGraph, terms: Sequence[int | None], relations: Sequence[int | None]
) -> SegmentContent:
    """`terms` and `relations` have the graph's id for each of the content's, or None for a new one."""
    numbers = dict.fromkeys(("subject", "object"), _numbers(terms, len(graph.terms)))
    numbers["relation"] = _numbers(relations, len(graph.relations))
    facts = content.facts | {name: ids[content.facts[name]] for name, ids in numbers.items()}
    kept = first_occurrences([facts[name] for name in (*SAME_FACT, "qualifiers")])
    return replace(
        content,
        terms=[record for record, term in zip(content.terms, terms, strict=True) if term is None],
        relations=[record for record, at in zip(content.relations, relations, strict=True) if at is None],
        facts={name: column[kept] for name, column in facts.items()},
        first_term=len(graph.terms),
    )
