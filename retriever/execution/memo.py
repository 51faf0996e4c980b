"""Remembers the values of sub-plans without ever hashing a tree."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sized
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from retriever.execution.scope import Scope
from retriever.plan.nodes import Plan

T = TypeVar("T")
P = TypeVar("P", bound=Plan)
Arguments = TypeVarTuple("Arguments")

_ROWS_KEPT = 4_000_000
_ROWS_PER_ENTRY = 20


class Memo:
    """A node is known by its identity; an equal node is known by the identity of its children's values.

    Entries keep what they were made from alive, so no identity is reused. Past a budget, all are dropped.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._nodes: dict[int, tuple[Any, Plan]] = {}
        self._steps: dict[Hashable, tuple[Any, object]] = {}
        self._rows = 0

    def node(self, evaluate: Callable[[P], T], plan: P) -> T:
        known = self._nodes.get(id(plan))
        if known is None:
            known = self._nodes[id(plan)] = evaluate(plan), plan
        value: T = known[0]
        return value

    def step(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        key = (function, *[id(item) if type(item) is np.ndarray else item for item in arguments])
        known = self._steps.get(key)
        if known is None:
            self._scope.check_clock()
            if self._rows > _ROWS_KEPT:
                self._nodes, self._steps, self._rows = {}, {}, 0
            known = self._steps[key] = function(*arguments), arguments
            self._rows += _ROWS_PER_ENTRY + (len(known[0]) if isinstance(known[0], Sized) else 0)
        value: T = known[0]
        return value
