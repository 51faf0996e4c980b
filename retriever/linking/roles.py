"""What kind of thing stands at each end of each relation. A role is 2 * relation + end."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from indices.terms import TermKind
from indices.text import fold
from retriever.graph import Graph
from retriever.lexicon.concepts import kinds, kinds_by_noun
from retriever.lexicon.vectors import LexiconVectors, Vectors, unit
from retriever.lexicon.words import root
from retriever.linking.signals import ladder
from retriever.linking.tokens import Token

_SHARPNESS = 14.0


class RoleKinds:
    def __init__(self, graph: Graph, vectors: LexiconVectors) -> None:
        self._graph = graph
        profile = graph.profile
        # All names resemble each other; what is left after taking that away tells the kinds apart.
        centre = vectors.kinds.mean(axis=0)
        named = np.linalg.norm(profile.role_vectors, axis=1, keepdims=True) > 0
        centred = unit(profile.role_vectors - centre) * named
        odds = np.exp(_SHARPNESS * centred @ unit(vectors.kinds - centre).T) * named
        self._kinds = odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-9)  # (roles, kinds)
        self._alike = centred @ centred.T  # (roles, roles)
        self.sort = lru_cache(maxsize=None)(self._sort)
        self._name_roots = lru_cache(maxsize=None)(self._find_name_roots)

    def _sort(self, role: int) -> str:
        """person, organisation, place, work, event or thing; or number, time or node."""
        relation = role // 2
        if role % 2 == 0 and self._graph.profile.relations[relation].of_event:
            return "node"
        value = self._graph.relations.value_kind(relation) if role % 2 else TermKind.ENTITY
        if value in (TermKind.NUMBER, TermKind.TIME):
            return value.name.lower()
        totals: dict[str, float] = {}
        for kind, share in zip(kinds(), self._kinds[role].tolist(), strict=True):
            totals[kind.parent] = totals.get(kind.parent, 0.0) + share
        return max(totals, key=totals.__getitem__)

    def _find_name_roots(self, role: int) -> list[set[str]]:
        terms = self._graph.terms
        return [set(map(root, fold(terms.name(t)).split())) for t in self._graph.profile.examples(role)]

    def noun_signals(self, token: Token, role: int) -> list[str]:
        """How well a noun describes the things in a role."""
        signals = []
        if meant := kinds_by_noun().get(token.lemma):
            share = float(self._kinds[role, meant].sum())
            signals += ladder("kind", share, (0.03, 0.1, 0.3, 0.6))
            signals += ["kind parent"] * any(kinds()[kind].parent == self.sort(role) for kind in meant)
        names = self._name_roots(role)
        signals += ladder("in names", sum(token.root in name for name in names), (1, 3, 6))
        cosine = float(self._graph.encoder.vector(token.word) @ self._graph.profile.role_vectors[role])
        return signals + ladder("like names", cosine, (0.35, 0.45, 0.55))

    def affinity(self, roles: Mapping[int, int]) -> tuple[Vectors, Vectors]:
        """For every role, how many things in the given roles also stand in it, and how alike they look."""
        held = sorted(roles, key=roles.__getitem__)[-8:]
        if not held:
            return np.zeros(len(self._alike), np.float32), np.zeros(len(self._alike), np.float32)
        return self._graph.profile.overlap[held].max(axis=0), self._alike[held].max(axis=0)

    def same_ends(self, relation: int) -> bool:
        """Whether both ends hold the same kind of thing, so that only the wording tells them apart."""
        ends = (2 * relation, 2 * relation + 1)
        return bool(self._graph.profile.overlap[ends] > 0.1 or self._alike[ends] > 0.75)
