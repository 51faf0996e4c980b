"""What the rules that read one time have in common."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from indices.time.value import Time
from retriever.plan.nodes import Date, Now, Range, Times
from retriever.timex.words import BEFORE_CHRIST

STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1}
_DIGITS = re.compile(r"\d+")
_BEFORE_CHRIST = re.compile(BEFORE_CHRIST)


@dataclass(frozen=True, slots=True)
class Context:
    as_of: Time
    day_first: bool | None
    timezone: str

    def year(self, text: str) -> int:
        """The year that `words.YEAR` matched."""
        digits = _DIGITS.search(text)
        if digits is None:
            return self.as_of.calendar[0] + STEPS[text.split()[0]]
        if text[0] == "'":
            return self.recent_year(int(digits[0]))
        return 1 - int(digits[0]) if _BEFORE_CHRIST.search(text) else int(digits[0])

    def recent_year(self, two_digits: int) -> int:
        """The latest year so far that ends in these digits."""
        now = self.as_of.calendar[0]
        return now - (now - two_digits) % 100


class Span(NamedTuple):
    """From the start of `first` to the end of `last`. `None` is the present."""

    first: Time | None
    last: Time | None
    alternative: Span | None = None
    numeric: bool = False
    """Written in plain numbers, so it may be a quantity."""

    @classmethod
    def of(cls, time: Time) -> Span:
        return cls(time, time)

    def node(self) -> Times:
        first, last = (Now() if time is None else Date(time) for time in (self.first, self.last))
        return first if first == last else Range(first, last)


class Rule(NamedTuple):
    """`read` gives None for a match that is no time, and raises ValueError for an impossible one."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], Context], Span | None]
