"""The stints with which an unbroken run of one fact opens and closes, as against its renewals."""

from __future__ import annotations

import numpy as np

from indices.facts.timing import Timing
from indices.time.value import Precision
from retriever.execution.arrays import member, overlapping, ranks, run_starts
from retriever.execution.durations import stints
from retriever.execution.rows import FactRows
from retriever.execution.spans import FOREVER
from retriever.plan.nodes import RunEnd


def without_renewals(end: RunEnd, facts: FactRows) -> FactRows:
    own = stints(facts)
    if len(own) < 2:
        return facts
    own = own.rearranged(np.lexsort((own.object, own.relation, own.subject)))
    over = np.where(own.timing == Timing.ONGOING.value, FOREVER, own.end_hi)
    # A stint that starts before this second carries the fact on. That includes the morning after a last day.
    too_late = over + (own.end_precision == Precision.DAY.value)
    # Each fact's times are moved past those of the fact before, so that one pass serves all.
    offsets = run_starts(own.subject, own.relation, own.object).cumsum() * 3 * len(own)
    start, over, too_late = (offsets + rank for rank in ranks(own.start, over, too_late))
    if end == "opening":
        inner = overlapping(start, start, start, too_late)
    else:
        inner = overlapping(over, too_late, start, over)
    return facts[~member(facts.view, np.sort(own.view[inner]))]
