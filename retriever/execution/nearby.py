"""The facts that come closest to fitting a plan that finds nothing."""

from __future__ import annotations

import numpy as np

from retriever.execution.arrays import NOTHING, Ints
from retriever.execution.evaluator import Evaluator
from retriever.execution.matching import match
from retriever.execution.rows import HAS_START, FactRows, concatenate
from retriever.execution.sets import shared
from retriever.execution.spans import Spans
from retriever.execution.time_tests import tested_time, without_anchors
from retriever.plan import nodes as n
from retriever.plan.walk import children, walk


def nearest_facts(evaluator: Evaluator, plan: n.Plan) -> FactRows:
    """Nearest first."""
    path = _to_failure(evaluator, plan)
    facts = _candidates(evaluator, path[-1]).distinct() if path else None
    if facts is None or not len(facts):
        return FactRows(evaluator.scope.index.facts, NOTHING)
    test = _time_test(path)
    if test is None or not len(spans := evaluator.times(test.times)):
        latest_first = np.where(HAS_START.take(facts.timing), -facts.start, facts.start_or_last)
        return facts.rearranged(np.lexsort((facts.id, latest_first)))
    facts = without_anchors(facts, spans)
    tested, lo, hi = tested_time(test.test, facts, evaluator.scope.as_of)
    order = np.lexsort((tested.id, lo, _distance(test, spans, lo, hi)))
    return concatenate([tested.rearranged(order), facts[~shared(facts, tested)]])


def _to_failure(evaluator: Evaluator, plan: n.Plan) -> list[n.Plan]:
    """The path down to the first node that is empty although its inputs are not."""
    if not isinstance(plan, n.Number | n.Truth) and evaluator.size(plan):
        return []
    inputs = children(plan)
    if isinstance(plan, n.FactSet | n.TermSet) and plan.operator == "except":
        inputs = inputs[:1]
    for child in inputs:
        if path := _to_failure(evaluator, child):
            return [plan, *path]
    return [] if evaluator.size(plan) else [plan]


def _time_test(path: list[n.Plan]) -> n.Timed | None:
    """The innermost test that the failing node's facts were to pass."""
    for node in reversed(path):
        if isinstance(node, n.Timed):
            return node
        if not isinstance(node, n.Facts):
            break
    return None


def _candidates(evaluator: Evaluator, failing: n.Plan) -> FactRows:
    scope = evaluator.scope
    none = FactRows(scope.index.facts, NOTHING)
    if not isinstance(failing, n.Match):
        inputs = (node for node in walk(failing) if isinstance(node, n.Facts) and node is not failing)
        return next(map(evaluator.facts, inputs), none)
    subjects, objects = (
        None if end is None else evaluator.terms(end) for end in (failing.subject, failing.object)
    )
    for one, other in ((subjects, None), (None, objects), (None, subjects), (objects, None)):
        if (one is not None or other is not None) and len(
            facts := match(scope, one, failing.relations, other)
        ):
            return facts
    return none


def _distance(test: n.Timed, spans: Spans, lo: Ints, hi: Ints) -> Ints:
    """The seconds between each stretch and the nearest period that the test asks for."""
    if test.test in ("before", "after"):
        anchor = spans.earliest.item(0)
        return np.abs(lo - (spans.first.lo if test.test == "before" else spans.last.hi).item(anchor))
    order = spans.first.lo.argsort()
    starts, reach = spans.first.lo[order], np.maximum.accumulate(spans.last.hi[order])
    begun = starts.searchsorted(hi)
    far = np.iinfo(np.int64).max
    behind = np.where(begun > 0, lo - reach[begun - 1], far)
    ahead = np.where(begun < len(starts), starts.take(begun, mode="clip") - hi, far)
    return np.maximum(np.minimum(behind, ahead), -1)
