"""Keeping the most promising clauses that an operator offers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, TypeVar

from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause
from agent.understanding.weights import Factor

Item = TypeVar("Item")


class Beam:
    """Offers are compared by promise, so a clause is not dropped for words that a later step may explain."""

    def __init__(self, space: Workspace, width: int) -> None:
        self._space = space
        self._weigh = space.linked.leftovers.weigh
        self._width = width
        self._offers: list[tuple[float, int, tuple[Any, ...]]] = []

    def offer(
        self, clause: Clause, operator: str, mask: int, factors: Sequence[Factor], **changes: Any
    ) -> None:
        """Offers the clause with some fields changed and the tokens of `mask` explained."""
        steps = clause.steps
        for factor in factors:
            steps += factor.score
        mask |= clause.mask
        cost, hope = self._weigh(mask, changes.get("relations", clause.relations))
        if steps + hope > self._space.floor:
            offer = (clause, operator, factors, changes, mask, steps, steps + cost, steps + hope)
            self._offers.append((steps + hope, mask & self._space.salient, offer))

    def best(self) -> list[Clause]:
        return [
            clause._replace(
                operators=(*clause.operators, operator),
                factors=(*clause.factors, *factors),
                mask=mask,
                steps=steps,
                score=score,
                promise=promise,
                **changes,
            )
            for clause, operator, factors, changes, mask, steps, score, promise in uncrowded(
                self._offers, self._width, self._space.margin
            )
        ]


def uncrowded(
    scored: Iterable[tuple[float, Hashable, Item]], width: int, margin: float, crowding: float = 0.7
) -> list[Item]:
    """The best items, each given with its score and group. One pays for every better one of its group."""
    groups: dict[Hashable, tuple[float, int]] = {}
    ranked = []
    for score, group, item in sorted(scored, key=itemgetter(0), reverse=True):
        leader, crowd = groups.get(group) or (score, 0)
        if score > leader - margin:
            ranked.append((score - crowding * crowd, item))
            groups[group] = leader, crowd + 1
    ranked.sort(key=itemgetter(0), reverse=True)
    return [item for _, item in ranked[:width]]


def best_of(space: Workspace, clauses: Iterable[Clause], width: int) -> list[Clause]:
    scored = ((c.promise, c.mask & space.salient, c) for c in clauses if c.promise > space.floor)
    return uncrowded(scored, width, space.margin)
