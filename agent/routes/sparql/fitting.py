"""Turns the patterns of a tuned model's query the way round that the graph has them."""

from __future__ import annotations

from agent.routes.sparql.neighbourhood import Neighbourhood, Roles
from indices.errors import InputError
from retriever.graph import Graph
from retriever.sparql import tokens as t
from retriever.sparql.outline import Outline
from retriever.sparql.patterns import Pattern


def fitted(outline: Outline, graph: Graph, around: Neighbourhood) -> tuple[str, tuple[str, ...]]:
    """The query with each pattern the way round that its ends allow, and the relations that were turned.

    It works outward from the names. Raises InputError if a pattern fits neither way.
    """
    tokens, turned = list(outline.tokens), []
    plain = {
        p: relation for p in outline.patterns if (relation := _plain_relation(outline, graph, p)) is not None
    }
    known: dict[str, Roles] = {
        tokens[end].text: graph.roles(term)
        for pattern in plain
        for end in (pattern.path[0] - 1, pattern.path[0] + 1)
        if (term := outline.term(end)) is not None
    }
    while plain:
        pattern = max(plain, key=lambda p: sum(tokens[p.path[0] + side].text in known for side in (-1, 1)))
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
    return t.joined(tokens) if turned else outline.query, tuple(turned)


def _plain_relation(outline: Outline, graph: Graph, pattern: Pattern) -> int | None:
    """Of a pattern that is three tokens of its own."""
    at = pattern.path[0] if len(pattern.path) == 1 else -1
    if (pattern.subject, pattern.object) != (at - 1, at + 1) or at + 2 >= len(outline.tokens):
        return None
    alone = outline.tokens[at + 2].text not in (";", ",") and outline.tokens[at + 1].kind in (
        "iri",
        "variable",
    )
    return graph.rdf.relation(outline.iri(at) or "") if alone else None
