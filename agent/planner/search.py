"""The decompose step: grows clauses operator by operator, finishes the best, and ranks the readings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from agent.planner.beam import best_of
from agent.planner.clause import Argument, Clause
from agent.planner.heads import Head, head_factors, plan_of, question_heads, suits
from agent.planner.operators import anchors, carry, patterns, selectors, sets, times
from agent.planner.weights import Factor
from agent.planner.workspace import Workspace
from retriever.plan import nodes as n

WIDTH = 12
"""How many clauses each operator keeps."""
_HOPS = 3


@dataclass(frozen=True)
class Reading:
    plan: n.Plan
    clause: Clause
    head: Head
    score: float
    factors: tuple[Factor, ...]
    """Every factor but those of the words that it leaves."""
    size: int
    """How much the graph has for it; for a count or a yes/no, how much of what is counted or sought."""

    @property
    def mask(self) -> int:
        return self.clause.mask | self.head.mask

    @property
    def names(self) -> tuple[Argument, ...]:
        return (*self.clause.names, self.head.name) if self.head.name else self.clause.names


def _filtered(space: Workspace, clauses: list[Clause], width: int) -> list[Clause]:
    """The clauses, with and without each thing that can be said of a single pattern."""
    for operator in (patterns.close, sets.conjoin, times.mark_aspect, times.limit, selectors.compare):
        clauses = clauses + operator(space, clauses, width)
    return clauses


def _combined(
    space: Workspace, clauses: list[Clause], parts: Sequence[Clause], others: Sequence[Argument], width: int
) -> list[Clause]:
    """The clauses that come of narrowing or timing these by other parts of the question."""
    anchored = anchors.anchor(space, best_of(space, clauses, 2 * width), parts, width)
    anchored += selectors.select(space, anchored, width)
    narrowed = sets.narrow(space, best_of(space, clauses, 2 * width), others, width)
    narrowed += sets.narrow(space, narrowed[: width // 3], others, width // 3)
    narrowed += times.spread(space, narrowed, width // 3)
    narrowed += anchors.anchor(space, best_of(space, narrowed, width // 3), parts, width // 2)
    return anchored + narrowed + selectors.select(space, narrowed, width)


def grow(space: Workspace, width: int) -> list[Clause]:
    named = space.linked.arguments
    seeds = patterns.start(space, named, 2 * width) + patterns.bare(space, width * 2 // 3)
    plain = _filtered(space, seeds + carry.carry(space, width // 2), width)
    plain += carry.others(space, plain, width // 3)
    simple = plain + selectors.select(space, plain, width)
    parts = best_of(space, simple, 3 * width)
    others = [*sets.project(space, parts), *sets.pairs(space), *named]
    level = simple + _combined(space, plain, parts, others, width)
    level += anchors.peers(space, best_of(space, parts, width + width // 2), width // 2)
    clauses = list(level)
    for _ in range(_HOPS - 1):
        inner = sets.project(space, best_of(space, [c for c in level if c.focus is not None], width))
        if not (hopped := best_of(space, patterns.start(space, inner, width), width)):
            break
        hopped = _filtered(space, hopped, width // 2)
        hopped += times.spread(space, hopped, width // 3)
        level = hopped + selectors.select(space, hopped, width // 2)
        level += _combined(space, hopped, parts, others, width // 3)
        clauses += level
    return clauses


def search(space: Workspace, width: int = WIDTH, keep: int = WIDTH) -> list[Reading]:
    """The best readings, best first. Results are looked at last, and only as one signal among many."""
    finished = []
    heads, weigh = question_heads(space), space.linked.leftovers.weigh
    for clause in sorted(grow(space, width), key=lambda clause: -clause.score)[: keep + 3 * width]:
        for head in heads:
            if suits(space, clause, head):
                factors = head_factors(space, clause, head)
                left = weigh(clause.mask | head.mask, clause.relations)[0]
                finished.append((clause.steps + left + sum(f.score for f in factors), clause, head, factors))
    finished.sort(key=lambda entry: -entry[0])
    readings: dict[n.Plan, Reading] = {}
    for score, clause, head, factors in finished:
        if len(readings) == keep or score < finished[0][0] - space.margin - 1:
            break
        plan = plan_of(clause, head, space.knowledge.is_numeric(clause.relation))
        if plan not in readings:
            size = space.session.size(plan.items if isinstance(plan, n.Count | n.Exists) else plan)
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
    if size == 0:
        return [
            f"result none|{kind}",
            f"result none|{space.asks}|{bool(clause.window)}|{bool(clause.anchor)}",
        ]
    return [f"result many {kind}|{space.question.plural}"] * (size > 1 and kind != "count")
