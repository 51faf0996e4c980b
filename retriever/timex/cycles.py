"""Times that come round again, and so are no one period: days of the week, and times of day."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from retriever.plan import expressions as e
from retriever.plan.nodes import Comparison, Constant
from retriever.plan.rows import Operand
from retriever.timex.finder import TimeMention, plain_text
from retriever.timex.words import WEEKDAYS, any_of, pattern

_DAYS = {name: (number,) for name, number in WEEKDAYS.items()} | {
    "weekend": (6, 7),
    "weekday": (1, 2, 3, 4, 5),
}
_DAY = rf"(?:an? |the )?{any_of(_DAYS)}s?\b"
_ON_DAYS = pattern(
    rf"\b(?:(?:on|at|during|over|every) {_DAY}|{any_of(_DAYS)}s\b)(?:(?:,? (?:or|and) |, )(?:on )?{_DAY})*"
)
_TIME = r"(?:\d\d?(?::\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d\b|noon\b|midday\b|midnight\b)"
_CLOCK = pattern(
    rf"\b(?:(?:between|from) (?P<first>{_TIME})(?: (?:and|to|until|till) | ?- ?)(?P<last>{_TIME})"
    rf"|(?P<test>after|later than|past|before|earlier than|by|until|since|at) (?P<time>{_TIME})"
    r"|(?:in|during) the (?P<part>morning|afternoon|evening)s?\b(?! of\b))"
)
_TESTS: dict[str, Comparison] = {
    **dict.fromkeys(("after", "later than", "past"), ">"),
    **dict.fromkeys(("before", "earlier than"), "<"),
    **dict.fromkeys(("by", "until"), "<="),
    "since": ">=",
    "at": "=",
}
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24)}


@dataclass(frozen=True, slots=True)
class Cycle:
    """A condition at `text[start:end]`, on the `weekdays` (Monday is 1) or else on the time of day."""

    start: int
    end: int
    weekdays: tuple[int, ...] = ()
    clock: tuple[tuple[Comparison, int], ...] = ()
    """Tests of the minutes since midnight. All must hold, unless they run through midnight."""

    def condition(self, time: Operand) -> Operand:
        """Whether a time meets it."""
        if self.weekdays:
            return _joined(
                "or", [e.Comparison("=", e.Part("weekday", time), Constant(n)) for n in self.weekdays]
            )
        tests = [_clock_test(time, comparison, minutes) for comparison, minutes in self.clock]
        return _joined("or" if self.clock[0][1] > self.clock[-1][1] else "and", tests)


def _joined(operator: str, tests: Sequence[Operand]) -> Operand:
    return tests[0] if len(tests) == 1 else e.Connective("or" if operator == "or" else "and", tuple(tests))


def _clock_test(time: Operand, comparison: Comparison, minutes: int) -> Operand:
    hour, minute = e.Part("hour", time), e.Part("minute", time)
    hours, past = Constant(minutes // 60), Constant(minutes % 60)
    if not minutes % 60 and comparison in ("<", ">=", "="):
        return e.Comparison(comparison, hour, hours)
    in_that_hour = e.Connective(
        "and", (e.Comparison("=", hour, hours), e.Comparison(comparison, minute, past))
    )
    if comparison == "=":
        return in_that_hour
    return e.Connective("or", (e.Comparison("<" if "<" in comparison else ">", hour, hours), in_that_hour))


def _minutes(written: str) -> int | None:
    if not (digits := [int(part) for part in re.findall(r"\d+", written)]):
        return 0 if written == "midnight" else 12 * 60
    hour, minute = (*digits, 0)[:2]
    if "m" in written and hour <= 12:
        hour = hour % 12 + 12 * ("p" in written)
    return 60 * hour + minute if hour < 24 and minute < 60 else None


def _clock(match: re.Match[str]) -> tuple[tuple[Comparison, int], ...]:
    if match["part"]:
        first, after = _HOURS[match["part"]]
        return (">=", 60 * first), ("<", 60 * after)
    if match["time"]:
        # "After midnight" and "before midnight" leave open when the night ends or begins.
        minutes, comparison = _minutes(match["time"]), _TESTS[" ".join(match["test"].split())]
        return () if minutes is None or (not minutes and comparison != "=") else ((comparison, minutes),)
    start, end = _minutes(match["first"]), _minutes(match["last"])
    return () if start is None or end is None else ((">=", start), ("<=", end))


def _found(text: str) -> Iterator[Cycle]:
    for match in _ON_DAYS.finditer(text):
        days = {number for name in re.findall(any_of(_DAYS), match[0]) for number in _DAYS[name]}
        # "On Monday" and "at the weekend" may well mean the latest one.
        if re.search(r"s\b|\ban?\s|every", match[0]):
            yield Cycle(*match.span(), weekdays=tuple(sorted(days)))
    for match in _CLOCK.finditer(text):
        if tests := _clock(match):
            yield Cycle(*match.span(), clock=tests)


def find_cycles(text: str, times: Sequence[TimeMention]) -> list[Cycle]:
    """The cycles in `text` that are no part of its `times`, in order."""
    found = sorted(_found(plain_text(text)), key=lambda cycle: cycle.start)
    return [c for c in found if not any(time.start < c.end and c.start < time.end for time in times)]
