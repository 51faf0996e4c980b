"""What the names at each end of each relation look like. A role is 2 * relation + end."""

from __future__ import annotations

from functools import cache

import numpy as np

from retriever.graph import Graph
from retriever.lexicon.concepts import kinds
from retriever.lexicon.vectors import LexiconVectors, Vectors, unit

_SHARPNESS = 14.0
_KIN = 0.3
"""How far a kind stands for the others under its parent."""


def shares(odds: Vectors) -> Vectors:
    return np.asarray(odds / np.maximum(odds.sum(axis=-1, keepdims=True), 1e-9), dtype=np.float32)


@cache
def allowed(names: tuple[str, ...]) -> Vectors:
    """How far each kind is among those named, from 0 to 1. No names allow any."""
    parents = {kind.parent for kind in kinds() if kind.name in names}
    listed = [not names or kind.name in names or f"*{kind.parent}" in names for kind in kinds()]
    return np.maximum(listed, [_KIN * (kind.parent in parents) for kind in kinds()], dtype=np.float32)


class Looks:
    def __init__(self, graph: Graph, vectors: LexiconVectors) -> None:
        profile = graph.profile
        # All names resemble each other; what is left after taking that away tells the kinds apart.
        centre = vectors.kinds.mean(axis=0)
        axes = unit(vectors.kinds - centre).T  # (d, kinds)
        named = np.linalg.norm(profile.role_vectors, axis=1, keepdims=True) > 0
        centred = unit(profile.role_vectors - centre) * named
        self._centred: Vectors = centred
        odds = shares(np.exp(_SHARPNESS * centred @ axes)) * named
        # The mean of a mixed role shows only its majority, so its busiest names count one by one.
        busiest = [
            (role, entries[0])
            for role in range(len(odds))
            for term in profile.examples(role)
            if len(entries := graph.names.of_term(term)) and graph.names.has_vector(entries[0])
        ]
        if busiest:
            roles, firsts = np.array(busiest).T
            each = np.zeros_like(odds)
            np.add.at(
                each, roles, shares(np.exp(_SHARPNESS * unit(graph.names.vectors(firsts) - centre) @ axes))
            )
            odds = odds + shares(each)
        self.kinds = shares(odds)  # (roles, kinds)

    def alike(self, role: int) -> Vectors:
        """How much the names in every role look like those in this one."""
        return np.asarray(self._centred @ self._centred[role])

    def fit(self, role: int, names: tuple[str, ...]) -> float:
        """The share of a role's names that look like one of some kinds."""
        return float(self.kinds[role] @ allowed(names)) if self.kinds[role].any() else float(not names)
