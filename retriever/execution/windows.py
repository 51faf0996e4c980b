"""The stretches of time to which a plan confines its facts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from retriever.execution.spans import SpansOf
from retriever.plan import nodes as n
from retriever.plan.rows import TimedRows
from retriever.plan.walk import children
from retriever.result import Window

_MOST = 50


def windows(spans_of: SpansOf, plan: n.Plan) -> list[Window]:
    found = (window for timed in _time_tests(plan) for window in _of_test(spans_of, timed))
    return list(dict.fromkeys(islice(found, _MOST)))


def _time_tests(plan: n.Plan) -> Iterator[n.Timed | TimedRows]:
    """Those inside an anchor are left out: they only pick the anchor."""
    is_test = isinstance(plan, n.Timed | TimedRows)
    if isinstance(plan, n.Timed | TimedRows):
        yield plan
    for child in children(plan)[: 1 if is_test else None]:
        yield from _time_tests(child)


def _of_test(spans_of: SpansOf, timed: n.Timed | TimedRows) -> Iterator[Window]:
    spans = spans_of(timed.times)
    if not len(spans):
        return
    if timed.test in ("before", "after"):
        at = spans.earliest.item(0)
        edge = spans.first if timed.test == "before" else spans.last
        if edge.is_open(at):
            return
        bound = edge.text(at)
        yield Window("before", None, bound) if timed.test == "before" else Window("after", bound, None)
        return
    for at in spans.distinct()[:_MOST].tolist():
        start, end = (None if edge.is_open(at) else edge.text(at) for edge in (spans.first, spans.last))
        yield Window(timed.test, start, end)
