"""Years, months, days and clock times, in numbers or words."""

from __future__ import annotations

import re
from datetime import datetime

from indices.time.value import Precision, Time
from retriever.timex.rule import Context, Rule, Span
from retriever.timex.words import (
    DAY,
    HOLIDAYS,
    MONTH,
    NUMBER_END,
    OF,
    YEAR,
    any_of,
    month_number,
    number,
    pattern,
)

_CLOCK = (
    r"(?:(?:t|,? (?:at )?)(?P<clock>\d\d?(?::\d\d){0,2}(?= ?[ap]\.?m\b)|\d\d?(?::\d\d){1,2}|(?<=\dt)\d\d"
    r"|noon\b|midnight\b)(?:\.\d+)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?P<zone>z\b| ?(?:utc|gmt)\b|(?<=:\d\d)[-+]\d\d:?\d\d\b(?!-))?)?"
)
_HOLIDAY = any_of(name.replace("s ", "'?s'? ").replace("st ", r"st\.? ") for name in HOLIDAYS)


def _at_clock(day: Time, match: re.Match[str], context: Context) -> Span:
    clock = match["clock"]
    if clock is None:
        return Span.of(day)
    parts = [int(part) for part in {"noon": "12:00", "midnight": "0:00"}.get(clock, clock).split(":")]
    if match["half"] and parts[0] <= 12:
        parts[0] = parts[0] % 12 + (12 if match["half"] == "p" else 0)
    hour, minute, second = (*parts, 0, 0)[:3]
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError(clock)
    precision = Precision(Precision.DAY + len(parts))
    lo = day.lo + hour * 3600 + minute * 60 + second
    if match["zone"]:
        lo = _wall_clock(Time(lo, Precision.SECOND), match["zone"], context.timezone)
    return Span.of(Time(lo, Precision.SECOND).coarsen(precision))


def _wall_clock(time: Time, zone: str, timezone: str) -> int:
    from zoneinfo import ZoneInfo

    moment = datetime.fromisoformat(f"{time}{zone if zone[0] in '+-' else 'Z'}")
    local = moment.astimezone(ZoneInfo(timezone))
    midnight = Time.of(local.year, local.month, local.day).lo
    return midnight + local.hour * 3600 + local.minute * 60 + local.second


def _iso_day(match: re.Match[str], context: Context) -> Span:
    return _at_clock(Time.of(int(match["year"]), int(match["month"]), int(match["day"])), match, context)


def _numeric_day(match: re.Match[str], context: Context) -> Span | None:
    a, b, short = int(match["a"]), int(match["b"]), len(match["year"]) == 2
    if short and match["mark"] != "/" and len(match["a"] + match["b"]) < 4:
        return None
    year = context.recent_year(int(match["year"])) if short else int(match["year"])
    decided = max(a, b) > 12 or a == b
    day_first = a > 12 if decided else context.day_first
    month, day = (b, a) if (match["mark"] != "/" if day_first is None else day_first) else (a, b)
    span = _at_clock(Time.of(year, month, day), match, context)
    if day_first is not None:
        return span
    return span._replace(alternative=_at_clock(Time.of(year, day, month), match, context))


def _worded_day(match: re.Match[str], context: Context) -> Span:
    day = Time.of(context.year(match["year"]), month_number(match["month"]), number(match["day"]))
    return _at_clock(day, match, context)


def _short_worded_day(match: re.Match[str], context: Context) -> Span:
    year = context.recent_year(int(match["year"]))
    return Span.of(Time.of(year, month_number(match["month"]), int(match["day"])))


def _holiday(match: re.Match[str], context: Context) -> Span:
    name = " ".join(match["name"].replace("'", "").replace(".", "").split())
    return Span.of(Time.of(context.year(match["year"]), *HOLIDAYS[name]))


def _worded_month(match: re.Match[str], context: Context) -> Span:
    return Span.of(Time.of(context.year(match["year"]), month_number(match["month"])))


def _numeric_month(match: re.Match[str], context: Context) -> Span | None:
    month = int(match["month"])
    return Span.of(Time.of(int(match["year"]), month)) if 1 <= month <= 12 else None


def _year_and_more(match: re.Match[str], context: Context) -> Span:
    """`2010-03` is a month; `2019/20`, `1990-95` and `2010-11 season` run over years."""
    year, more = int(match["year"]), int(match["more"])
    last = year + (more - year) % 100
    two_years = last == year + 1 and (match["mark"] == "/" or match["season"] or more == 0)
    if two_years or (more > 12 and more > year % 100):
        return Span(Time.of(year), Time.of(last))
    return Span.of(Time.of(year, more))


def _two_years(match: re.Match[str], context: Context) -> Span | None:
    first, last = int(match[1]), int(match[2])
    return Span(Time.of(first), Time.of(last)) if first < last else None


def _year(match: re.Match[str], context: Context) -> Span:
    year = Time.of(context.year(match[0]))
    return Span(year, year, numeric=match[0].isdigit())


def _signed_year(match: re.Match[str], context: Context) -> Span:
    return Span.of(Time.of(int(match[0])))


RULES = (
    Rule(pattern(rf"(?P<year>-?\d{{4}})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d){_CLOCK}"), _iso_day),
    Rule(
        pattern(
            rf"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>\d{{4}}|\d\d){NUMBER_END}{_CLOCK}"
        ),
        _numeric_day,
    ),
    Rule(
        pattern(rf"(?P<day>{DAY})(?: of |\.? |[-/])(?P<month>{MONTH})(?:{OF}|/)(?P<year>{YEAR}){_CLOCK}"),
        _worded_day,
    ),
    Rule(
        pattern(rf"(?P<month>{MONTH})(?: the | ?|-)(?P<day>{DAY}){OF}(?P<year>{YEAR}){_CLOCK}"), _worded_day
    ),
    Rule(pattern(rf"(?P<year>\d{{4}})[-\s](?P<month>{MONTH})[-\s](?P<day>\d\d?)\b{_CLOCK}"), _worded_day),
    Rule(pattern(rf"(?P<day>\d\d?)-(?P<month>{MONTH})-(?P<year>\d\d)\b"), _short_worded_day),
    Rule(pattern(rf"(?P<name>{_HOLIDAY}){OF}(?P<year>{YEAR})"), _holiday),
    Rule(pattern(rf"(?P<month>{MONTH})(?:{OF}|/)?(?P<year>{YEAR})"), _worded_month),
    Rule(pattern(rf"(?P<month>\d\d?(?=/)|\d\d)[-/](?P<year>[12]\d{{3}}){NUMBER_END}"), _numeric_month),
    Rule(
        pattern(
            rf"(?P<year>-\d{{4}}|[0-2]\d{{3}})(?P<mark>[-/])(?P<more>\d\d?){NUMBER_END}(?P<season> season\b)?"
        ),
        _year_and_more,
    ),
    Rule(pattern(rf"([12]\d{{3}})/([12]\d{{3}}){NUMBER_END}"), _two_years),
    Rule(
        pattern(rf"-0\d{{3}}{NUMBER_END}|(?<=\byear\s)-?\d{{1,4}}(?! ?(?:bc|b\.c|ad\b|ce\b)){NUMBER_END}"),
        _signed_year,
    ),
    Rule(pattern(rf"(?!this|last|next){YEAR}"), _year),
)
