"""Recognising the blank nodes of a file that was read before and has been edited since."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Sequence

from indices.rdf.triples import Node, Triple, is_blank

_ROUNDS = 6
"""How many steps away a difference still tells two blank nodes apart."""


def same_blanks(new: Sequence[Triple], old: Sequence[Triple], taken: Container[str]) -> dict[str, str]:
    """For blank nodes of `new`, one of `old` that has the same surroundings. Equal ones go in their order."""
    waiting: dict[int, deque[str]] = {}
    for blank, colour in _colours(old).items():
        if blank not in taken:
            waiting.setdefault(colour, deque()).append(blank)
    return {
        blank: waiting[colour].popleft() for blank, colour in _colours(new).items() if waiting.get(colour)
    }


def _colours(triples: Sequence[Triple]) -> dict[str, int]:
    """Colour refinement: each round hashes a node's edges, with the last round's colours at their ends."""
    edges: dict[str, set[tuple[bool, str, Node]]] = {}
    for subject, predicate, object_ in triples:
        if is_blank(subject):
            edges.setdefault(subject, set()).add((True, predicate, object_))
        if is_blank(object_):
            edges.setdefault(str(object_), set()).add((False, predicate, subject))
    colours: dict[Node, int] = dict.fromkeys(edges, 0)
    for _ in range(_ROUNDS):
        colours = {
            blank: hash(tuple(sorted(hash((way, name, colours.get(end, end))) for way, name, end in own)))
            for blank, own in edges.items()
        }
    return {blank: colours[blank] for blank in edges}
