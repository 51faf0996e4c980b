"""During, before, after, starts-in and ends-in."""

from __future__ import annotations

import numpy as np

from indices.time.value import Time
from retriever.execution.arrays import Ints, Mask, member, unique
from retriever.execution.rows import FactRows
from retriever.execution.spans import Spans, times_of
from retriever.plan.nodes import TimeTest


def passing(test: TimeTest, facts: FactRows, spans: Spans, as_of: Time) -> FactRows:
    if not len(spans) or not len(facts):
        return facts[:0]
    if test == "before":
        passed = _before(facts, spans.first.lo.min(), as_of)
    elif test == "after":
        passed = _after(facts, spans)
    else:
        tested, lo, hi = tested_time(test, facts, as_of)
        passed = tested[overlapping(lo, hi, spans.first.lo, spans.last.hi)]
    return without_anchors(passed, spans)


def tested_time(test: TimeTest, facts: FactRows, as_of: Time) -> tuple[FactRows, Ints, Ints]:
    """The facts that have the part of their time that the test looks at, and its bounds."""
    if test in ("starts-in", "after"):
        started = facts.started()
        return started, started.start, started.start_hi
    spans = times_of("end" if test == "ends-in" else "when", facts, as_of)
    assert spans.source is not None
    return spans.source, spans.first.lo, spans.first.hi if test == "before" else spans.last.hi


def overlapping(lo: Ints, hi: Ints, period_lo: Ints, period_hi: Ints) -> Mask:
    """Which stretches overlap any period: of the periods that begin in time, the farthest must reach them."""
    if len(period_lo) == 1:
        return (lo < period_hi.item(0)) & (hi > period_lo.item(0))
    if not len(period_lo):
        return np.zeros(len(lo), np.bool_)
    order = period_lo.argsort()
    reach = np.maximum.accumulate(period_hi[order])
    begun = period_lo[order].searchsorted(hi)
    return (begun > 0) & (reach[begun - 1] > lo)


def _before(facts: FactRows, bound: int, as_of: Time) -> FactRows:
    if facts.ordered:
        return facts[: facts.position_of(bound)]
    tested, lo, _ = tested_time("before", facts, as_of)
    return tested[lo < bound]


def _after(facts: FactRows, spans: Spans) -> FactRows:
    anchor = spans.earliest.item(0)
    facts = facts.started()
    if spans.hands_over(anchor):
        # Periods nest, so this is "on or after the end" at whichever of the two precisions is coarser.
        return facts[facts.start_hi > spans.last.lo[anchor]]
    bound = spans.last.hi.item(anchor)
    return facts[facts.position_of(bound) :] if facts.ordered else facts[facts.start >= bound]


def without_anchors(facts: FactRows, spans: Spans) -> FactRows:
    anchors = spans.source
    if anchors is None or not spans.anchoring or not len(facts):
        return facts
    same = _same_triple(facts, anchors.subject, anchors.relation, anchors.object)
    if not anchors.stored:
        linked = anchors[anchors.either]
        same |= _same_triple(facts, linked.object, linked.relation, linked.subject)
    if not facts.stored:
        same |= facts.either & _same_triple(facts, anchors.object, anchors.relation, anchors.subject)
    return facts[~same]


def _same_triple(facts: FactRows, subjects: Ints, relations: Ints, objects: Ints) -> Mask:
    subject_set, relation_set, object_set = unique(subjects), unique(relations), unique(objects)
    found = member(facts.subject, subject_set)
    positions = found.nonzero()[0]
    suspects = facts[positions]
    if len(subject_set) == len(relation_set) == 1:
        found[positions] = member(suspects.relation, relation_set) & member(suspects.object, object_set)
        return found
    pairs, their_pairs = _pair(subjects, objects), _pair(suspects.subject, suspects.object)
    known = unique(pairs)
    triples = unique(_pair(known.searchsorted(pairs), relations))
    theirs = _pair(known.searchsorted(their_pairs), suspects.relation)
    found[positions] = member(their_pairs, known) & member(theirs, triples)
    return found


def _pair(high: Ints, low: Ints) -> Ints:
    return high.astype(np.int64) << 32 | low
