"""The terms and relations of a sync's readings, in the numbering of the index."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from dataclasses import replace

import numpy as np

from indices.graph import StoredGraph
from indices.index import Index
from indices.progress import silent
from indices.relations import RelationRecord
from indices.storage.segments import SegmentContent, no_content, pack_segment, spellings_of
from indices.terms import TermKind, TermRecord
from indices.updating.renumbering import Lookup, new_aliases, with_numbers


class Vocabulary:
    """Each reading may use the terms that those before it brought. Names follow the sources."""

    def __init__(self, index: Index, keeps_aliases: bool) -> None:
        self._index, self._keeps_aliases = index, keeps_aliases
        self._known = self.graph = index.graph()
        self.new = no_content(len(self.graph.terms))
        """The terms, relations and aliases that the index lacks."""
        self.terms: dict[int, TermRecord] = {}
        """Known ones that now have other names."""
        self.relations: dict[int, RelationRecord] = {}

    def numbered(
        self, content: SegmentContent, is_build: bool, foreign: Collection[int], has_labels: bool
    ) -> SegmentContent:
        """`foreign` are the terms that other sources or the tables use too, whose names are not this one's.

        In an added file an entity may go by its name, and a known relation stays as it is.
        """
        graph, lookup = self.graph, Lookup(self.graph)
        values = self._values() if is_build or content.rdf else {}

        def find(record: TermRecord) -> int | None:
            if record.kind > TermKind.EVENT:
                return values.get(_value(record), None if is_build else lookup.term(record))
            return graph.all_terms.thing(record.key) if is_build else lookup.term(record)

        terms, relations = (
            list(map(find, content.terms)),
            [graph.relations.spelled(own.key) for own in content.relations],
        )
        for term, record in zip(terms, content.terms, strict=True):
            if term is not None and term < len(self._known.terms) and term not in foreign:
                self._follow(term, record)
        for relation, own in zip(relations, content.relations, strict=True):
            if is_build and relation is not None and graph.relations.record(relation) != own:
                self.relations[relation] = own
        aliases = new_aliases(content, graph, terms) if has_labels and not is_build else []
        content = with_numbers(content, graph, terms, relations)
        self.new = replace(
            self.new,
            terms=[*self.new.terms, *content.terms],
            relations=[*self.new.relations, *content.relations],
            aliases=[*self.new.aliases, *(own for own in aliases if own[0] not in self.terms)],
        )
        return content

    def extend(self) -> None:
        """Lets the next reading find what is new so far."""
        known, new = self._known, self.new
        if len(known.terms) + len(new.terms) > len(self.graph.terms) or new.relations:
            bare = replace(
                new,
                terms=[replace(own, embedded=False) for own in new.terms],
                aliases=(),
                facts=no_content().facts,
            )
            segments = [*known.segments, pack_segment(bare, self._index.encoder, silent)]
            self.graph = StoredGraph(segments, known.tombstones, known.profile_arrays)

    def _values(self) -> dict[Hashable, int]:
        terms = self.graph.all_terms
        return {
            _value(
                TermRecord(
                    terms.kind(at),
                    terms.key(at),
                    terms.name(at),
                    (),
                    terms.datatype(at) or "",
                    terms.language(at) or "",
                )
            ): at
            for at in np.flatnonzero(terms.kinds > TermKind.EVENT)[::-1].tolist()
        }

    def _follow(self, term: int, record: TermRecord) -> None:
        terms = self._known.all_terms
        if record.kind > TermKind.EVENT or terms.key(term) != record.key:
            return
        known = set(map(self._known.all_names.spelling, self._known.all_names.of_term(term).tolist()))
        if self._keeps_aliases:
            record = replace(record, aliases=tuple(dict.fromkeys((*record.aliases, *terms.aliases(term)))))
        if (terms.kind(term), terms.name(term), known) != (
            record.kind,
            record.name,
            set(spellings_of(record)),
        ):
            self.terms[term] = record


def _value(record: TermRecord) -> Hashable:
    """In RDF, two spellings of one value are two literals."""
    return record.kind, record.name, record.language, record.datatype, record.datatype and record.key
