"""Which of two facts the day belongs to on which one ends and the other starts. docs/plans.md has the rule.

"Day" stands for any period of a day or less, so the same holds for the minute at which a shift changes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from indices.facts.timing import Timing
from indices.terms import TermKind
from indices.time.value import Precision
from retriever.execution.arrays import Ints, Mask, member, overlapping, ranks, unique
from retriever.execution.rows import FactRows, timings
from retriever.execution.spans import ENDS_A_STINT, FOREVER, Spans

if TYPE_CHECKING:
    from indices.index import Index

STINT_STARTS = (Timing.INTERVAL, Timing.ONGOING, Timing.UNKNOWN_END)
VALUE_KINDS = (TermKind.NUMBER, TermKind.TIME)
"""Nobody succeeds to a number or a time: two people with the same salary have nothing to hand over."""
_STARTS_A_STINT = timings(*STINT_STARTS)
_DAY = Precision.DAY.value


def overlaps(index: Index, mine: Spans, theirs: Spans) -> Mask:
    """Which of my spans overlap any of theirs, on a day that belongs to both."""
    found = overlapping(mine.first.lo, mine.last.hi, theirs.first.lo, theirs.last.hi)
    if not _has_stint_ends(mine) and not _has_stint_ends(theirs):
        return found
    my_ends, their_ends = _Ends(index, mine, theirs), _Ends(index, theirs, mine)
    if not len(my_ends.touched) and not len(their_ends.touched):
        return found
    found[:] = False
    for my_start, me in _by_start(mine):
        for their_start, them in _by_start(theirs):
            my_hi, their_hi = my_ends.before(*their_start), their_ends.before(*my_start)
            found[me] |= overlapping(mine.first.lo[me], my_hi[me], theirs.first.lo[them], their_hi[them])
    return found


def _has_stint_ends(spans: Spans) -> bool:
    return spans.whole and bool(ENDS_A_STINT.take(spans.timing).any())


def _by_start(spans: Spans) -> list[tuple[tuple[int, bool], Mask]]:
    """The spans by the precision of their start, and by whether a stint starts there."""
    kinds = 2 * spans.first.precision + (_STARTS_A_STINT.take(spans.timing) & spans.whole)
    return [((kind // 2, bool(kind % 2)), kinds == kind) for kind in unique(kinds).tolist()]


class _Ends:
    """`touched` are the positions of the stints on whose last day one of the other spans starts."""

    def __init__(self, index: Index, spans: Spans, others: Spans) -> None:
        self._last = last = spans.last
        ends = np.flatnonzero(ENDS_A_STINT.take(spans.timing) & (last.precision >= _DAY) & spans.whole)
        starts = others.first.lo
        self.touched = ends[overlapping(last.lo[ends], last.hi[ends], starts, starts + 1)]
        self._succeeded = np.zeros(len(self.touched), np.bool_)
        if len(self.touched) and spans.source is not None:
            self._succeeded = _succeeded(index, spans.source[self.touched])

    def before(self, precision: int, is_stint: bool) -> Ints:
        """The second at which each span is over, for another that starts in this way."""
        own = self._last.precision[self.touched]
        yielding = self.touched[(self._succeeded & (precision >= own)) | ((precision == own) & is_stint)]
        hi = self._last.hi.copy()
        hi[yielding] = self._last.lo[yielding]
        return hi


def _succeeded(index: Index, ending: FactRows) -> Mask:
    """A linked fact that is stored both ways has to have a successor both ways."""
    rows = np.concatenate([ending.row, np.where(ending.either, ending.twin, ending.row)])
    stored, found = FactRows(index.facts, rows), np.zeros(len(rows), np.bool_)
    for relation in unique(stored.relation).tolist():
        own = stored.relation == relation
        facts = stored[own]
        alike = FactRows(index.facts, index.facts.match(unique(facts.subject), [relation], None))
        passed = _passed_on(facts, facts.subject, alike, alike.subject)
        passed |= _passed_on(facts, _both_ends(facts), alike, _both_ends(alike))
        if index.relations.value_kind(relation) not in VALUE_KINDS:
            alike = FactRows(index.facts, index.facts.match(None, [relation], unique(facts.object)))
            passed |= _passed_on(facts, facts.object, alike, alike.object)
        found[own] = passed
    return found[: len(ending)] & found[len(ending) :]


def _both_ends(facts: FactRows) -> Ints:
    return facts.subject.astype(np.int64) << 32 | facts.object


def _passed_on(ending: FactRows, keys: Ints, others: FactRows, other_keys: Ints) -> Mask:
    """Whether, among the others with its key, one starts on a fact's last day and none runs right through."""
    is_stint = _STARTS_A_STINT.take(others.timing)
    others, other_keys = others[is_stint], other_keys[is_stint]
    end = np.where(others.timing == Timing.ONGOING.value, FOREVER, others.end)
    # Each key gets a stretch of one number line to itself, so that all keys are searched at once.
    keys, other_keys = ranks(keys, other_keys)
    day, day_hi, start, start_hi, end = ranks(ending.end, ending.end_hi, others.start, others.start_hi, end)
    width = 2 * len(ending) + 3 * len(others)
    mine, theirs = keys * width, other_keys * width
    starts = unique((theirs + start) * len(Precision) + others.start_precision)
    follows = member((mine + day) * len(Precision) + ending.end_precision, starts)
    continues = overlapping(mine + day_hi - 1, mine + day + 1, theirs + start_hi, theirs + end)
    return follows & ~continues
