"""The time tests that a phrase such as "since 2010" may stand for."""

from __future__ import annotations

from collections.abc import Iterator

from agent.understanding.clause import Window
from agent.understanding.question import TimePhrase
from retriever.plan import nodes as n

INTERVAL_TESTS: tuple[n.TimeTest, ...] = ("during", "starts-in", "ends-in")


def windows(phrase: TimePhrase, timing: str) -> Iterator[Window]:
    tests = INTERVAL_TESTS if timing == "interval" else INTERVAL_TESTS[:1]
    times = phrase.times
    if phrase.relation in ("before", "after"):
        later = phrase.relation == "after"
        yield Window("after" if later else "before", times)
        if timing == "interval" and isinstance(times, n.Date):
            beside = n.Date(times.time.shift(1 if later else -1, times.time.precision))
            yield Window("ends-in", n.Range(beside, None) if later else n.Range(None, beside))
        return
    if phrase.relation in ("since", "until"):
        times = n.Range(times, None) if phrase.relation == "since" else n.Range(None, times)
    yield from (Window(test, times) for test in tests)
