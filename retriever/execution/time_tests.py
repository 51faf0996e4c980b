"""During, before, after, starts-in and ends-in."""

from __future__ import annotations

import numpy as np

from indices.time.value import Time
from retriever.execution.arrays import Ints, Mask, member, overlapping, unique
from retriever.execution.doubts import TESTED_PART, guessed_times
from retriever.execution.handovers import overlaps
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.spans import Spans, times_of
from retriever.plan.nodes import TimeTest


def passing(scope: Scope, test: TimeTest, facts: FactRows, spans: Spans) -> FactRows:
    if not len(spans) or not len(facts):
        return facts[:0]
    if test == "before":
        passed = _before(facts, spans.first.lo.min(), scope.as_of)
    elif test == "after":
        passed = _after(facts, spans)
    elif test == "during":
        own = times_of("when", facts, scope.as_of)
        assert own.source is not None
        passed = own.source[overlaps(scope.index, own, spans)]
    else:
        tested, lo, hi = tested_time(test, facts, scope.as_of)
        passed = tested[overlapping(lo, hi, spans.first.lo, spans.last.hi)]
    return without_anchors(passed, spans)


def may_pass(scope: Scope, test: TimeTest, facts: FactRows, spans: Spans) -> FactRows:
    """The facts that pass with the best case for their unknown times."""
    if not len(spans) or not len(facts):
        return facts[:0]
    own = guessed_times(TESTED_PART[test], facts, "wide", scope.as_of)
    assert own.source is not None
    anchor = spans.earliest.item(0)
    if test == "before":
        passed = own.first.lo < spans.first.lo[anchor]
    elif test == "after" and spans.hands_over(anchor):
        passed = own.last.hi > spans.last.lo[anchor]
    elif test == "after":
        passed = own.last.lo >= spans.last.hi[anchor]
    elif test == "during":
        passed = overlaps(scope.index, own, spans)
    else:
        passed = overlapping(own.first.lo, own.last.hi, spans.first.lo, spans.last.hi)
    return without_anchors(own.source[passed], spans)


def tested_time(test: TimeTest, facts: FactRows, as_of: Time) -> tuple[FactRows, Ints, Ints]:
    """The facts that have the part of their time that the test looks at, and its bounds."""
    if test in ("starts-in", "after"):
        started = facts.started()
        return started, started.start, started.start_hi
    spans = times_of("end" if test == "ends-in" else "when", facts, as_of)
    assert spans.source is not None
    return spans.source, spans.first.lo, spans.first.hi if test == "before" else spans.last.hi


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
