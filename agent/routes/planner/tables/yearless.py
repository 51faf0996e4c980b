"""Months and days that are named with no year: "in October", "on 5 November"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from retriever.timex.finder import plain_text
from retriever.timex.words import MONTHS, any_of

_DAY, _MONTH = r"([0-3]?\d)(?:st|nd|rd|th)?\b", rf"({any_of(MONTHS)})\b\.?"
_DATE = re.compile(rf"\b(?:{_DAY} (?:of )?)?{_MONTH}(?: {_DAY})?")
_YEAR_BEFORE = re.compile(r"\b(?:last|this|next|previous|past|\d{4},?)\s+$")
_YEAR_AFTER = re.compile(
    rf"(?:\s*(?:-|to|and|through|until)\s*(?:{_DAY}|{_MONTH}|\s){{1,5}})?\s*,?\s*(?:of |in )?"
    r"(?:\d{4}|'\d\d|(?:last|this|next) year)"
)
_PREPOSITION = re.compile(r"\b(?:in|of|on|during|for|after|before|since|until|and|or|from|to|than)\s+$")


class Yearless(NamedTuple):
    month: int
    day: int | None


def yearless_dates(text: str) -> Iterator[tuple[int, int, Yearless]]:
    """With the places in the text at which each starts and ends. "May" needs a day or a preposition."""
    text = plain_text(text)
    for found in _DATE.finditer(text):
        before, day = text[max(0, found.start() - 12) : found.start()], found[1] or found[3]
        is_month = day or len(found[2]) > 3 or _PREPOSITION.search(before)
        if is_month and not _YEAR_BEFORE.search(before) and not _YEAR_AFTER.match(text, found.end()):
            yield *found.span(), Yearless(MONTHS[found[2]], int(day) if day else None)
