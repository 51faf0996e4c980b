"""What stands around an anchor: the roles that it has, and those that things of its kind have.

A role is one end of one relation: twice the relation's id, plus one for the object's end.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from retriever.graph import Graph

Roles = Collection[int]

_ENOUGH_FACTS = 30
_LEAST_SHARE = 0.02


class Neighbourhood:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._overlap = cache(graph.profile.overlap)

    def role(self, relation: str, as_subject: bool) -> int:
        found = self._graph.relations.find(relation)
        assert found is not None
        return 2 * found + (not as_subject)

    def roles_of(self, entity: str) -> Roles:
        return {role for term in self._graph.terms.find(entity) for role in self._graph.roles(term)}

    def allows(self, roles: Roles, role: int) -> bool:
        """Whether something with these roles is of a kind that has that one. A film with no director is.

        A small relation shows too little to rule anything out.
        """
        telling = [own for own in roles if self._is_telling(own)]
        if role in roles or not telling or not self._is_telling(role):
            return True
        return any(max(self._overlap(own)[role], self._overlap(role)[own]) >= _LEAST_SHARE for own in telling)

    def _is_telling(self, role: int) -> bool:
        return self._graph.profile.relations[role // 2].facts >= _ENOUGH_FACTS
