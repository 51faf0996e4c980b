"""Relations whose numbers stand one step away, on a node that holds an amount and its unit."""

from __future__ import annotations

from indices.terms import TermKind
from retriever.graph import Graph
from retriever.lexicon.quantities import quantities_in
from retriever.lexicon.words import word_set

_AMOUNTS = word_set("amount value magnitude")
_UNITS = word_set("unit units currency")
_NEARLY_ALL = 0.9


def _amounts(graph: Graph) -> list[int]:
    return [
        relation
        for relation, profile in enumerate(graph.profile.relations)
        if graph.relations.value_kind(relation) == TermKind.NUMBER
        and not _AMOUNTS.isdisjoint(profile.words.split()[-1:])
    ]


def _is_a_unit(graph: Graph, relation: int) -> bool:
    return not _UNITS.isdisjoint(graph.profile.relations[relation].words.split())


def held_values(graph: Graph) -> dict[int, int]:
    """Each such relation, with the relation from its objects to their numbers."""
    amounts, found = _amounts(graph), {}
    for relation in range(len(graph.relations)) if amounts else ():
        overlap = graph.profile.overlap(2 * relation + 1)
        held = [amount for amount in amounts if overlap[2 * amount] >= _NEARLY_ALL]
        if len(held) == 1 and _holds_only_a_value(graph, relation, held[0]):
            found[relation] = held[0]
    return found


def _holds_only_a_value(graph: Graph, relation: int, amount: int) -> bool:
    """An invoice has an amount, and is more than that."""
    profiles = graph.profile.relations
    if profiles[relation].undated < 1 or profiles[relation].objects < profiles[relation].facts:
        return False
    overlap = graph.profile.overlap(2 * relation + 1)
    others = [r for r, p in enumerate(profiles) if overlap[2 * r] and r != amount and not p.typing]
    unnamed = graph.relations.value_kind(relation) == TermKind.EVENT
    bare = all(_is_a_unit(graph, other) for other in others) and (unnamed or bool(others))
    return bare or bool(quantities_in(profiles[relation].words.split()))


def varying_units(graph: Graph) -> dict[str, list[str]]:
    """Each relation of amounts whose unit is not always the same, with the relations that give it."""
    profiles, ref = graph.profile.relations, graph.relations.ref
    units = [r for r, profile in enumerate(profiles) if profile.objects > 1 and _is_a_unit(graph, r)]
    units = [unit for unit in units if graph.relations.value_kind(unit) != TermKind.NUMBER]
    return {
        ref(amount): [ref(unit) for unit in units if graph.profile.overlap(2 * amount)[2 * unit]]
        for amount in (_amounts(graph) if units else ())
    }
