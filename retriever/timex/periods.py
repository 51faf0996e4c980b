"""Centuries, decades, quarters and seasons, and parts of a period such as its start or its second half."""

from __future__ import annotations

import re

from indices.time.value import Precision, Time
from retriever.timex.rule import Context, Rule, Span
from retriever.timex.words import (
    BEFORE_CHRIST,
    DECADES,
    MONTH,
    OF,
    ORDINAL,
    SEASONS,
    YEAR,
    any_of,
    month_number,
    number,
    pattern,
)

PART = pattern(
    r"(?:(?P<third>early|mid|late|middle(?= of))(?: (?:in|of) |-| )"
    r"|(?P<edge>start|beginning|end|close|(?:first|last) day) of |(?P<year_end>year[-\s]end) "
    r"|(?P<half>first|1st|second|2nd|latter|last) half(?: of|,)? )(?:the )?(?:year )?"
)
# Without a preposition, "Q1" may be a name or a heading.
_GOVERNED = r"(?:(?<=\bin\s)|(?<=\bfor\s)|(?<=\bduring\s)|(?<=\bsince\s)|(?<=\bbefore\s)|(?<=\bafter\s))"
_ALONE = r"\b(?!-|,? (?:of|to|and|or|through|each|every|fy|fiscal|financial|(?:in )?'?\d))"
_PIECES = {
    Precision.CENTURY: Precision.YEAR,
    Precision.DECADE: Precision.YEAR,
    Precision.YEAR: Precision.MONTH,
    Precision.QUARTER: Precision.MONTH,
    Precision.MONTH: Precision.DAY,
}


def part_of(match: re.Match[str], whole: Time) -> Span | None:
    """The part of a period that `PART` matched. Early, mid and late are its thirds."""
    unit = _PIECES.get(whole.precision)
    if unit is None:
        return None
    if match["edge"] or match["year_end"]:
        edge = match["edge"] or "end"
        unit = Precision.DAY if whole.precision >= Precision.YEAR or edge.endswith("day") else unit
        at_start = edge.startswith(("start", "beginning", "first"))
        return Span.of(Time(whole.lo if at_start else whole.hi - 1, Precision.SECOND).coarsen(unit))
    first, last = Time(whole.lo, unit), Time(whole.hi - 1, Precision.SECOND).coarsen(unit)
    field = (Precision.YEAR, Precision.MONTH, Precision.DAY).index(unit)
    pieces = last.calendar[field] - first.calendar[field] + 1
    if match["half"]:
        index, parts = int(match["half"] not in ("first", "1st")), 2
    else:
        index, parts = {"early": 0, "late": 2}.get(match["third"], 1), 3
    begin, end = (-(-pieces * n // parts) for n in (index, index + 1))
    return Span(first.shift(begin, unit), first.shift(end - 1, unit))


def _around(year: int, precision: Precision) -> Span:
    return Span.of(Time.of(year).coarsen(precision))


def _century(match: re.Match[str], context: Context) -> Span:
    nth = number(match[1])
    return _around(-100 * nth if match[2] else 100 * (nth - 1), Precision.CENTURY)


def _decade(match: re.Match[str], context: Context) -> Span:
    """`the 1800s` is a century, but `the 2000s` is a decade."""
    year = int(match[1])
    if match[2]:
        return Span(Time.of(-8 - year), Time.of(1 - year))
    return _around(year, Precision.CENTURY if year % 100 == 0 and year < 2000 else Precision.DECADE)


def _short_decade(match: re.Match[str], context: Context) -> Span | None:
    if match.string.endswith(("his ", "her ", "their "), 0, match.start()):
        return None
    digits = int(match[1]) if match[1] else DECADES[match[2]]
    return _around(context.recent_year(digits), Precision.DECADE)


def _masked(match: re.Match[str], context: Context) -> Span:
    precision = Precision.CENTURY if match[0].endswith("xx") else Precision.DECADE
    return _around(int(match[0].replace("x", "0")), precision)


def _quarter(match: re.Match[str], context: Context) -> Span:
    nth = 4 if match["nth"] in ("last", "final") else number(match["nth"])
    return Span.of(Time.of(context.year(match["year"]), 3 * nth - 2).coarsen(Precision.QUARTER))


def _latest_quarter(match: re.Match[str], context: Context) -> Span | None:
    """A quarter with no year is the latest that has begun."""
    if (nth := number(match["nth"])) > 4:
        return None
    year, month, _ = context.as_of.calendar
    return Span.of(Time.of(year - (month < 3 * nth - 2), 3 * nth - 2).coarsen(Precision.QUARTER))


def _ending(match: re.Match[str], context: Context) -> Span:
    last = Time.of(context.year(match["year"]), month_number(match["month"]))
    return Span(last.shift(-2 if match["unit"] == "quarter" else -11, Precision.MONTH), last)


def _half(match: re.Match[str], context: Context) -> Span:
    year, month = context.year(match["year"]), 6 * int(match["nth"])
    return Span(Time.of(year, month - 5), Time.of(year, month))


def season(name: str, year: int) -> Span:
    first = Time.of(year, 1).shift(SEASONS[name] - 1, Precision.MONTH)
    return Span(first, first.shift(2, Precision.MONTH))


def _season(match: re.Match[str], context: Context) -> Span:
    return season(match[1], context.year(match[2]))


def _winter(match: re.Match[str], context: Context) -> Span:
    return season("winter", int(match[1]) + 1)


RULES = (
    Rule(pattern(rf"({ORDINAL})[-\s]century\b( {BEFORE_CHRIST})?"), _century),
    Rule(pattern(rf"([12]?\d\d0)'?s\b( {BEFORE_CHRIST})?"), _decade),
    Rule(pattern(rf"'?(\d0)'?s\b|({any_of(DECADES)})\b"), _short_decade),
    Rule(pattern(r"\d\d[\dx]x\b"), _masked),
    Rule(pattern(rf"q(?P<nth>[1-4])(?:{OF}|/)(?P<year>{YEAR})"), _quarter),
    Rule(pattern(r"(?P<year>\d{4})[-\s]?q(?P<nth>[1-4])\b"), _quarter),
    Rule(pattern(rf"(?P<nth>{ORDINAL}|last|final) quarter{OF}(?P<year>{YEAR})"), _quarter),
    Rule(pattern(rf"quarter (?P<nth>[1-4]){OF}(?P<year>{YEAR})"), _quarter),
    Rule(pattern(rf"{_GOVERNED}(?:q|quarter )(?P<nth>[1-4]){_ALONE}"), _latest_quarter),
    Rule(pattern(rf"(?<=\bthe\s)(?P<nth>{ORDINAL}) quarter{_ALONE}"), _latest_quarter),
    Rule(
        pattern(rf"(?P<unit>year|quarter) end(?:ing|ed)(?: in)? (?P<month>{MONTH}){OF}(?P<year>{YEAR})"),
        _ending,
    ),
    Rule(pattern(rf"h(?P<nth>[12]){OF}(?P<year>{YEAR})"), _half),
    Rule(pattern(r"(?P<year>\d{4})[-\s]?h(?P<nth>[12])\b"), _half),
    Rule(pattern(rf"winter{OF}(\d{{4}})[-/](?:\d\d){{1,2}}\b"), _winter),
    Rule(pattern(rf"({any_of(SEASONS)})(?:,| of)? ({YEAR})"), _season),
)
