"""Fiscal years and quarters, which mean nothing until the month in which the year starts is known."""

from __future__ import annotations

import re
from collections.abc import Iterator

from indices.time.value import MONTH_NAMES, Precision, Time
from retriever.timex.finder import plain_text
from retriever.timex.rule import STEPS
from retriever.timex.words import ORDINAL, any_of, number, pattern

_FISCAL = r"(?:fiscal|financial)"
_YEAR = (
    rf"(?:the )?(?:(?P<step>{any_of(STEPS)}) (?:{_FISCAL} year|fy)\b"
    rf"|(?:fy ?'?|{_FISCAL} (?:year )?)(?:(?:\d\d){{1,2}}[-/])?(?P<year>(?:\d\d){{1,2}})\b"
    rf"|(?:\d{{4}}[-/])?(?P<leading>(?:\d\d){{1,2}}) {_FISCAL} year\b)"
)
_QUARTER = rf"(?:the )?(?:{_FISCAL} )?(?:q(?P<q>[1-4])|(?P<nth>{ORDINAL}) (?:{_FISCAL} )?quarter)"
_PATTERNS = (
    pattern(rf"\b{_QUARTER}(?:,| of| in)? {_YEAR}"),
    pattern(rf"\b{_YEAR}(?:[-\s]q(?P<q>[1-4])\b)?"),
    pattern(rf"\b(?:the )?(?P<quarter_step>{any_of(STEPS)}) {_FISCAL} quarter\b"),
    pattern(rf"\b{_FISCAL} q(?P<q>[1-4])(?:(?: of)? (?P<year>\d{{4}}))?\b"),
)


def fiscal_phrases(text: str) -> list[re.Match[str]]:
    """In order and without overlap."""
    plain = plain_text(text)
    found: list[re.Match[str]] = []
    for match in (match for each in _PATTERNS for match in each.finditer(plain)):
        if not any(other.start() < match.end() and match.start() < other.end() for other in found):
            found.append(match)
    return sorted(found, key=re.Match.start)


def in_calendar_words(text: str, first_month: int, as_of: Time) -> Iterator[tuple[int, int, str]]:
    """Where each fiscal period stands, and the same as "the year ending March 2024".

    A fiscal year is named after the calendar year in which it ends.
    """
    year, month, _ = as_of.calendar
    current = Time.of(year - (month < first_month), first_month)
    quarters_past = (month - first_month) % 12 // 3
    for match in fiscal_phrases(text):
        said = {name: value for name, value in match.groupdict().items() if value}
        start = current.shift(STEPS[said.get("step", "this")], Precision.YEAR)
        if digits := said.get("year") or said.get("leading"):
            ending = int(digits) if len(digits) == 4 else year + 10 - (year + 10 - int(digits)) % 100
            start = Time.of(ending - (first_month > 1), first_month)
        quarter = number(said.get("q") or said.get("nth") or "0")
        if "quarter_step" in said:
            months, unit = 3 * (quarters_past + STEPS[said["quarter_step"]] + 1), "quarter"
        elif quarter:
            has_not_begun = said.keys() == {"q"} and quarter > quarters_past + 1
            months, unit = 3 * quarter - 12 * has_not_begun, "quarter"
        else:
            months, unit = 12, "year"
        last_year, last_month, _ = start.shift(months - 1, Precision.MONTH).calendar
        if quarter <= 4:
            yield *match.span(), f"the {unit} ending {MONTH_NAMES[last_month - 1]} {last_year}"
