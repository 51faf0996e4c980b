"""The 14 types of query graph (Ren and Leskovec): paths from named entities, joined, then followed on."""

from __future__ import annotations

from itertools import accumulate
from typing import NamedTuple

from retriever.graph import Graph
from retriever.plan import nodes as n


class Form(NamedTuple):
    """`hops` has the length of each path. They are intersected unless `united`; one may be `negated`."""

    hops: tuple[int, ...]
    negated: int | None = None
    united: bool = False
    onward: bool = False
    """Whether one more relation is followed from the joined paths."""

    @property
    def slots(self) -> str:
        """An `e` for each entity and an `r` for each role, in the order in which a query is spelled."""
        return "".join("e" + "r" * hops for hops in self.hops) + "r" * self.onward

    @property
    def operators(self) -> tuple[bool, bool, bool]:
        """And, or and not."""
        return len(self.hops) > 1 and not self.united, self.united, self.negated is not None


FORMS = {
    "1p": Form((1,)),
    "2p": Form((2,)),
    "3p": Form((3,)),
    "2i": Form((1, 1)),
    "3i": Form((1, 1, 1)),
    "ip": Form((1, 1), onward=True),
    "pi": Form((2, 1)),
    "2u": Form((1, 1), united=True),
    "up": Form((1, 1), united=True, onward=True),
    "2in": Form((1, 1), negated=1),
    "3in": Form((1, 1, 1), negated=2),
    "inp": Form((1, 1), negated=1, onward=True),
    "pin": Form((2, 1), negated=1),
    "pni": Form((2, 1), negated=0),
}
"""Stored networks number the types in this order."""
TYPES = tuple(FORMS)


class Path(NamedTuple):
    """A role is twice a relation's id from subject to object, and one more for the way back."""

    anchor: int
    roles: tuple[int, ...]


class Query(NamedTuple):
    type: str
    paths: tuple[Path, ...]
    onward: int | None = None

    @classmethod
    def of(cls, type: str, anchors: list[int], roles: list[int]) -> Query:
        form = FORMS[type]
        ends = zip(anchors, form.hops, accumulate(form.hops), strict=True)
        paths = tuple(Path(anchor, tuple(roles[end - hops : end])) for anchor, hops, end in ends)
        return cls(type, paths, roles[-1] if form.onward else None)

    @property
    def form(self) -> Form:
        return FORMS[self.type]

    @property
    def spelled(self) -> list[int]:
        """A value for each of the form's slots."""
        values = [value for path in self.paths for value in (path.anchor, *path.roles)]
        return values if self.onward is None else [*values, self.onward]

    @property
    def signed_roles(self) -> list[tuple[int, bool]]:
        """Each role, and whether it is the last of a negated path."""
        signed = [
            (role, at == self.form.negated and hop == len(path.roles))
            for at, path in enumerate(self.paths)
            for hop, role in enumerate(path.roles, 1)
        ]
        return signed if self.onward is None else [*signed, (self.onward, False)]

    def ordered(self, place: dict[int, int]) -> Query:
        """With the paths that may change places in the order of their anchors' places."""
        free = [at for at, hops in enumerate(self.form.hops) if hops == 1 and at != self.form.negated]
        paths = list(self.paths)
        chosen = sorted((paths[at] for at in free), key=lambda path: (place.get(path.anchor, 1 << 30), path))
        for at, path in zip(free, chosen, strict=True):
            paths[at] = path
        return self._replace(paths=tuple(paths))

    def plan(self, graph: Graph) -> n.Terms:
        def hop(terms: n.Terms, role: int) -> n.Terms:
            relation = (graph.relations.ref(role // 2),)
            if role % 2:
                return n.Ends("subject", n.Match(None, relation, terms))
            return n.Ends("object", n.Match(terms, relation, None))

        ends = []
        for path in self.paths:
            ends.append(hop(n.Term(graph.terms.ref(path.anchor)), path.roles[0]))
            for role in path.roles[1:]:
                ends[-1] = hop(ends[-1], role)
        negated = None if self.form.negated is None else ends.pop(self.form.negated)
        joined = ends[0] if len(ends) == 1 else n.TermSet("or" if self.form.united else "and", tuple(ends))
        joined = joined if negated is None else n.TermSet("except", (joined, negated))
        return joined if self.onward is None else hop(joined, self.onward)
