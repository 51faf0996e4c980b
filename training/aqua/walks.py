"""Queries on the known facts between entities: running one, and drawing one at random (Appendix E)."""

from __future__ import annotations

from functools import lru_cache, reduce
from random import Random

import numpy as np

from agent.routes.predict.queries import FORMS, Path, Query
from indices.embeddings.tables import EntityRows
from indices.index import Index

Terms = frozenset[int]
_TRIES = 200


class Walks:
    def __init__(self, index: Index, embeddings: EntityRows) -> None:
        self._facts, self._terms = index.facts, embeddings.terms
        self._trained = set(embeddings.trained_roles.tolist())
        self.hop = lru_cache(maxsize=20_000)(self._hop)
        self.roles = lru_cache(maxsize=100_000)(self._roles)
        self.roles_of = lru_cache(maxsize=5_000)(self._roles_of)

    def _roles(self, term: int) -> list[int]:
        return sorted(self._trained.intersection(self._facts.roles(term)))

    def _roles_of(self, terms: Terms) -> list[int]:
        return sorted({role for term in terms for role in self.roles(term)})

    def _hop(self, terms: Terms, role: int) -> Terms:
        given, facts = np.array(sorted(terms), np.int64), self._facts
        if not terms:
            return terms
        if role % 2:
            return frozenset(facts.subject[facts.match(None, [role // 2], given)].tolist())
        return frozenset(facts.object[facts.match(given, [role // 2], None)].tolist())

    def along(self, path: Path) -> Terms:
        return reduce(self.hop, path.roles, frozenset([path.anchor]))

    def joined(self, query: Query, negating: bool = True) -> Terms:
        ends, form = list(map(self.along, query.paths)), query.form
        negated = frozenset() if form.negated is None else ends.pop(form.negated)
        found = reduce(frozenset.union if form.united else frozenset.intersection, ends)
        return found - negated if negating else found

    def answers(self, query: Query) -> Terms:
        return self.joined(query) if query.onward is None else self.hop(self.joined(query), query.onward)

    def draw(self, type: str, rng: Random) -> Query | None:
        """Walks back from an answer. A negated path must take something away, and leave something."""
        form = FORMS[type]
        for _ in range(_TRIES):
            meeting, onward = int(rng.choice(self._terms)), None
            if form.onward:
                meeting, (onward,) = self._back(meeting, 1, rng)
            paths = [self._back(meeting, hops, rng) for hops in form.hops]
            query = Query(type, tuple(paths), onward)
            if form.negated is not None:
                dropped = rng.choice(sorted(self.joined(query, negating=False)))
                paths[form.negated] = self._back(dropped, form.hops[form.negated], rng)
                query = Query(type, tuple(paths), onward)
            is_idle = len(set(paths)) < len(paths) or any(self.along(one) == {one.anchor} for one in paths)
            has_vectors = np.isin([one.anchor for one in paths], self._terms).all()
            if not is_idle and has_vectors and self.answers(query):
                return query
        return None

    def _back(self, term: int, hops: int, rng: Random) -> Path:
        roles: list[int] = []
        for _ in range(hops):
            role = rng.choice(self.roles(term))
            term = rng.choice(sorted(self.hop(frozenset([term]), role)))
            roles.insert(0, role ^ 1)
        return Path(term, tuple(roles))
