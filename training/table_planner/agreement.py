"""Whether a result is the wanted one, however its numbers and dates are written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

Rows = Sequence[Sequence[Any]]

_DAYS = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%B %d, %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%d %b %Y",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
)


def _plain(cell: object) -> object:
    text = " ".join(str("" if cell is None else cell).replace("_", " ").split())
    if re.fullmatch(r"[-$]{0,2}\d[\d,]*(\.\d+)?%?", text):
        return round(float(re.sub(r"[$,%]", "", text)), 2)
    for form in _DAYS if re.search(r"\d{4}", text) else ():
        try:
            return datetime.strptime(text, form)
        except ValueError:
            continue
    return text.casefold()


def agrees(wanted: Rows, given: Rows) -> bool:
    """Whatever the order. Further columns are allowed, but an answer of one column must be the first."""
    if not wanted or not given:
        return not wanted and not given
    given = [row[:1] for row in given if row[0] is not None] if len(wanted[0]) == 1 else given
    theirs, mine = ({frozenset(map(_plain, row)) for row in rows} for rows in (wanted, given))
    return theirs == mine or (
        all(any(own <= row for row in mine) for own in theirs)
        and all(any(own <= row for own in theirs) for row in mine)
    )
