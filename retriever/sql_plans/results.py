"""Whether a plan gives the result of its SQL."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

from indices.errors import InputError
from indices.text import name_key
from retriever.plan import nodes as n

Table = Sequence[Sequence[object]]
Agreement = Literal["same", "same rows", "different", "refused"]
"""With `same rows` the two differ only in how often a row is repeated."""

_AGREEMENTS: tuple[Agreement, ...] = ("same", "same rows", "different", "refused")
_NUMBER = re.compile(r"-?([0-9]{1,15}(\.[0-9]*)?|\.[0-9]+)")
_LIKE_A_TIME = re.compile(r"(?=.{4,30}$).*([0-9]{4}|:[0-9]{2})")
_TIMES = (
    *(f"%Y-%m-%d{clock}" for clock in ("", " %H:%M:%S", "T%H:%M:%S", " %H:%M", "T%H:%M", " %H:%M:%S.%f")),
    *("%B %d, %Y", "%d %B %Y", "%b %d, %Y", "%d %b %Y", "%m/%d/%Y", "%d.%m.%Y", "%Y-%m", "%B %Y", "%H:%M"),
)
_SURE_DIGITS = 9


class Outcome(NamedTuple):
    plan: n.Plan
    agreement: Agreement
    refusal: str = ""


def best_plan(plans: Iterable[n.Plan], run: Callable[[n.Plan], Table], expected: Table) -> Outcome:
    """The first plan that gives the expected result or, if none does, the first that comes closest."""
    outcomes = []
    for plan in plans:
        try:
            outcomes.append(Outcome(plan, agreement(expected, run(plan))))
        except InputError as error:
            outcomes.append(Outcome(plan, "refused", str(error)))
        if outcomes[-1].agreement == "same":
            break
    return min(outcomes, key=lambda outcome: _AGREEMENTS.index(outcome.agreement))


def agreement(expected: Table, given: Table) -> Agreement:
    """The order of rows and columns does not count, nor how a number, time or name is spelled."""
    mine, theirs = (Counter(tuple(sorted(map(_plain, row))) for row in rows) for rows in (expected, given))
    return "same" if mine == theirs else "same rows" if set(mine) == set(theirs) else "different"


def _plain(cell: object) -> str:
    text = "" if cell is None else str(cell).strip()
    if isinstance(cell, int | float) or _NUMBER.fullmatch(text):
        number = float(text)
        return str(int(number)) if number.is_integer() else f"{number:.{_SURE_DIGITS}g}"
    for form in _TIMES if _LIKE_A_TIME.match(text) else ():
        with suppress(ValueError):
            return datetime.strptime(text, form).isoformat()
    return name_key(text)
