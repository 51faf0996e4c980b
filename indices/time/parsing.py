"""The canonical written form of a time, which `str(Time)` gives."""

import re

from indices.errors import InputError
from indices.time.value import Precision, Time

_PERIOD = re.compile(r"(-?\d{3,8}X|-?\d{2,7}XX)", re.ASCII)
_ISO = re.compile(
    r"(?P<year>[-+]?\d{1,9})(?:-Q(?P<quarter>[1-4])|-(?P<month>\d\d)(?:-(?P<day>\d\d)"
    r"(?:[T ](?P<clock>\d\d(?::\d\d){0,2}))?)?)?",
    re.ASCII,
)


def quarter_of(year: int, quarter: int) -> Time:
    return Time.of(year, 3 * quarter).coarsen(Precision.QUARTER)


def at_clock(day: Time, clock: list[int]) -> Time:
    """An hour, minute or second of a day. Raises ValueError for one that the clock lacks."""
    hour, minute, second = [*clock, 0, 0][:3]
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError("no such time of day")
    return Time(day.lo + 3600 * hour + 60 * minute + second, Precision(Precision.DAY + len(clock)))


def parse_time(text: str) -> Time:
    """The inverse of `str(Time)`."""
    written = text.strip().upper()
    if _PERIOD.fullmatch(written):
        precision = Precision.CENTURY if written.endswith("XX") else Precision.DECADE
        return Time.of(int(written.replace("X", "0"))).coarsen(precision)
    found = _ISO.fullmatch(written)
    if not found:
        raise InputError(f"{text!r} is not a time. Write it like 2010, 2010-03, 2010-03-05, 198X or 2024-Q3.")
    year = int(found["year"])
    if found["quarter"]:
        return quarter_of(year, int(found["quarter"]))
    try:
        time = Time.of(year, *(int(part) for part in (found["month"], found["day"]) if part))
        return at_clock(time, [int(part) for part in found["clock"].split(":")]) if found["clock"] else time
    except ValueError:
        raise InputError(f"{text!r} is not a time: the calendar has no such date or hour.") from None
