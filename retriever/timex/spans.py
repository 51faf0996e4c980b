"""Reads the one time, part of a period or range that begins at a place in the text."""

from __future__ import annotations

import re
from typing import NamedTuple

from indices.time.value import Precision, Time
from retriever.timex import dates, periods, relative, weeks
from retriever.timex.rule import Context, Span
from retriever.timex.words import (
    BEFORE_CHRIST,
    DAY,
    MONTH,
    OF,
    UP_TO,
    WEEKDAYS,
    YEAR,
    any_of,
    month_number,
    number,
    pattern,
)

_RULES = (*weeks.RULES, *periods.RULES, *relative.RULES, *dates.RULES)
_DAY_NAME = pattern(rf"{any_of(WEEKDAYS)},? (?:the )?")
_JOINT = rf"(?:{UP_TO}|(?P<and> (?:and|&) ))(?:the )?(?:year )?"
_JOIN = pattern(_JOINT)
# The first end of a range, without what it shares with the second: "March to", "3 to", "Q1 to".
_SHORT_HEAD = pattern(
    rf"(?:(?:(?P<day>{DAY})(?: of)? )?(?P<month>{MONTH})(?: (?P<day_after>{DAY}))?"
    rf"|(?P<day_alone>{DAY})|q(?P<quarter>[1-4])){_JOINT}"
)
_SHORT_TAIL = pattern(rf"(?P<month>{MONTH}) (?P<first>{DAY}){_JOINT}(?P<last>{DAY}){OF}(?P<year>{YEAR})")
_SHARED_ERA = pattern(rf"(\d{{1,4}}){_JOINT}(?P<last>\d{{1,4}}) ?{BEFORE_CHRIST}")


class Found(NamedTuple):
    span: Span
    end: int
    joined: bool = False
    """Written as two times with a dash or a word such as `to` between them."""


class ImpossibleTimeError(Exception):
    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end


def read_time(text: str, start: int, context: Context) -> Found | None:
    if named := _DAY_NAME.match(text, start):
        day = _read_whole(text, named.end(), context)
        return day if day and day.span.first and day.span.first.precision >= Precision.DAY else None
    part = periods.PART.match(text, start)
    if part and (whole := _read_whole(text, part.end(), context)):
        first, last = whole.span.first, whole.span.last
        if first and first == last and (span := periods.part_of(part, first)):
            return Found(span, whole.end)
    return _read_whole(text, start, context)


def _read_whole(text: str, start: int, context: Context) -> Found | None:
    for rule in _RULES:
        if match := rule.pattern.match(text, start):
            try:
                span = rule.read(match, context)
            except (ValueError, OverflowError):
                raise ImpossibleTimeError(start, match.end()) from None
            if span:
                return Found(span, match.end())
    return None


def read_short_range(text: str, start: int, context: Context, between: bool) -> Found | None:
    """A range whose ends share their year, month or era, which is written once."""
    if (match := _SHARED_ERA.match(text, start)) and (between or not match["and"]):
        return Found(Span(Time.of(1 - int(match[1])), Time.of(1 - int(match["last"]))), match.end(), True)
    end = start
    try:
        if (match := _SHORT_TAIL.match(text, start)) and (between or not match["and"]):
            year, month, end = context.year(match["year"]), month_number(match["month"]), match.end()
            first, last = sorted(Time.of(year, month, number(match[day])) for day in ("first", "last"))
            return Found(Span(first, last), end, True)
        match = _SHORT_HEAD.match(text, start)
        if not match or (match["and"] and not between):
            return None
        tail = read_time(text, match.end(), context)
        if not tail or not tail.span.last or (match["day_alone"] and not _is_worded(text, match.end(), tail)):
            return None
        end = tail.end
        head = _completed(match, tail.span.last)
    except ValueError:
        raise ImpossibleTimeError(start, end) from None
    return Found(Span(head, tail.span.last), end, True) if head else None


def _is_worded(text: str, start: int, found: Found) -> bool:
    return re.search(MONTH, text[start : found.end]) is not None and not re.match(MONTH, text[start:])


def _completed(head: re.Match[str], last: Time) -> Time | None:
    year, month, _ = last.calendar
    if head["quarter"]:
        first = Time.of(year, 3 * int(head["quarter"]) - 2).coarsen(Precision.QUARTER)
    elif head["day_alone"]:
        first = Time.of(year, month, number(head["day_alone"]))
        return first if first.lo < last.lo else None
    else:
        day = head["day"] or head["day_after"]
        first = Time.of(year, month_number(head["month"]), number(day) if day else None)
    if last.precision < Precision.QUARTER:
        return None
    return first if first.lo < last.hi else first.shift(-1, Precision.YEAR)


def extend(head: Found, text: str, context: Context, between: bool) -> Found:
    """The range from `head` to the time after it, if they are joined as one."""
    join = _JOIN.match(text, head.end)
    if not join or (join["and"] and not between) or not (tail := read_time(text, join.end(), context)):
        return head
    a, b = head.span, tail.span
    if (a.first or context.as_of).lo >= (b.last or context.as_of).hi:
        if not between:
            return head
        a, b = b, a
    other = Span((a.alternative or a).first, (b.alternative or b).last)
    if a.alternative and not b.alternative and b.last and other.first and other.first.lo >= b.last.hi:
        a = a._replace(alternative=None)
    alternative = other if a.alternative or b.alternative else None
    return Found(Span(a.first, b.last, alternative, a.numeric and b.numeric), tail.end, True)
