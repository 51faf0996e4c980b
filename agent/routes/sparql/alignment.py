"""LLM4QA's unsupervised alignment (III-C): each name in a logical form gives way to an id of the graph.

Names are matched by embedding and spelling. The anchor's neighbourhood settles close calls and the direction
of a relation. No result is looked at, and a name that the graph has is never exchanged for another.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from agent.llm.quoting import quoted_name
from agent.routes.sparql.neighbourhood import Neighbourhood, Roles
from agent.routes.sparql.vocabulary import Vocabulary
from indices.errors import InputError
from retriever.sexpr import forms as f

_KEPT = 4
_CANDIDATES: dict[f.Role, int] = {"entity": 4, "class": 2, "relation": 8}
_LEAST_LIKENESS: dict[f.Role, float] = {"entity": 0.7, "class": 0.6, "relation": 0.4}
_VERY_ALIKE = 0.75
_ABSENT = 0.15
"""What a relation costs that the anchor has no fact of."""
_TURNED = 0.2


class Aligned(NamedTuple):
    form: f.Form
    cost: float
    roles: Roles = ()
    """Those that the form's members are known to have."""
    turned: tuple[str, ...] = ()
    """The relations that were written the wrong way round."""


class Aligner:
    """Given the relations that the question has `worded`, any other needs a name that is very alike."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        around: Neighbourhood | None = None,
        worded: Collection[str] | None = None,
    ) -> None:
        self._worded = worded
        self._vocabulary = vocabulary
        self._around = around

    def align(self, form: f.Form) -> Aligned:
        """Raises InputError if the graph has nothing like one of the names, or no place for it."""
        return self._best(form)[0]

    def _best(self, form: f.Form) -> list[Aligned]:
        if found := sorted(self._options(form), key=lambda option: option.cost)[:_KEPT]:
            return found
        assert isinstance(form, f.Join)
        raise InputError(f"In this graph, nothing of that kind has {quoted_name(form.relation)}.")

    def _options(self, form: f.Form) -> Iterable[Aligned]:
        match form:
            case f.Entity(name):
                roles = self._around.roles_of if self._around else lambda id: ()
                return [Aligned(f.Entity(id), cost, roles(id)) for id, cost in self._ids("entity", name)]
            case f.Class(name):
                return [Aligned(f.Class(id), cost) for id, cost in self._ids("class", name)]
            case f.Join():
                return self._joins(form)
            case f.And(left, right):
                return [
                    Aligned(f.And(a.form, b.form), a.cost + b.cost, b.roles, a.turned + b.turned)
                    for a, b in product(self._best(left), self._best(right))
                ]
            case f.Count(of):
                return [inner._replace(form=f.Count(inner.form)) for inner in self._best(of)]
            case f.Best(highest, of, (first, *rest)):
                path = [self._ids("relation", name)[0][0] for name in rest]
                return [
                    inner._replace(form=f.Best(highest, inner.form, (id, *path)))
                    for inner, id in self._measured(of, first)
                ]
            case f.Constraint(of, name, time):
                pairs = self._measured(of, name)
                return [inner._replace(form=f.Constraint(inner.form, id, time)) for inner, id in pairs]
            case f.Compare(relation=name):
                return [Aligned(replace(form, relation=id), cost) for id, cost in self._ids("relation", name)]
        return [Aligned(form, 0.0)]

    def _joins(self, join: f.Join) -> Iterator[Aligned]:
        around = self._around
        for inner, (id, cost) in product(self._best(join.of), self._ids("relation", join.relation)):
            forward, cost = join.forward, cost + inner.cost
            if around is None:
                yield Aligned(f.Join(id, forward, inner.form), cost)
                continue
            role, turned = around.role(id, forward), inner.turned
            if not around.allows(inner.roles, role):
                role, forward, cost, turned = role ^ 1, not forward, cost + _TURNED, (*turned, id)
            if around.allows(inner.roles, role):
                cost += _ABSENT * (isinstance(inner.form, f.Entity) and role not in inner.roles)
                yield Aligned(f.Join(id, forward, inner.form), cost, (role ^ 1,), turned)

    def _measured(self, of: f.Form, relation: str) -> Iterator[tuple[Aligned, str]]:
        """Each reading of a set, with each reading of a relation that gives its members' values."""
        around = self._around
        for inner, (id, cost) in product(self._best(of), self._ids("relation", relation)):
            fits = not around or id == f.FACT_TIME or around.allows(inner.roles, around.role(id, True))
            yield inner._replace(cost=inner.cost + cost + _ABSENT * (not fits)), id

    def _ids(self, role: f.Role, name: str) -> list[tuple[str, float]]:
        """Each with its cost."""
        if role == "relation" and name == f.FACT_TIME:
            return [(name, 0.0)]
        alike = self._vocabulary.alike(role, name, _CANDIDATES[role])
        if role == "relation" and self._worded is not None:
            alike = [
                (own, likeness)
                for own, likeness in alike
                if likeness >= _VERY_ALIKE or own.id in self._worded
            ]
        least = 1 if alike and alike[0][1] == 1 else _LEAST_LIKENESS[role]
        if found := [(resource.id, 1 - likeness) for resource, likeness in alike if likeness >= least]:
            return found
        raise InputError(f"This graph has no {role} like {quoted_name(name)}.")
