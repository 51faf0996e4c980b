"""Classes and categories: the terms whose names also stand for their members, as "novels" does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from indices.terms import TermKind
from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n

NEARLY_ALL = 0.95
_SORTING = re.compile(
    r"\b(category|type|kind|genre|classification|job|job title|occupation|profession|role)$"
)
_SAMPLE = 8
_LEAST_OVERLAP = 0.01


class Class(NamedTuple):
    term: int
    ref: str
    relation: int
    """The relation that puts things in it."""
    members: n.Terms
    roles: Mapping[int, int]
    """About how many of its members stand in each role."""
    doubles_as_a_member: bool
    """In a graph without ids, one term may be both a genre and the film that is called so."""


class Classes:
    """What is found out about a class is kept, as each look at the graph may be a request."""

    def __init__(self, graph: Graph, roles: Callable[[int], Mapping[int, int]]) -> None:
        self._graph = graph
        self._roles = roles
        self.sorting = [
            relation
            for relation, profile in enumerate(graph.profile.relations)
            if profile.undated > 0.999
            and graph.relations.value_kind(relation) in (TermKind.ENTITY, TermKind.TEXT)
            and (profile.typing or _SORTING.search(profile.words))
        ]
        """The relations whose objects are classes or categories."""
        self.of = lru_cache(maxsize=5_000)(self._of)
        self.share = lru_cache(maxsize=20_000)(self._share)
        self.meet = lru_cache(maxsize=20_000)(self._meet)
        self.includes = lru_cache(maxsize=20_000)(self._includes)

    def covers(self, role: int) -> bool:
        """Whether the graph declares a class for the things in a role."""
        profile = self._graph.profile
        typing = [2 * relation for relation in self.sorting if profile.relations[relation].typing]
        return bool(typing) and profile.overlap(role)[typing].max() >= NEARLY_ALL

    def sorted_by(self, term: int) -> int | None:
        """The relation that gives a term members, if any does."""
        if not self.sorting:
            return None
        profiles, roles = self._graph.profile.relations, self._roles(term)
        above = any(role % 2 and profiles[role // 2].subclass for role in roles)
        found = [r for r in self.sorting if 2 * r + 1 in roles or (above and profiles[r].typing)]
        return max(found, key=lambda relation: roles.get(2 * relation + 1, 0), default=None)

    def _of(self, term: int) -> Class | None:
        graph = self._graph
        if (relation := self.sorted_by(term)) is None:
            return None
        ref = graph.terms.ref(term)
        members: n.Terms = n.OfType(ref)
        if not graph.profile.relations[relation].typing:
            members = n.Ends("subject", n.Match(None, (graph.relations.ref(relation),), n.Term(ref)))
        ids = graph.session(Time.today()).term_ids(members).tolist()
        if not ids:
            return None
        roles = self._member_roles(ids)
        shared = [role // 2 for role in self._roles(term) if role % 2 == 0 and role in roles]
        doubles = any(
            r not in self.sorting and graph.relations.value_kind(r) == TermKind.ENTITY for r in shared
        )
        return Class(term, ref, relation, members, roles, doubles)

    def _member_roles(self, ids: list[int]) -> dict[int, int]:
        """The roles of a sample, and those that go with the roles which are most the class's own."""
        sample = ids[:: -(-len(ids) // _SAMPLE)]
        seen = Counter(role for term in sample for role in self._roles(term))
        counts = {role: count * len(ids) / len(sample) for role, count in seen.items()}
        if len(sample) < len(ids):
            own = max(counts, key=lambda role: seen[role] * min(counts[role] / self._size(role), 1))
            for role, overlap in enumerate(self._graph.profile.overlap(own).tolist()):
                if overlap >= _LEAST_OVERLAP:
                    counts.setdefault(role, overlap * len(ids))
        return {role: max(round(count), 1) for role, count in counts.items()}

    def _size(self, role: int) -> int:
        profile = self._graph.profile.relations[role // 2]
        return max(profile.objects if role % 2 else profile.subjects, 1)

    def _count(self, term: int, among: n.Terms) -> int:
        found = self.of(term)
        return (
            self._graph.session(Time.today()).size(n.TermSet("and", (among, found.members))) if found else 0
        )

    def _share(self, term: int, role: int) -> float:
        """The share of members among the things in a role, less any that are of no class."""
        if not (found := self.of(term)) or role not in found.roles:
            return 0.0
        facts = n.Match(None, (self._graph.relations.ref(role // 2),), None)
        count = self._count(term, n.Ends("object" if role % 2 else "subject", facts))
        classed = round(float(self._graph.profile.overlap(role)[2 * found.relation]) * self._size(role))
        typing = self._graph.profile.relations[found.relation].typing
        return min(count / max(classed if typing else self._size(role), 1), 1)

    def _meet(self, term: int, other: int) -> bool:
        """Whether two classes have a member in common."""
        found = self.of(other)
        return found is not None and self._count(term, found.members) > 0

    def _includes(self, term: int, member: int) -> bool:
        found = self.of(term)
        if not found or 2 * found.relation not in self._roles(member):
            return False
        return self._count(term, n.Term(self._graph.terms.ref(member))) > 0
