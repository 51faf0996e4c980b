"""Tables with a column for each period, such as `town,2019,2020`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from datetime import UTC

from indices.reading.problems import shown
from indices.reading.times import is_date, is_short_date
from indices.tables.cells.dates import Dates
from indices.tables.cells.headings import Heading
from indices.tables.inference.draft import Draft, Profile, are_unique
from indices.tables.inference.headings import thing_named, vocabulary
from indices.time.written import day_and_month, split_short_year

_CODE = re.compile(r"\s*\[.*\]$")
"""Statistical offices write a heading as `2019 [YR2019]`."""
_NO_HINT = Heading("")
_SAYS_WHAT = vocabulary("indicator series measure metric variable statistic element")


def periods_of(headings: Iterable[str], day_first: bool | None = None) -> dict[str, str | None]:
    """The time that each heading names. It is None if the headings leave the order of day and month open."""
    written = {heading: _CODE.sub("", heading) for heading in headings if any(map(str.isdigit, heading))}
    # A spreadsheet writes months as `Jan-20`. Alone, that may as well be a day.
    months = {
        text
        for text in written.values()
        if re.fullmatch(r"[A-Za-z]{3}-\d\d", text) and split_short_year(text)
    }
    unclear = months if _are_months(months) else set()
    unclear |= {
        text for text in written.values() if is_short_date(text) or (day_and_month(text) and is_date(text))
    }
    dates = Dates(sorted(unclear), _NO_HINT)
    if day_first is None and not dates.is_mixed:
        day_first = dates.regular_order() if dates.day_first is None else dates.day_first
    is_open = day_first is None and bool(dates.two_way or dates.is_mixed)
    times = {} if is_open else {text: str(time) for text, time in dates.read(bool(day_first), UTC).items()}
    return {
        heading: times.get(text) if text in unclear else text
        for heading, text in written.items()
        if text in unclear or is_date(text)
    }


def _are_months(texts: Collection[str]) -> bool:
    """Days such as `Mar-05` and `Apr-12` have many numbers, and months have few years."""
    names, numbers = {text[:3] for text in texts}, {text[-2:] for text in texts}
    return len(names) > 2 and 2 * len(numbers) <= len(texts) + 1


def infer_periods(draft: Draft, day_first: bool | None) -> None:
    """A single heading that is a time counts only if the user says what its cells are."""
    found = periods_of((profile.name for profile in draft.profiles), day_first)
    if len(found) > 1 or draft.schema.period_relation:
        for heading, period in found.items():
            draft[heading].infer(period=period)
        if unread := [heading for heading in found if not draft[heading].column.period]:
            draft.notes.append(
                f"Cannot tell the day from the month in the heading {shown(unread[0])}, so it dates nothing. "
                "Pass --day-first or --month-first."
            )
    if draft.has_periods:
        column = _relation_column(draft)
        draft.infer(period_relation=column.name if column else " ".join(draft.words) or "value")


def _relation_column(draft: Draft) -> Profile | None:
    """By its heading, or as the column that tells apart the rows of one thing."""
    names = [one for one in draft.profiles if one.is_text and not one.column.period]
    names = [one for one in names if one.name not in draft.schema.key]
    for profile in names:
        if thing_named(profile.words)[-1:] in [(word,) for word in _SAYS_WHAT]:
            return profile
    thing = draft.key or names[:1]
    if not thing or are_unique(thing):
        return None
    return next((one for one in names if one not in thing and are_unique([*thing, one])), None)
