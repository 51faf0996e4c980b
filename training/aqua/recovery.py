"""Finds the query behind a question that comes with answers alone: one from its names that gives those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product

from agent.routes.predict.queries import FORMS, Form, Path, Query
from training.aqua.walks import Terms, Walks

_LEAST_F1 = 0.8
"""Answers may come from a graph with a few facts more or less."""
_MOST_PATHS, _MOST_QUERIES = 16, 300


class Recovery:
    """Paths are first judged one by one, which leaves few combinations to run."""

    def __init__(self, walks: Walks, anchors: Sequence[int], answers: Terms, said: Sequence[float]) -> None:
        """`said` tells, for each relation, how much of its name the question holds."""
        self._walks, self._anchors, self._answers, self._said = walks, anchors, answers, said
        self._last = [role ^ 1 for role in walks.roles_of(answers) if self._is_end(role)]
        self._paths = cache(self._find_paths)

    def best(self, types: Sequence[str]) -> Query | None:
        """Among those that fit alike, the one that the question's words suit, and then the simplest."""
        found = [
            (round(fit, 2), self._wording(query), -at, query)
            for at, type in enumerate(types)
            for query in islice(self._queries(type), _MOST_QUERIES)
            if (fit := self._fit(query)) >= _LEAST_F1
        ]
        return max(found)[-1] if found else None

    def _is_end(self, role: int) -> bool:
        some = list(islice(self._answers, 30))
        return sum(role in self._walks.roles(term) for term in some) >= 0.7 * len(some)

    def _fit(self, query: Query) -> float:
        found = self._walks.answers(query)
        return 2 * len(found & self._answers) / (len(found) + len(self._answers))

    def _wording(self, query: Query) -> float:
        said = sum(self._said[relation] - 0.3 for relation in {role // 2 for role, _ in query.signed_roles})
        return said + sum(
            1 - 0.05 * self._anchors.index(one) for one in {path.anchor for path in query.paths}
        )

    def _queries(self, type: str) -> Iterator[Query]:
        form = FORMS[type]
        for onward in self._last if form.onward else [None]:
            options = [self._paths(hops, _duty(form, at), onward) for at, hops in enumerate(form.hops)]
            for paths in product(*options):
                query = Query(type, paths, onward)
                if len(set(paths)) == len(paths) and query == query.ordered({}) and self._is_needed(query):
                    yield query

    def _is_needed(self, query: Query) -> bool:
        """Whether a negated path takes anything away."""
        walks = self._walks
        return query.form.negated is None or walks.joined(query) != walks.joined(query, negating=False)

    def _find_paths(self, hops: int, duty: str, onward: int | None) -> list[Path]:
        walks, paths = self._walks, [Path(anchor, ()) for anchor in self._anchors]
        for hop in range(1, hops + 1):
            is_final = hop == hops and duty == "cover" and onward is None
            paths = [
                Path(path.anchor, (*path.roles, role))
                for path in paths
                for role in walks.roles_of(walks.along(path))
                if not is_final or role in self._last
            ]
        fitting = [path for path in paths if self._suits(walks.along(path), duty, onward)]
        return sorted(fitting, key=lambda path: -self._wording(Query("1p", (path,))))[:_MOST_PATHS]

    def _suits(self, terms: Terms, duty: str, onward: int | None) -> bool:
        if duty == "avoid" and onward is not None:
            return onward in self._walks.roles_of(terms)
        terms = terms if onward is None else self._walks.hop(terms, onward)
        shared = len(terms & self._answers)
        if duty == "avoid":
            return shared <= 0.2 * len(self._answers) and not set(self._last).isdisjoint(self._ends(terms))
        return shared > 0 and shared >= 0.75 * len(self._answers if duty == "cover" else terms)

    def _ends(self, terms: Terms) -> list[int]:
        return [role ^ 1 for role in self._walks.roles_of(terms)]


def _duty(form: Form, at: int) -> str:
    """A path must cover the answers, avoid them, or lie within them."""
    return "avoid" if at == form.negated else "within" if form.united else "cover"
