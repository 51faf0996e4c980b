"""How a graph describes the events that are rows of a table: a type, participants and circumstances."""

from __future__ import annotations

from dataclasses import dataclass

from indices.terms import TermKind
from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n

_SEVERAL = 1.2
"""The objects that an event has, on average, in a relation of participants."""
_EXAMPLES = 3


@dataclass(frozen=True)
class Occasions:
    typing: int
    shared: tuple[int, ...]
    """The relations that hold an event's participants, whatever their role."""
    sides: tuple[int, ...]
    """Those that give the same participants a role, such as the home team."""
    circumstances: tuple[int, ...]
    homes: tuple[int, ...]
    """The circumstances whose values also take part, such as the country where national teams meet."""

    @property
    def relations(self) -> tuple[int, ...]:
        return self.shared + self.sides + self.circumstances

    @classmethod
    def of(cls, graph: Graph) -> Occasions | None:
        profiles = graph.profile.relations
        own = [relation for relation, profile in enumerate(profiles) if profile.of_event]
        typing = [r for r in own if profiles[r].typing and graph.rdf.layout(r) is None]
        if not typing:
            return None
        own = [relation for relation in own if relation not in typing]
        named = [r for r in own if graph.relations.value_kind(r) == TermKind.ENTITY]
        shared = tuple(r for r in named if profiles[r].facts >= _SEVERAL * profiles[r].subjects)
        sides = tuple(r for r in named if r not in shared and any(_repeats(graph, r, all) for all in shared))
        around = tuple(r for r in own if r not in shared + sides)
        homes = tuple(r for r in around if r in named and any(_takes_part(graph, r, all) for all in shared))
        return cls(typing[0], shared, sides, around, homes)


def having(ref: str, terms: n.Terms) -> n.Terms:
    """The events that have one of the terms in a relation."""
    return n.Ends("subject", n.Match(None, (ref,), terms))


def _takes_part(graph: Graph, relation: int, shared: int) -> bool:
    """Whether most of a relation's typical values are participants."""
    session, terms = graph.session(Time.today()), graph.profile.examples(2 * relation + 1)[:_EXAMPLES]
    events = (having(graph.relations.ref(shared), n.Term(graph.terms.ref(term))) for term in terms)
    return 2 * sum(bool(session.size(own)) for own in events) > len(terms)


def _repeats(graph: Graph, relation: int, shared: int) -> bool:
    session = graph.session(Time.today())
    for term in graph.profile.examples(2 * relation + 1)[:_EXAMPLES]:
        own, every = (
            having(graph.relations.ref(r), n.Term(graph.terms.ref(term))) for r in (relation, shared)
        )
        if session.size(n.TermSet("except", (own, every))):
            return False
    return True
