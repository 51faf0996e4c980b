"""Relations whose numbers stand one step away, on a node that holds an amount and its unit."""

from __future__ import annotations

from indices.terms import TermKind
from indices.time.value import Time
from retriever.graph import Graph
from retriever.lexicon.quantities import quantities_in
from retriever.lexicon.words import word_set
from retriever.plan import nodes as n

_AMOUNTS = word_set("amount value magnitude")
_UNITS = word_set("unit units currency")
_NEARLY_ALL = 0.9


def held_values(graph: Graph) -> dict[int, int]:
    """Each such relation, with the relation from its objects to their numbers."""
    amounts = [
        relation
        for relation, profile in enumerate(graph.profile.relations)
        if graph.relations.value_kind(relation) == TermKind.NUMBER
        and not _AMOUNTS.isdisjoint(profile.words.split()[-1:])
    ]
    found = {}
    for relation in range(len(graph.relations)) if amounts else ():
        overlap = graph.profile.overlap(2 * relation + 1)
        held = [amount for amount in amounts if overlap[2 * amount] >= _NEARLY_ALL]
        if len(held) == 1 and _holds_only_a_value(graph, relation, held[0]):
            found[relation] = held[0]
    return found


def _holds_only_a_value(graph: Graph, relation: int, amount: int) -> bool:
    """An invoice has an amount and is more than that. Amounts in several units cannot be compared."""
    profiles = graph.profile.relations
    if profiles[relation].undated < 1 or profiles[relation].objects < profiles[relation].facts:
        return False
    overlap = graph.profile.overlap(2 * relation + 1)
    others = [r for r, p in enumerate(profiles) if overlap[2 * r] and r != amount and not p.typing]
    units = [other for other in others if not _UNITS.isdisjoint(profiles[other].words.split())]
    unnamed = graph.relations.value_kind(relation) == TermKind.EVENT
    if not (quantities_in(profiles[relation].words.split()) or (others == units and (units or unnamed))):
        return False
    nodes = n.Ends("object", n.Match(None, (graph.relations.ref(relation),), None))
    used = (
        n.Match(nodes, (graph.relations.ref(unit),), None) for unit in units if profiles[unit].objects > 1
    )
    return all(graph.session(Time.today()).size(n.Ends("object", facts)) < 2 for facts in used)
