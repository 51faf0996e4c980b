"""Weeks by their number or by a day in them, and days by their name. Weeks are ISO 8601's."""

from __future__ import annotations

import re
from datetime import date

from indices.time.value import DAY, Precision, Time
from retriever.timex import dates
from retriever.timex.rule import STEPS, Context, Rule, Span
from retriever.timex.words import OF, ORDINAL, WEEKDAYS, YEAR, any_of, number, pattern

_WEEKDAY = rf"(?P<name>{any_of(WEEKDAYS)})\b"


def week_of(time: Time) -> Span:
    days = time.lo // DAY
    monday = Time((days - (days + 3) % 7) * DAY, Precision.DAY)
    return Span(monday, monday.shift(6, Precision.DAY))


def _numbered(match: re.Match[str], context: Context) -> Span:
    monday = date.fromisocalendar(context.year(match["year"]), number(match["nth"]), 1)
    return week_of(Time.of(monday.year, monday.month, monday.day))


def _holding(match: re.Match[str], context: Context) -> Span | None:
    for rule in dates.RULES:
        if (day := rule.pattern.fullmatch(match["day"])) and (span := rule.read(day, context)):
            is_a_day = span.first and span.first.precision == Precision.DAY and not span.alternative
            return week_of(span.first) if span.first and is_a_day else None
    return None


def _named_day(match: re.Match[str], context: Context) -> Span:
    """`last Monday` is the latest before today, and `next Monday` the first after it."""
    today, step = context.as_of.coarsen(Precision.DAY), STEPS[match["step"]]
    ahead = WEEKDAYS[match["name"]] - 1 - (today.lo // DAY + 3) % 7
    return Span.of(today.shift(step * ((step * ahead - 1) % 7 + 1) if step else ahead, Precision.DAY))


def _weekend(match: re.Match[str], context: Context) -> Span:
    sunday = week_of(context.as_of.shift(7 * STEPS[match["step"]], Precision.DAY)).last
    assert sunday
    return Span(sunday.shift(-1, Precision.DAY), sunday)


RULES = (
    Rule(pattern(r"(?P<year>\d{4})-?w(?P<nth>\d\d)\b"), _numbered),
    Rule(pattern(rf"(?:calendar )?week (?P<nth>\d\d?){OF}(?P<year>{YEAR})"), _numbered),
    Rule(pattern(rf"(?P<nth>{ORDINAL}) week (?:of|in) (?P<year>{YEAR})"), _numbered),
    Rule(
        pattern(r"week (?:of|starting|beginning|commencing) (?P<day>\d{4}-\d\d-\d\d|\w+ \w+,? \d{4})\b"),
        _holding,
    ),
    Rule(pattern(rf"(?<!\bthe\s)(?P<step>last|this|next) {_WEEKDAY}(?! (?:of|in)\b)"), _named_day),
    Rule(pattern(r"(?<!\bthe\s)(?P<step>last|this|next) weekend\b(?! (?:of|in)\b)"), _weekend),
)
