"""A model cannot know which of several namesakes the user means, so the user is asked."""

from __future__ import annotations

from agent.understanding.decision import Choice
from agent.understanding.turn import Turn
from agent.verification.claims import Claims
from agent.verification.errors import RefusedError
from retriever.graph import Graph

_RELATIONS_HINTED = 3


def namesakes(turn: Turn, claims: Claims, graph: Graph) -> tuple[Choice, ...]:
    """Those that fit the query as well as one of its terms does."""
    for chosen in (own.term for own in claims.constants if own.term is not None):
        terms, hints = graph.terms, turn.links.hints
        name, key = terms.name(chosen), terms.key(chosen)
        if chosen in hints.passed_over:
            raise RefusedError("The user means another of that name. See the list.")
        if key != name and key in turn.text.split():
            continue
        rivals = [
            term
            for term in terms.find(name)
            if term in hints.entities
            and terms.kind(term) == terms.kind(chosen)
            and any(not claims.relations or role // 2 in claims.relations for role in graph.roles(term))
        ]
        if len(rivals) > 1:
            return tuple(Choice(terms.key(term), name, _hint(graph, term)) for term in rivals)
    return ()


def _hint(graph: Graph, term: int) -> str:
    counts = graph.roles(term)
    busiest = sorted(counts, key=lambda role: -counts[role])[:_RELATIONS_HINTED]
    return ", ".join(f"{graph.relations.name(role // 2)} ({counts[role]})" for role in busiest)
