"""A row's time, and the time tests of docs/plans.md as SQL."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from indices.tables.schema import OpenEnd
from indices.time.value import Precision, Time
from retriever.plan.nodes import TimeTest
from retriever.relational import times
from retriever.relational.statement import FALSE, TRUE, all_of, any_of, negated, surely
from retriever.relational.values import Move, Value, like

_PAST, _FUTURE = "TIMESTAMP '-infinity'", "TIMESTAMP 'infinity'"


@dataclass(frozen=True, slots=True)
class RowTime:
    """A moment if there is no `end` column, and otherwise an interval.

    The other fields are conditions on a row. It `lasts` if it is a stint and not an event, and is `succeeded`
    if the day on which it ends belongs to a successor. A range of dates is no stint.
    """

    start: Value
    end: Value | None = None
    ongoing: str = FALSE
    lasts: str = FALSE
    succeeded: str = FALSE
    events_have_length: bool = True
    """A task may take no days, but a fact that is a point event has no length."""

    def moved(self, move: Move) -> RowTime:
        conditions: dict[str, Any] = {
            name: sql if (sql := getattr(self, name)) == FALSE else move(sql, name)
            for name in ("ongoing", "lasts", "succeeded")
        }
        return replace(
            self, start=self.start.moved(move), end=self.end and self.end.moved(move), **conditions
        )

    @property
    def last(self) -> Value:
        """The end of a moment is the moment."""
        return self.end or self.start

    @property
    def is_fixed(self) -> bool:
        return self.start.constant is not None and self.last.constant is not None

    def lo(self, now: Time) -> str:
        """Where what it covers begins."""
        if self.end is None or self.is_fixed:
            return times.lo(self.start)
        parts = [times.lo(self.start), times.lo(self.end)]
        if self.end.ongoing:
            parts.append(f"CASE WHEN {self.ongoing} THEN {times.instant(now.lo)} END")
        return f"coalesce({', '.join(parts)})"

    def hi(self, now: Time) -> str:
        """The first moment after what it covers."""
        if self.end is None or self.is_fixed:
            return times.hi(self.last)
        started = times.hi(self.start)
        if self.ongoing != FALSE:
            running = f"greatest({started}, {times.instant(now.hi)})"
            started = f"CASE WHEN {self.ongoing} THEN {running} ELSE {started} END"
        return f"coalesce({times.hi(self.end)}, {started})"

    def stop(self, now: Time) -> str:
        """The moment to which its length is counted. NULL if it has none."""
        if self.end is None:
            return "NULL::TIMESTAMP"
        start = times.lo(self.start)
        stop = f"coalesce({times.lo(self.end)}, CASE WHEN {self.ongoing} THEN {times.instant(now.lo)} END)"
        known = all_of([f"({start} IS NOT NULL)", TRUE if self.events_have_length else self.lasts])
        return f"(CASE WHEN {stop} < {start} THEN {start} WHEN {known} THEN {stop} END)"

    def text(self) -> str:
        """As an answer gives it: one time, or `start/end` with `..` for an end that is not recorded."""
        start = times.text_of(self.start)
        if self.end is None:
            return start
        end = times.text_of(self.end)
        both = f"coalesce({start}, '..') || '/' || coalesce({end}, '..')"
        is_dated = any_of([f"({start} IS NOT NULL)", f"({end} IS NOT NULL)", self.ongoing])
        return f"(CASE WHEN {start} = {end} THEN {start} WHEN {is_dated} THEN {both} END)"

    def widest(self, now: Time) -> tuple[str, str]:
        """All that it may cover, for what is unknown of it."""
        lo = f"coalesce({times.lo(self.start)}, {_PAST})"
        known = any_of([f"({self.last.sql} IS NOT NULL)", self.ongoing])
        return lo, f"(CASE WHEN {known} THEN {self.hi(now)} ELSE {_FUTURE} END)"


def interval(start: Value, end: Value, open_end: OpenEnd) -> RowTime:
    """`open_end` is what an empty end means. A cell that says `present` or `unknown` speaks for itself."""
    is_empty = all_of(
        [
            f"({end.sql} IS NULL)",
            f"({start.sql} IS NOT NULL)",
            *(f"({own.sql} IS NULL)" for own in end.strays),
        ]
    )
    ongoing = any_of([end.ongoing or FALSE, is_empty if open_end == "ongoing" else FALSE])
    is_event = surely(same_period(start, end))
    if open_end == "point":
        is_empty = all_of([is_empty, negated(ongoing)])
        is_event = any_of([is_event, is_empty])
        early, late = times.alike([start, end])
        end = replace(late, sql=f"(CASE WHEN {is_empty} THEN {early.sql} ELSE {late.sql} END)")
    return RowTime(start, end, ongoing, negated(is_event))


def same_period(one: Value, other: Value) -> str:
    if one.precision is not None and other.precision is not None:
        return f"({one.sql} = {other.sql})" if one.precision == other.precision else FALSE
    return all_of(f"({edge(one)} = {edge(other)})" for edge in (times.lo, times.hi))


def shared(mine: RowTime, theirs: RowTime, now: Time) -> RowTime:
    """The time that two overlapping times have in common."""
    if mine.end is None or theirs.end is None:
        return mine if mine.end is None else theirs

    def chosen(condition: str, one: Value, other: Value) -> Value:
        one, other = times.alike([one, other])
        return like(one, f"(CASE WHEN {condition} THEN {one.sql} ELSE {other.sql} END)", other)

    start = chosen(f"{mine.lo(now)} >= {theirs.lo(now)}", mine.start, theirs.start)
    ends_first = f"{mine.hi(now)} <= {theirs.hi(now)}"
    is_mine = f"CASE WHEN {theirs.ongoing} THEN TRUE WHEN {mine.ongoing} THEN FALSE ELSE {ends_first} END"
    end = chosen(is_mine, mine.end, theirs.end)
    return RowTime(start, end, all_of([mine.ongoing, theirs.ongoing]), all_of([mine.lasts, theirs.lasts]))


def overlaps(mine: RowTime, theirs: RowTime, now: Time) -> str:
    """Whether they share a moment, other than on a day that one of them hands over."""
    times.check_comparable(mine.start, theirs.start)
    if mine.end is None and theirs.end is None:
        return times.overlap(mine.start, theirs.start)
    if mine.end is None and theirs.is_fixed:
        begun, not_over = (
            times.starts_before(mine.start, theirs.last, "end"),
            times.starts_before(theirs.start, mine.start, "end"),
        )
    else:
        begun, not_over = f"({mine.lo(now)} < {theirs.hi(now)})", f"({theirs.lo(now)} < {mine.hi(now)})"
    return all_of([not_over, begun, negated(_yields(mine, theirs)), negated(_yields(theirs, mine))])


def _yields(ending: RowTime, other: RowTime) -> str:
    """Whether the other starts on the last day of a stint, to which that day no longer belongs."""
    end, start = ending.end, other.start
    if end is None or ending.lasts == FALSE or not all(map(may_be_day, (end, start))):
        return FALSE
    within = all_of([f"({times.lo(start)} >= {times.lo(end)})", f"({times.hi(start)} <= {times.hi(end)})"])
    follows = all_of([other.lasts, same_period(start, end)])
    return surely(all_of([within, is_day(end), ending.lasts, any_of([follows, ending.succeeded])]))


def may_be_day(time: Value) -> bool:
    return time.precision is None or time.precision >= Precision.DAY


def is_day(time: Value) -> str:
    """Whether it is a day or a shorter period."""
    if time.precision is None:
        return f"({times.hi(time)} <= {times.lo(time)} + to_days(1))"
    return TRUE if may_be_day(time) else FALSE


def passes(test: TimeTest, mine: RowTime, theirs: RowTime, now: Time) -> str:
    times.check_comparable(mine.start, theirs.start)
    match test:
        case "during":
            return overlaps(mine, theirs, now)
        case "starts-in" | "ends-in":
            moment = RowTime(mine.start if test == "starts-in" else mine.last)
            return overlaps(moment, replace(theirs, lasts=FALSE), now)
        case "before" if mine.end is None:
            return times.starts_before(mine.start, theirs.start, "start")
        case "before":
            return f"({mine.lo(now)} < {theirs.lo(now)})"
    if theirs.end is None or theirs.is_fixed:
        return negated(times.starts_before(mine.start, theirs.last, "end"))
    # Periods nest, so this is "on or after the end" at whichever of the two precisions is coarser.
    takes_over = times.starts_before(theirs.end, mine.start, "end")
    later = f"{times.lo(mine.start)} >= {theirs.hi(now)}"
    return f"coalesce(CASE WHEN {theirs.lasts} THEN {takes_over} END, {later})"


def may_pass(test: TimeTest, mine: RowTime, theirs: RowTime, now: Time) -> str:
    """Whether a row whose time is not fully known would pass with the best case for it."""
    lo, hi = mine.widest(now)
    no_start = f"({mine.start.sql} IS NULL)"
    no_end = all_of([f"({mine.last.sql} IS NULL)", negated(surely(mine.ongoing))])
    if test == "before":
        return no_start
    if test == "after":
        return all_of([no_start, f"({hi} > {theirs.hi(now)})"])
    unknown = {"starts-in": no_start, "ends-in": no_end}.get(test, any_of([no_start, no_end]))
    return all_of([unknown, f"({lo} < {theirs.hi(now)})", f"({theirs.lo(now)} < {hi})"])


def may_be_passed(test: TimeTest, mine: RowTime, theirs: RowTime, now: Time) -> str:
    """Whether the row might pass against an anchor whose own time is not fully known."""
    lo, hi = theirs.widest(now)
    my_lo, my_hi = mine.widest(now)
    no_start = f"({theirs.start.sql} IS NULL)"
    no_end = all_of([f"({theirs.last.sql} IS NULL)", negated(surely(theirs.ongoing))])
    if test in ("before", "after"):
        return all_of([no_start, f"({my_lo} < {hi})" if test == "before" else TRUE])
    return all_of([any_of([no_start, no_end]), f"({my_lo} < {hi})", f"({lo} < {my_hi})"])
