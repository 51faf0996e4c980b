"""What a reader should know about how an answer came about."""

from __future__ import annotations

from indices.facts.timing import Timing
from indices.terms import TermKind
from retriever.execution.arrays import Ints
from retriever.execution.rows import FactRows, timings
from retriever.execution.scope import Scope
from retriever.execution.spans import Spans
from retriever.plan import nodes as n

SINGLE_STINTS = "stints were compared one by one, not summed"
STINTS_BY_GROUP = "stints were summed"
NO_END = "no end recorded"
_OPEN_ENDED = timings(Timing.ONGOING, Timing.UNKNOWN_END, Timing.UNKNOWN_START_ONGOING)


def open_ends(evidence: FactRows) -> list[str]:
    return [NO_END] if _OPEN_ENDED.take(evidence.timing).any() else []


def summed_stints(count: int) -> list[str]:
    return [f"{count} stints were summed"] if count > 1 else []


def occurrence(spans: Spans, used: Ints, which: str) -> list[str]:
    if not 0 < len(used) < len(spans):
        return []
    count = len(spans if spans.source is None else spans.source.distinct())
    return [f"of {count} occurrences, the {which} ({spans.text(used.item(0))}) was used"]


def other_values(scope: Scope, facts: FactRows, value: n.Number | n.Times) -> list[str]:
    kind = TermKind.TIME if isinstance(value, n.Times) else TermKind.NUMBER
    count = int((scope.index.terms.kinds.take(facts.distinct().object) != kind.value).sum())
    if not count:
        return []
    return [f"left out {count} fact{'s' * (count > 1)} whose value is not a {kind.name.lower()}"]
