"""Times that are no single period of the calendar: seasons, ranges, and dates with no year."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, date
from itertools import pairwise
from typing import NamedTuple

from indices.tables.cells.column import is_ongoing
from indices.tables.cells.headings import Heading
from indices.time.value import DAY, Time
from indices.time.written import FOOTNOTE, LEAP_YEAR, day_and_month, read_time, read_yearless

NO_END = Time.of(9999, 12, 31).lo
"""Where a range such as `2005-present` stops."""
REMARK = r"([0-9]{2})\s*\([^()]*\)$"
"""After a year, as in `3 May 1956 (age 57)`."""
_YEARS = re.compile(r"(\d{4}) ?[-–—−/] ?(\d\d|\d{4})", re.ASCII)
_DASH = re.compile(
    r" ?[–—] ?| - | to |"
    r"(?<=^[A-Z][a-z]{2})-(?=[A-Z])|(?<=\d{4})-(?=[A-Za-z]|$)|(?<= \d)-(?=\d)|(?<= \d\d)-(?=\d)"
)
_HALF_A_YEAR = 6


class Span(NamedTuple):
    start: int
    stop: int


def _years(text: str) -> tuple[int, int] | None:
    if not (found := _YEARS.fullmatch(text)):
        return None
    first, last = int(found[1]), int(found[2])
    if len(found[2]) == 2:
        last = first + (last - first) % 100
        # Across a century only a short range is written so: `1998-02`, but not `2011-03`.
        if last // 100 > first // 100 and last - first > 20:
            return None
    return (first, last) if 1000 <= first <= last < min(first + 200, 2200) else None


def _part_of_year(text: str) -> Span | None:
    """An ISO week such as `2021-W05`, or a half such as `2021-H1`."""
    text = re.sub(r"^(H[12])[- ](\d{4})$", r"\2\1", text)
    if found := re.fullmatch(r"((?:19|20)\d\d)[- ]?[HS]([12])", text):
        year, month = int(found[1]), _HALF_A_YEAR * int(found[2])
        return Span(Time.of(year, month - _HALF_A_YEAR + 1).lo, Time.of(year, month).hi)
    if found := re.fullmatch(r"((?:19|20)\d\d)[- ]?W(\d\d)", text):
        with suppress(ValueError):
            monday = date.fromisocalendar(int(found[1]), int(found[2]), 1)
            start = Time.of(monday.year, monday.month, monday.day).lo
            return Span(start, start + 7 * DAY)
    return None


def _day_range(first: str, last: str) -> tuple[str, str]:
    """Gives each end of `5-7 June 2010` or `Jan-Mar 2010` what it shares with the other."""
    if re.fullmatch(r"\d\d?", first) and (rest := re.fullmatch(r"\d\d?( [A-Za-z].*)", last)):
        return first + rest[1], last
    if (month := re.fullmatch(r"([A-Za-z.]+ )\d\d?", first)) and re.fullmatch(r"\d\d?(,? \d{4})?", last):
        last = month[1] + last
    year = re.search(r" \d{4}$", last)
    return (first + year[0] if year and (read_yearless(first) or first.isalpha()) else first), last


def read_range(cell: str) -> Span | None:
    """From the start of its first period to the end of its last, so `1934/35` covers both years."""
    text = " ".join(FOOTNOTE.sub("", cell).split())
    if years := _years(text):
        return Span(Time.of(years[0]).lo, Time.of(years[1]).hi)
    if part := _part_of_year(text):
        return part
    ends = _DASH.split(text)
    if len(ends) != 2 or any(map(day_and_month, ends)):
        return None
    first, last = _day_range(*ends)
    if not re.search(r"\b[12]\d{3}\b", first):
        return None
    with suppress(ValueError):
        start = read_time(first, False, UTC).lo
        stop = NO_END if not last or is_ongoing(last) else read_time(last, False, UTC).hi
        return Span(start, stop) if start < stop <= NO_END else None
    return None


def are_seasons(cells: Collection[str], heading: Heading) -> bool:
    """Whether `2011-12` is a season here, and not December."""
    pairs = [cell for cell in cells if re.fullmatch(r"\d{4}[-/]\d\d", cell)]
    two_way = [cell for cell in pairs if "01" <= cell[-2:] <= "12"]
    if not all(map(_years, two_way)) or heading.has("month"):
        return False
    if any(_years(cell) for cell in cells if cell not in two_way):
        return True
    is_next_year = all((int(cell[:4]) + 1) % 100 == int(cell[-2:]) for cell in two_way)
    return is_next_year and (len(two_way) > 1 or heading.has("season|years?|fy|fiscal|term|session"))


def yearless_days(cell: str) -> tuple[tuple[int, int], tuple[int, int]] | None:
    """The month and day on which `25 Feb` or `June 5-7` starts and ends."""
    if day := read_yearless(cell):
        return day, day
    ends = _DASH.split(cell)
    first, last = map(read_yearless, _day_range(*ends)) if len(ends) == 2 else (None, None)
    return (first, last) if first and last else None


def made_up_years(days: Sequence[tuple[int, int]], heading: Heading) -> list[int]:
    """A year for each row's month and day. It changes once if the rows run in order across a New Year."""
    steps = [after[0] - before[0] for before, after in pairwise(days)]
    for direction in (1, -1):
        jumps = [at for at, step in enumerate(steps) if direction * step < -_HALF_A_YEAR]
        # A fixture that was put off may stand a little out of order.
        others = [direction * step for at, step in enumerate(steps) if at not in jumps]
        is_ordered = 10 * sum(step < 0 for step in others) <= len(others)
        if len(jumps) == 1 and is_ordered and len(days) > 2 and not heading.is_birth:
            later = [(at > jumps[0]) == (direction == 1) for at in range(len(days))]
            is_leap_first = any(
                day == (2, 29) and not is_later for day, is_later in zip(days, later, strict=True)
            )
            return [LEAP_YEAR - (not is_leap_first) + is_later for is_later in later]
    return [LEAP_YEAR] * len(days)
