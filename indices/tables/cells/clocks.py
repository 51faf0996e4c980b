"""Cells such as `3:50.61` and `2:30 pm`, which are lengths of time or times of day."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal

import polars as pl

from indices.reading.numbers import canonical
from indices.reading.problems import shown
from indices.tables.cells.column import Cells, TypedColumn
from indices.tables.cells.headings import Heading
from indices.tables.cells.numbers import number_column
from indices.tables.schema import Column
from indices.time.value import DAY
from indices.time.written import FOOTNOTE

_COLONS = re.compile(r"\+? ?(?:(\d{1,4}):(?=\d\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", re.ASCII)
_LETTERS = re.compile(
    r"\+? ?(?:(\d+) ?h(?:rs?|ours?)? ?)?(?:(\d+) ?(?:m|mins?|minutes?|['′]) ?)?"
    r"(?:(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?|[\"″]))?",
    re.ASCII,
)
_DAYS = re.compile(r"(\d+) ?d(?:ays?)?(?:,? (\d.*))?", re.ASCII)
_TIME_OF_DAY = re.compile(r"(\d\d?)(?::([0-5]\d))?(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?", re.ASCII)
_LENGTH = (
    "length|duration|durée|duree|dauer|runtime|running|elapsed|lap|gap|best|record|pace|split|hours|minutes|spent|taken|mark|"
    "race time|delta|behind"
)
_MOMENT = (
    "start|end|kick ?off|departure|departs?|arrival|arrives?|opens?|closes?|local|utc|gmt|slot|at|of day"
)
_RANKING = "rank|pos|position|place|athlete|lane|track|song|winner|event"


def seconds_in(cell: str, hours_first: bool = False, fewest_parts: int = 2) -> Decimal | None:
    """`hours_first` makes `2:30` two and a half hours. One part, as in `5m`, may be no time at all."""
    if days := _DAYS.fullmatch(cell):
        rest = seconds_in(days[2], True, 1) if days[2] else Decimal(0) if fewest_parts == 1 else None
        return None if rest is None else DAY * int(days[1]) + rest
    text = re.sub(r"^(\d+h)([0-5]\d)$", r"\1\2m", FOOTNOTE.sub("", cell))
    if found := _COLONS.fullmatch(text):
        parts = (found[2], found[3], None) if hours_first and not found[1] else found.groups()
    elif (found := _LETTERS.fullmatch(text)) and sum(map(bool, found.groups())) >= fewest_parts:
        parts = found.groups()
        if not found[1] and re.search("['′]", text):
            return None  # It may be feet and inches.
    else:
        return None
    hours, minutes, seconds = (Decimal((part or "0").replace(",", ".")) for part in parts)
    return 3600 * hours + 60 * minutes + seconds


def time_of_day(cell: str) -> str | None:
    """On the 24-hour clock with two digits for the hour, so that it sorts as text."""
    found = _TIME_OF_DAY.fullmatch(cell.lower())
    if not found or not (found[2] or found[4]) or int(found[1]) > (12 if found[4] else 24):
        return None
    hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    return f"{hour:02d}:{found[2] or '00'}" + (f":{found[3]}" if found[3] else "")


def are_lengths(cells: Collection[str], heading: Heading, others: Collection[Heading]) -> bool:
    """Whether cells that all read as lengths of time are meant as such."""
    if heading.has("score|set|ratio|odds|verse|chapter|agg|aggregate|leg"):
        return False
    # `14h30` is also how the French tell the time.
    if any(re.search(r"[.,md]|h(?!\d\d$)", cell) for cell in cells) or heading.has(_LENGTH):
        return True
    # Timetables run past midnight, to 25:10:00.
    if not heading.has(_MOMENT) and any(re.fullmatch(r"(2[5-9]|[3-9]\d|\d{3}):\d\d:\d\d", c) for c in cells):
        return True
    if heading.has(_MOMENT) or not heading.has("time|result|finish|total"):
        return False
    if not all(map(time_of_day, cells)):
        return heading.has("time") or all(cell.count(":") == 2 for cell in cells)
    is_round = all(cell.endswith(("0", "5")) for cell in cells)
    return heading.has("time") and not is_round and any(other.has(_RANKING) for other in others)


def read_lengths(cells: Cells) -> TypedColumn:
    """As seconds. A gap such as `+0:12` among whole times is a stray, since it measures something else."""
    heading, distinct = cells.heading, cells.distinct.unique(maintain_order=True).to_list()
    two_parts = next((cell for cell in distinct if re.fullmatch(r"\d+:\d\d", cell)), None)
    has_seconds = any(re.search(r":\d\d[:.,]\d", cell) for cell in distinct)
    hours_first = not has_seconds and heading.has("h|hh|hrs?|hours?|flight|shift|worked|sleep|journey|travel")
    seconds = {cell: length for cell in distinct if (length := seconds_in(cell, hours_first, 1)) is not None}
    if not all(cell.startswith("+") for cell in seconds):
        seconds = {cell: length for cell, length in seconds.items() if not cell.startswith("+")}
    if any(re.search(r":\d\d\.", cell) for cell in seconds):
        seconds |= {cell: Decimal(cell) for cell in distinct if re.fullmatch(r"[1-5]?\d\.\d+", cell)}
    digits = {cell: canonical(length) for cell, length in seconds.items()}
    numbers = cells.distinct.replace_strict(digits, default=None, return_dtype=pl.String)
    notes: tuple[str, ...] = ()
    if two_parts and not has_seconds:
        parts = "hours and minutes" if hours_first else "minutes and seconds"
        notes = (f"{shown(heading.text)}: {shown(two_parts)} was read as {parts}.",)
    column = Column(name=heading.text, type="number", role="measure", unit="s")
    return number_column(cells, column, numbers, notes)
