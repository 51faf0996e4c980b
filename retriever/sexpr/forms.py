"""The nodes of an S-expression. Each but `Count` stands for a set of entities or values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

FACT_TIME = "@time"
"""In place of a relation: the time of the facts that were joined last."""

Role = Literal["entity", "class", "relation"]


@dataclass(frozen=True, slots=True)
class Entity:
    ref: str


@dataclass(frozen=True, slots=True)
class Value:
    text: str


@dataclass(frozen=True, slots=True)
class Class:
    ref: str


@dataclass(frozen=True, slots=True)
class Join:
    """The subjects that have the relation to `of` or, with `forward`, the objects that `of` has."""

    relation: str
    forward: bool
    of: Form


@dataclass(frozen=True, slots=True)
class And:
    left: Form
    right: Form


@dataclass(frozen=True, slots=True)
class Count:
    of: Form


@dataclass(frozen=True, slots=True)
class Best:
    """Those with the highest or lowest value at the end of a path of relations."""

    highest: bool
    of: Form
    path: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    operator: Literal["lt", "le", "gt", "ge"]
    relation: str
    value: str


@dataclass(frozen=True, slots=True)
class Constraint:
    """Those whose recorded period does not rule out the time. `relation` gives one end of that period."""

    of: Form
    relation: str
    time: str


Form = Entity | Value | Class | Join | And | Count | Best | Compare | Constraint


def renamed(form: Form, rename: Callable[[Role, str], str]) -> Form:
    """The form with another name for each entity, class and relation, innermost first."""

    def relation(ref: str) -> str:
        return ref if ref == FACT_TIME else rename("relation", ref)

    match form:
        case Entity(ref):
            return Entity(rename("entity", ref))
        case Class(ref):
            return Class(rename("class", ref))
        case Join() | Constraint():
            return replace(form, of=renamed(form.of, rename), relation=relation(form.relation))
        case And(left, right):
            return And(right=renamed(right, rename), left=renamed(left, rename))
        case Count(of):
            return Count(renamed(of, rename))
        case Best(highest, of, path):
            return Best(highest, renamed(of, rename), tuple(map(relation, path)))
        case Compare():
            return replace(form, relation=relation(form.relation))
    return form


def references(form: Form) -> list[tuple[Role, str]]:
    found: list[tuple[Role, str]] = []

    def note(role: Role, ref: str) -> str:
        found.append((role, ref))
        return ref

    renamed(form, note)
    return list(dict.fromkeys(found))
