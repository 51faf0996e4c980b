"""Literals as times, numbers or text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from indices.options import BuildOptions
from indices.rdf.triples import Literal
from indices.rdf.values import INTEGER_TYPES, NUMBER_TYPES, TIME_TYPES
from indices.reading.times import zone_named
from indices.reading.values import decide_kind
from indices.terms import TermKind
from indices.time.parsing import parse_time
from indices.time.value import Time
from indices.time.written import day_and_month, read_time

_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_DATE = r"(?:[-+]?\d{4}|[-+]\d{5,8}|\d{5,8}(?=-))(?:-\d\d){0,2}"
_ZONE = r"(?:Z|[-+]\d\d:\d\d)?"
_ISO = re.compile(rf"({_DATE}?)(T\d\d:\d\d:\d\d)?(?:\.\d+)?{_ZONE}", re.ASCII)
_ZONED_DATE = re.compile(rf"({_DATE}?){_ZONE}", re.ASCII)
_MIDNIGHT = re.compile(rf"({_DATE})T00:00:00(?:\.0+)?{_ZONE}", re.ASCII)
_FULL_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def stated_kind(literal: Literal) -> TermKind:
    if literal.datatype in TIME_TYPES:
        return TermKind.TIME
    return TermKind.NUMBER if literal.datatype in NUMBER_TYPES else TermKind.TEXT


def implied_kind(name: str, literals: Sequence[Literal]) -> TermKind | None:
    """Graphs often write dates and amounts as strings, and years as integers."""
    if any(one.language or one.datatype not in ("", *INTEGER_TYPES) for one in literals):
        return None
    texts = list(dict.fromkeys(literal.value for literal in literals))
    if all(map(_FULL_DATE.match, texts)) and all(map(_ISO.fullmatch, texts)):
        return TermKind.TIME
    kind = decide_kind(name, texts, (), ())
    if kind == TermKind.TIME and all(map(_ISO.fullmatch, texts)):
        return kind
    return kind if kind == TermKind.NUMBER and all(map(_DECIMAL.fullmatch, texts)) else None


def are_days(literals: Sequence[Literal]) -> bool:
    """Whether every time of day is midnight, which is how Wikidata and data frames write a date."""
    return all(_MIDNIGHT.fullmatch(one.value) for one in literals if "T" in one.value)


def is_iso(literal: Literal, time: Time) -> bool:
    """Whether the time can be had from the digits of the text alone."""
    found = _ISO.fullmatch(literal.value)
    try:
        return found is not None and parse_time(found[1] + (found[2] or "")).coarsen(time.precision) == time
    except ValueError:
        return False


class TimeReader:
    def __init__(self, options: BuildOptions) -> None:
        self._zone = zone_named(options.timezone)
        self._day_first = options.day_first
        self.read = cache(self._read)

    def _read(self, text: str, days: bool) -> Time | None:
        """None for what is no time, or could be two."""
        found = _ZONED_DATE.fullmatch(text.strip()) or (_MIDNIGHT.fullmatch(text) if days else None)
        pair = day_and_month(text)
        if pair and self._day_first is None and pair[0] != pair[1] and max(pair) <= 12:
            return None
        day_first = bool(self._day_first or (pair and pair[0] > 12))
        try:
            return read_time(found[1] if found else text, day_first, self._zone)
        except ValueError:
            return None
