"""What a reader should know about how an answer came about."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from indices.facts.timing import Timing
from indices.terms import TermKind
from indices.time.value import Precision, Time
from retriever.execution import empty_periods
from retriever.execution.arrays import Ints
from retriever.execution.citing import cite
from retriever.execution.rows import FactRows, timings
from retriever.execution.scope import Scope
from retriever.execution.spans import Spans
from retriever.plan import nodes as n

SINGLE_STINTS = "stints were compared one by one, not summed"
STINTS_BY_GROUP = "stints were summed, with any overlap counted once"
_PERIODS_NAMED = 12
_OPEN_ENDED = timings(Timing.ONGOING, Timing.UNKNOWN_END, Timing.UNKNOWN_START_ONGOING)


def no_end(subject: str, relation: str, object: str, total: int) -> list[str]:
    """Names the first of the `total` facts that lack an end."""
    return [f'no end recorded for "{subject} {relation} {object}"' + f" and {total - 1:,} more" * (total > 1)]


def open_ends(scope: Scope, own: FactRows) -> list[str]:
    """Of the answers' own facts, and not of those that merely led to them."""
    lacking = own[np.flatnonzero(_OPEN_ENDED.take(own.timing))]
    if not len(lacking):
        return []
    [first] = cite(scope, lacking[:1])
    return no_end(first.subject, first.relation, first.object, len(lacking))


def summed_stints(count: int, subjects: int) -> list[str]:
    if subjects > 1:
        return [
            f"this is the time that {count} stints of {subjects} subjects cover together: overlaps count once"
        ]
    return [f"{count} {STINTS_BY_GROUP}"] if count > 1 else []


def unknown_times(left_out: Iterable[tuple[n.Plan, int]]) -> list[str]:
    return [
        f"left out {count} {'fact' if isinstance(items, n.Facts) else 'name'}{'s' * (count > 1)}"
        " for want of a date"
        for items, count in left_out
    ]


def unlisted_periods(plan: n.Group, rows: Spans, as_of: Time) -> list[str]:
    """Says which empty periods a table by period, which has these rows, does not list."""
    unit = plan.key
    assert isinstance(unit, Precision)
    if not len(rows):
        return []
    if (rows.first.precision != unit.value).any():
        return [f"some facts are not dated to the {unit.name.lower()}, so no period is listed as empty"]
    occupied = empty_periods.numbers(rows.first.lo, unit)
    asked = empty_periods.limits(plan.facts, unit, as_of)
    listed = empty_periods.listed_range(int(occupied.min()), int(occupied.max()), asked)
    if len(listed) > empty_periods.MOST_PERIODS:
        return [f"periods without facts are left out, as the range has over {empty_periods.MOST_PERIODS:,}"]
    if empty_periods.lists_empty_periods(plan) or not len(empty := np.setdiff1d(listed, occupied)):
        return []
    starts = empty_periods.first_seconds(empty[:_PERIODS_NAMED], unit).tolist()
    named = ", ".join(str(Time(start, unit)) for start in starts)
    more = f" and {len(empty) - len(starts):,} more" * (len(empty) > len(starts))
    return [f"there is no {plan.measure} for {named}{more}"]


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
