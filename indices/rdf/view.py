"""An index as RDF sees it: the IRI of each term, and how each relation is written."""

from __future__ import annotations

import gzip
import io
from collections.abc import Hashable, Sequence
from functools import cache, cached_property
from typing import IO

import numpy as np

from indices.facts.shapes import Shape, measure_shape
from indices.facts.table import Facts
from indices.facts.timing import Timing
from indices.rdf import iris
from indices.rdf.layout import BLANK, Layout, Source
from indices.rdf.triples import Literal, Node
from indices.rdf.values import number_literal, time_literal, value_of
from indices.relations import Relations
from indices.storage.arrays import Arrays
from indices.terms import TermKind, Terms


class RdfView:
    def __init__(self, segments: Sequence[Arrays], terms: Terms, relations: Relations, facts: Facts) -> None:
        self._segments = segments
        self._terms, self._relations, self._facts = terms, relations, facts
        self.shape = cache(self._shape)
        self.predicate = cache(self._predicate)

    @cached_property
    def source(self) -> Source:
        """Empty for an index of tables."""
        stored = next((segment["rdf"] for segment in self._segments if "rdf" in segment), None)
        return Source() if stored is None else Source.model_validate_json(stored.tobytes())

    @cached_property
    def is_wikibase(self) -> bool:
        return any(map(iris.wikibase_property, self.source.layouts))

    @cached_property
    def timings(self) -> frozenset[Timing]:
        """Those that any relation has."""
        own = frozenset(map(Timing, np.flatnonzero(np.bincount(self._facts.timing)).tolist()))
        return own.union(*(shape.timings for shape in self.source.shapes.values()))

    @property
    def prefixes(self) -> dict[str, str]:
        return iris.PREFIXES | self.source.prefixes

    @property
    def packed_quads(self) -> bytes:
        return b"".join(
            segment["rdf.quads"].tobytes() for segment in self._segments if "rdf.quads" in segment
        )

    def quads(self) -> IO[bytes]:
        """The source's own triples, as N-Quads."""
        return gzip.GzipFile(fileobj=io.BytesIO(self.packed_quads))  # type: ignore[return-value]

    def node(self, term: int) -> Node:
        terms = self._terms
        kind, key, datatype = terms.kind(term), terms.key(term), terms.datatype(term)
        if kind in (TermKind.ENTITY, TermKind.EVENT):
            return key if datatype == BLANK else iris.iri_of(key, iris.ENTITY)
        if kind == TermKind.TEXT or datatype:
            return Literal(key, "" if datatype == iris.STRING else datatype or "", terms.language(term) or "")
        return number_literal(terms.name(term)) if kind == TermKind.NUMBER else time_literal(terms.time(term))

    def term(self, node: Node) -> int | None:
        """The inverse of `node`, which also knows the other spellings of a literal."""
        if isinstance(node, Literal):
            exact, by_value = self._literals
            return exact[node] if node in exact else by_value.get(value_of(node))
        return self._terms.thing(iris.key_of(node)) if isinstance(node, str) else None

    @cached_property
    def _literals(self) -> tuple[dict[Node, int], dict[Hashable, int]]:
        terms = np.flatnonzero(self._terms.kinds > TermKind.EVENT)[::-1].tolist()
        nodes = {self.node(term): term for term in terms}
        return nodes, {value_of(node): term for node, term in nodes.items() if isinstance(node, Literal)}

    def relation(self, predicate: str) -> int | None:
        """The inverse of `predicate`."""
        found = self._relations.find(iris.key_of(predicate))
        return found if found is not None and self.predicate(found) == predicate else None

    def _predicate(self, relation: int) -> str:
        return iris.iri_of(self._relations.key(relation), iris.RELATION)

    def layout(self, relation: int) -> Layout | None:
        """None for a relation from a table."""
        return self.source.layouts.get(self._relations.key(relation))

    def _shape(self, relation: int) -> Shape:
        stored = self.source.shapes.get(self._relations.key(relation))
        return measure_shape(self._facts, self._terms, relation) if stored is None else stored

    def is_stated(self, relation: int) -> bool:
        """Whether an export has a statement for each of the relation's facts."""
        shape, layout = self.shape(relation), self.layout(relation) or Layout()
        is_plain = (
            shape.timings <= {Timing.UNDATED} and not shape.qualified and TermKind.TIME not in shape.kinds
        )
        return not (is_plain and layout.asserted and layout.link != "exported")
