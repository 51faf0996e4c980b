"""What kind of thing stands at each end of each relation. A role is 2 * relation + end."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from indices.terms import TermKind
from indices.text import relation_words
from indices.time.value import Time
from retriever.graph import Graph
from retriever.lexicon.concepts import concepts, kinds, kinds_by_noun
from retriever.lexicon.vectors import Vectors
from retriever.lexicon.words import lemma, root
from retriever.linking.looks import Looks, allowed, shares
from retriever.linking.signals import ladder
from retriever.linking.wordings import Wordings
from retriever.plan import nodes as n

_SHARES = (0.02, 0.06, 0.15, 0.3, 0.6)
_DOUBT = 0.08
"""The weight of a kind that a relation's concept does not allow."""


class RoleKinds:
    def __init__(self, graph: Graph, looks: Looks, wordings: Wordings, amounts: Collection[int]) -> None:
        """The objects of the relations in `amounts` count as the numbers that they hold."""
        self._graph = graph
        self._amounts = amounts
        self._by_noun = wordings.roles_by_noun
        self._alike = lru_cache(maxsize=1024)(looks.alike)
        self._overlap = lru_cache(maxsize=1024)(graph.profile.overlap)
        odds = np.sqrt(looks.kinds)
        for relation, senses in enumerate(wordings.senses):
            for sense in senses[:1]:
                for end, names in enumerate(concepts()[sense.concept].ends):
                    odds[2 * relation + (end ^ sense.turned)] *= (_DOUBT + allowed(names)) ** (
                        1.5 * sense.strength
                    )
        sizes = np.sqrt([size for p in graph.profile.relations for size in (p.subjects, p.objects)])
        self._evidence = shares(odds * np.sqrt(looks.kinds)) * sizes[:, None]  # (roles, kinds)
        self._kinds = lru_cache(maxsize=None)(self._pooled)
        self.sort = lru_cache(maxsize=None)(self._sort)
        self.parents = lru_cache(maxsize=None)(self._parents)
        self.same_ends = lru_cache(maxsize=None)(self._same_ends)
        self.noun_signals = lru_cache(maxsize=100_000)(self._noun_signals)
        self._name_roots = lru_cache(maxsize=None)(self._find_name_roots)

    def _pooled(self, role: int) -> Vectors:
        """The share of each kind. Roles that hold the same things are of the same kinds."""
        return shares(self._overlap(role) ** 2 @ self._evidence)

    def _parents(self, role: int) -> dict[str, float]:
        """The shares of person, organisation, place, work, event and thing; or number, time or node alone."""
        relation = role // 2
        if role % 2 == 0 and self._graph.profile.relations[relation].of_event:
            return {"node": 1.0}
        if role % 2 and relation in self._amounts:
            return {"number": 1.0}
        value = self._graph.relations.value_kind(relation) if role % 2 else TermKind.ENTITY
        if value in (TermKind.NUMBER, TermKind.TIME):
            return {value.name.lower(): 1.0}
        totals: dict[str, float] = {}
        for kind, share in zip(kinds(), self._kinds(role).tolist(), strict=True):
            totals[kind.parent] = totals.get(kind.parent, 0.0) + share
        return totals

    def _sort(self, role: int) -> str:
        parents = self.parents(role)
        return max(parents, key=parents.__getitem__)

    def _find_name_roots(self, role: int) -> list[set[str]]:
        """The words of a few names in the role, and of the classes that they belong to."""
        graph = self._graph
        typing = tuple(graph.relations.ref(r) for r, p in enumerate(graph.profile.relations) if p.typing)
        found = []
        for term in graph.profile.examples(role):
            names = [graph.terms.name(term)]
            if typing:
                classes = n.Ends("object", n.Match(n.Term(graph.terms.ref(term)), typing, None))
                names += graph.session(Time.today()).answers(classes)
            found.append(set(map(root, relation_words(" ".join(names)).split())))
        return found

    def _noun_signals(self, word: str, role: int) -> list[str]:
        """How well a noun describes the things in a role."""
        signals = []
        if meant := kinds_by_noun().get(lemma(word)):
            share = float(self._kinds(role)[meant].sum())
            signals += ladder("kind", share, _SHARES)
            parents = {kinds()[kind].parent for kind in meant}
            signals += ladder("kind parent", sum(self.parents(role).get(p, 0) for p in parents), _SHARES)
            signals.append("kind noun")
        names = self._name_roots(role)
        signals += ladder("in names", sum(root(word) in name for name in names), (1, 3, 6))
        held = (self._overlap(role)[other] for other in self._by_noun.get(lemma(word), ()))
        signals += ladder("called so", float(max(held, default=0)), (0.1, 0.5, 0.9))
        cosine = float(self._graph.encoder.vector(word) @ self._graph.profile.role_vectors[role])
        return signals + ladder("like names", cosine, (0.35, 0.45, 0.55))

    def affinity(self, roles: Mapping[int, int]) -> tuple[Vectors, Vectors]:
        """For every role, how many things in the given roles also stand in it, and how alike they look."""
        # Anything may have a class, so that role says nothing of the others that a thing may stand in.
        telling = [role for role in roles if role % 2 or not self._graph.profile.relations[role // 2].typing]
        held = sorted(telling or roles, key=roles.__getitem__)[-8:]
        nothing = np.zeros(len(self._evidence), np.float32)
        overlaps, likenesses = ([nothing, *map(rows, held)] for rows in (self._overlap, self._alike))
        return np.max(overlaps, axis=0), np.max(likenesses, axis=0)

    def _same_ends(self, relation: int) -> bool:
        """Whether both ends hold the same kind of thing, so that only the wording tells them apart."""
        subject, other = 2 * relation, 2 * relation + 1
        return bool(self._overlap(subject)[other] > 0.1 or self._alike(subject)[other] > 0.75)
