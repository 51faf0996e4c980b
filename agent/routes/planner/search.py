"""The decompose step: grows clauses operator by operator, finishes the best, and ranks the readings."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agent.routes.planner.beam import best_of
from agent.routes.planner.head_plans import plan_of
from agent.routes.planner.head_scores import head_factors
from agent.routes.planner.heads import Head, question_heads, suits
from agent.routes.planner.operators import anchors, carry, events, members, patterns, selectors, sets, times
from agent.routes.planner.renewals import without_renewals
from agent.routes.planner.tense import holds_at_other_times, misses_the_present
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause
from agent.understanding.weights import Factor
from retriever.plan import nodes as n

WIDTH = 12
"""How many clauses each operator keeps."""
_HOPS = 3
_LITTLE = 2.0
_WHEN_COMPLETE = 0.7
"""A reading that has little left to gain is a surer rival, so less room is kept below it."""


@dataclass(frozen=True)
class Reading:
    plan: n.Plan
    clause: Clause
    head: Head
    score: float
    factors: tuple[Factor, ...]
    """Every factor but those of the words that it leaves."""
    size: int
    """How much the graph has for it; for a count or a yes/no, how much of what is counted or sought.

    What misses only the time that the tense or the verb asks for counts as one.
    """

    @property
    def mask(self) -> int:
        return self.clause.mask | self.head.mask

    @property
    def names(self) -> tuple[Argument, ...]:
        return (*self.clause.names, self.head.name) if self.head.name else self.clause.names


class _Finished(NamedTuple):
    score: float
    clause: Clause
    head: Head
    factors: tuple[Factor, ...]


class _Search:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._heads = question_heads(space)
        self._best = self._best_head = -math.inf
        self._room = space.margin

    def finish(self, clause: Clause) -> Iterator[_Finished]:
        for head in self._heads:
            if suits(self._space, clause, head):
                factors = head_factors(self._space, clause, head)
                left = self._space.linked.leftovers.weigh(clause.mask | head.mask, clause.relations)[0]
                yield _Finished(clause.steps + left + sum(f.score for f in factors), clause, head, factors)

    def _seen(self, clauses: list[Clause], tried: int = 3) -> list[Clause]:
        """Sets the floor to what a clause needs to rival the best reading, given the best of heads."""
        for clause in sorted(clauses, key=lambda clause: -clause.score)[:tried]:
            for finished in self.finish(clause):
                self._best_head = max(self._best_head, finished.score - clause.score)
                if finished.score > self._best:
                    complete = clause.promise - clause.score < _LITTLE
                    self._best = finished.score
                    self._room = self._space.margin * (_WHEN_COMPLETE if complete else 1)
        if self._best > -math.inf:
            self._space.floor = self._best - self._best_head - self._room
        return clauses

    def _filtered(self, clauses: list[Clause], width: int) -> list[Clause]:
        """The clauses, with and without each thing that can be said of a single pattern."""
        for operator in (
            patterns.close,
            sets.conjoin,
            members.restrict,
            times.mark_aspect,
            times.limit,
            selectors.compare,
        ):
            clauses = clauses + self._seen(operator(self._space, clauses, width))
        return clauses

    def _selected(self, clauses: list[Clause], width: int) -> list[Clause]:
        return clauses + self._seen(selectors.select(self._space, clauses, width))

    def _combined(
        self, clauses: list[Clause], parts: Sequence[Clause], others: Sequence[Argument], width: int
    ) -> list[Clause]:
        """The clauses that come of timing or narrowing these by other parts of the question."""
        space, few = self._space, width // 3
        anchored = self._seen(anchors.anchor(space, best_of(space, clauses, 2 * width), parts, width))
        anchored = self._selected(anchored, width)
        narrowed = self._seen(sets.narrow(space, best_of(space, clauses, 2 * width), others, width))
        narrowed += sets.narrow(space, narrowed[:few], others, few)
        narrowed += times.spread(space, narrowed, few)
        narrowed += anchors.anchor(space, best_of(space, narrowed, few), parts, width // 2)
        return anchored + self._selected(narrowed, width)

    def grow(self, width: int) -> list[Clause]:
        space, named = self._space, self._space.linked.arguments
        seeds = patterns.start(space, named, 2 * width) + patterns.bare(space, width * 2 // 3)
        seeds += carry.carry(space, width // 2) + members.listings(space, width // 2)
        seeds += events.passes(space, width)
        plain = self._filtered(self._seen(seeds, len(seeds)), width)
        plain += carry.others(space, plain, width // 3)
        simple = self._selected(plain, width)
        parts = best_of(space, simple, 3 * width)
        others = [*sets.project(space, parts), *sets.pairs(space), *named]
        level = simple + self._combined(plain, parts, others, width)
        level += self._seen(anchors.peers(space, best_of(space, parts, width + width // 2), width // 2))
        clauses = list(level)
        for _ in range(_HOPS - 1):
            inner = sets.project(space, best_of(space, [c for c in level if c.focus is not None], width))
            if not (hopped := best_of(space, self._seen(patterns.start(space, inner, width)), width)):
                break
            hopped = self._filtered(hopped, width // 2)
            hopped += times.spread(space, hopped, width // 3)
            level = self._selected(hopped, width // 2) + self._combined(hopped, parts, others, width // 3)
            clauses += level
        return clauses


def search(space: Workspace, width: int = WIDTH, keep: int = WIDTH) -> list[Reading]:
    """The best readings, best first. Results are looked at last, and only as one signal among many."""
    run = _Search(space)
    clauses = [clause for clause in run.grow(width) if clause.score > space.floor - _LITTLE]
    clauses.sort(key=lambda clause: -clause.score)
    finished = [each for clause in clauses[: keep + 4 * width] for each in run.finish(clause)]
    finished.sort(key=lambda each: -each.score)
    readings: dict[n.Plan, Reading] = {}
    for score, clause, head, factors in finished:
        if len(readings) == keep or score < finished[0].score - space.margin - 1:
            break
        plan = plan_of(
            selectors.totalled(space, clause) if head.kind == "names" else clause,
            head,
            space.knowledge.is_numeric(clause.relation),
        )
        sought = plan.items if isinstance(plan, n.Count | n.Exists) else plan
        plan = without_renewals(space, clause, plan)
        if plan not in readings:
            size = space.session.size(sought) or int(holds_at_other_times(space, clause, sought))
            signals = _result_signals(space, clause, head, size)
            signals += ["name used twice"] * (len({name.terms for name in clause.names}) < len(clause.names))
            result = space.factor(signals + ["repeats the last"] * (plan == space.linked.context.plan))
            all_factors = (*clause.factors, *factors, result)
            readings[plan] = Reading(plan, clause, head, score + result.score, all_factors, size)
    return sorted(readings.values(), key=lambda reading: -reading.score)


def _result_signals(space: Workspace, clause: Clause, head: Head, size: int) -> list[str]:
    kind = (
        head.kind
        if head.kind in ("names", "exists", "is")
        else "count"
        if head.kind in ("count", "occurrences")
        else "other"
    )
    if size == 0 or misses_the_present(space, clause, head):
        return [
            f"result none|{kind}",
            f"result none|{space.asks}|{bool(clause.window)}|{bool(clause.anchor)}",
        ]
    return [f"result many {kind}|{space.question.plural}"] * (size > 1 and kind != "count")
