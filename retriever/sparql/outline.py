"""What a SPARQL query says about the graph: the terms and relations of its triple patterns."""

from __future__ import annotations

import pyoxigraph as ox

from indices.rdf import iris
from indices.rdf.parsing import term_of
from indices.rdf.triples import Literal
from retriever.graph import Graph
from retriever.sparql import tokens as t
from retriever.sparql.patterns import triple_patterns

_TYPE = f"{iris.RDF}type"


class Outline:
    def __init__(self, query: str, graph: Graph) -> None:
        self.query = query
        self.tokens = t.body(query, graph.rdf.prefixes)
        self.patterns = triple_patterns(self.tokens)
        self._graph = graph

    def iri(self, at: int | None) -> str | None:
        token = t.Token("", "") if at is None else self.tokens[at]
        return token.text[1:-1] if token.kind == "iri" else _TYPE if token.text == "a" else None

    def term(self, at: int | None) -> int | None:
        if (iri := self.iri(at)) or at is None:
            return self._graph.rdf.term(iri) if iri else None
        token, after = self.tokens[at], self.tokens[at + 1 : at + 3]
        if token.kind == "number":
            return self._graph.rdf.term(Literal(token.text, f"{iris.XSD}decimal"))
        if token.kind != "string":
            return None
        language = after[0].text[1:] if after and after[0].kind == "language" else ""
        datatype = after[1].text[1:-1] if len(after) == 2 and after[0].text == "^^" else ""
        return self._graph.rdf.term(Literal(t.string_value(token), datatype, language))

    def relation(self, at: int) -> int | None:
        """Each of Wikibase's forms of a property stands for its relation."""
        if (iri := self.iri(at)) is None:
            return None
        wikibase = iris.wikibase_property(iri)
        return self._graph.rdf.relation(f"{wikibase[0]}prop/direct/{wikibase[2]}" if wikibase else iri)

    def is_variable(self, at: int | None) -> bool:
        return at is not None and self.tokens[at].kind == "variable"


def term_text(graph: Graph, term: int) -> str:
    """As it is written in a query."""
    node = term_of(graph.rdf.node(term))
    if not isinstance(node, ox.Literal):
        return str(node)
    return t.string(node.value) + str(node).rpartition('"')[2]
