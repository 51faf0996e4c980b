"""Tables with a column for each period, such as `town,2019,2020`."""

from __future__ import annotations

import re

from indices.reading.times import is_date
from indices.tables.inference.draft import Draft, Profile, are_unique
from indices.tables.inference.headings import thing_named, vocabulary

_CODE = re.compile(r"\s*\[.*\]$")
"""Statistical offices write a heading as `2019 [YR2019]`."""
_SAYS_WHAT = vocabulary("indicator series measure metric variable statistic element")


def period_of(heading: str) -> str | None:
    period = _CODE.sub("", heading)
    return period if any(map(str.isdigit, period)) and is_date(period) else None


def infer_periods(draft: Draft) -> None:
    """A single heading that is a time counts only if the user says what its cells are."""
    found = [(profile, period) for profile in draft.profiles if (period := period_of(profile.name))]
    if len(found) > 1 or draft.schema.period_relation:
        for profile, period in found:
            profile.infer(period=period)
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
