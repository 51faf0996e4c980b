"""What a model's SPARQL says about the graph: the terms and relations of its triple patterns."""

from __future__ import annotations

from agent.routes.sparql.neighbourhood import Neighbourhood, Roles
from agent.routes.sparql.notation import roles
from indices.errors import InputError
from indices.rdf import iris
from indices.rdf.triples import Literal
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.sparql import tokens as t
from retriever.sparql.patterns import Pattern, triple_patterns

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

    def as_plan(self) -> n.Plan:
        """Not the query's meaning, but a plan that names all that it names, for the checks of a plan."""
        graph, tokens = self._graph, self.tokens

        def is_typing(iri: str) -> bool:
            relation = graph.rdf.relation(iri)
            return relation is not None and graph.profile.relations[relation].typing

        placed, parts = roles(tokens, is_typing), []
        ends = {end: self._refs(p.path) for p in self.patterns for end in (p.subject, p.object)}
        for at, token in enumerate(tokens):
            part: n.Terms | None = None
            if token.kind == "string":
                part = n.Named(t.string_value(token))
            elif relations := self._refs((at,)):
                part = n.Ends("subject", n.Match(None, relations, None))
            elif token.kind == "iri" and (term := self.term(at)) is not None:
                key = graph.terms.key(term)
                anchored = n.Ends("object", n.Match(n.Term(key), ends.get(at, ()), None))
                part = n.OfType(graph.terms.ref(term)) if placed.get(at) == "class" else anchored
            parts += [part] if part else []
        return n.TermSet("and", tuple(parts))

    def _refs(self, path: tuple[int, ...]) -> tuple[str, ...]:
        found = (relation for at in path if (relation := self.relation(at)) is not None)
        return tuple(map(self._graph.relations.ref, found))

    def fitted(self, around: Neighbourhood) -> tuple[str, tuple[str, ...]]:
        """The query with each pattern the way round that its ends allow, and the relations that were turned.

        It works outward from the names. Raises InputError if a pattern fits neither way.
        """
        graph, tokens, turned = self._graph, list(self.tokens), []
        plain = {p: relation for p in self.patterns if (relation := self._plain_relation(p)) is not None}
        known: dict[str, Roles] = {
            tokens[end].text: graph.roles(term)
            for pattern in plain
            for end in (pattern.path[0] - 1, pattern.path[0] + 1)
            if (term := self.term(end)) is not None
        }
        while plain:
            pattern = max(
                plain, key=lambda p: sum(tokens[p.path[0] + side].text in known for side in (-1, 1))
            )
            relation, left, right = plain.pop(pattern), pattern.path[0] - 1, pattern.path[0] + 1
            ends = [tokens[left].text, tokens[right].text]
            fits = [
                all(around.allows(known.get(end, ()), 2 * relation + at) for at, end in enumerate(order))
                for order in (ends, ends[::-1])
            ]
            if not any(fits):
                raise InputError(f"In this graph, nothing of that kind has {tokens[left + 1].text}.")
            if not fits[0]:
                tokens[left], tokens[right], ends = tokens[right], tokens[left], ends[::-1]
                turned.append(graph.relations.key(relation))
            for at, end in enumerate(ends):
                known.setdefault(end, (2 * relation + at,))
        return t.joined(tokens) if turned else self.query, tuple(turned)

    def _plain_relation(self, pattern: Pattern) -> int | None:
        """Of a pattern that is three tokens of its own."""
        at = pattern.path[0] if len(pattern.path) == 1 else -1
        if (pattern.subject, pattern.object) != (at - 1, at + 1) or at + 2 >= len(self.tokens):
            return None
        alone = self.tokens[at + 2].text not in (";", ",") and self.tokens[at + 1].kind in ("iri", "variable")
        return self._graph.rdf.relation(self.iri(at) or "") if alone else None
