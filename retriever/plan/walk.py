"""Generic passes over a plan's tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from retriever.plan.nodes import Plan


def _fields(plan: Plan) -> list[Any]:
    names: tuple[str, ...] = type(plan).__slots__
    return [getattr(plan, name) for name in names]


def children(plan: Plan) -> tuple[Plan, ...]:
    """The node's own sub-plans, in the order of its fields."""
    found: list[Plan] = []
    names: tuple[str, ...] = type(plan).__slots__
    for name in names:
        if isinstance(field := getattr(plan, name), Plan):
            found.append(field)
        elif isinstance(field, tuple) and field and isinstance(field[0], Plan):
            found += field
    return tuple(found)


def walk(plan: Plan) -> Iterator[Plan]:
    """Every node, each before its children."""
    pending = [plan]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def depth(plan: Plan) -> int:
    """The number of nodes on the longest path down from the root."""
    levels, level = 0, [plan]
    while level:
        levels, level = levels + 1, [child for node in level for child in children(node)]
    return levels


def rebuild(plan: Plan, transform: Callable[[Plan], Plan]) -> Plan:
    """The plan with `transform` applied to every node, children first."""

    def rebuilt(field: object) -> object:
        if isinstance(field, tuple):
            return tuple(map(rebuilt, field))
        return rebuild(field, transform) if isinstance(field, Plan) else field

    return transform(type(plan)(*map(rebuilt, _fields(plan))))


def replaced(plan: Plan, old: Plan, new: Plan) -> Plan:
    return rebuild(plan, lambda node: new if node == old else node)
