"""Dates as people write them in files."""

import re
from calendar import monthrange
from datetime import UTC, datetime, timedelta, tzinfo

from indices.time.parsing import at_clock, quarter_of
from indices.time.spellings import usual_spelling
from indices.time.value import MONTH_NAMES, Precision, Time

FOOTNOTE = re.compile(r"(?: ?(?:\[[\w ]{1,20}\]|[*†‡§]))+$")
"""The marks after a number or date that point to a note."""
_MONTHS = {
    spelling: number
    for number, name in enumerate(map(str.lower, MONTH_NAMES), 1)
    for spelling in (name, name[:3], name[:4])
}
_YEAR = r"(?P<year>\d{3,4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_GAP = r"[-/., ] ?"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<year>-\d{1,9}|\+?\d{3,9})-(?P<month>\d\d?)-(?P<day>\d\d?)",
        r"(?P<year>-\d{1,9}|\+?\d{4,9})-(?P<month>\d\d?)(?:-(?:##|xx|\?\?|00))?",
        r"(?P<year>-\d{1,9}|\+?\d{3,9})(?:-(?:##|xx|\?\?|00)){1,2}",
        r"(?P<year>\d{3})-(?P<month>\d\d)-(?:##|xx|\?\?|00)",
        r"(?P<year>[-+]\d{1,9}|\d{3,4})(?:\.0)?",
        r"(?P<year>-?\d{3,4})-(?:##|xx)-\d\d",
        r"(?P<year>\d{4})[/.] ?(?P<month>\d\d?)[/.] ?(?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})/(?P<month>\d\d?)",
        r"(?P<year>[12]\d{3})[- ]?m(?P<month>\d\d)",
        r"(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})[年년] ?(?:(?P<month>\d\d?)[月월] ?(?:(?P<day>\d\d?)[日일])?)?",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        rf"{_DAY}(?:{_GAP})?(?:of )?{_MONTH}(?:{_GAP})?{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_YEAR}",
        rf"(?P<year>\d{{4}}){_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
        r"(?P<year>-?\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})",
        r"(?P<quarter>[1-4])q[-/ ]?(?P<year>\d{4})",
        r"(?P<decade>-?\d{2,3})(?:0['’]?s|[x#](?:-##-##)?)",
        r"(?P<century>-?\d\d)(?:xx|##)(?:-##-##)?",
        r"(?P<ordinal>\d\d?)(?:st|nd|rd|th) century",
        r"(?P<bc>[1-9]\d{0,8}) ?bce?",
        r"(?P<year>\d{1,4}) ?(?:ad|ce)",
        r"ad (?P<year>\d{1,4})",
    )
]
_SHORT_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\d\d?(?P<gap>[-/.])\d\d?(?P=gap)(?P<year>\d\d)",
        rf"{_DAY}(?:{_GAP})?{_MONTH}(?:{_GAP})?['’]?(?P<year>\d\d)",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}['’]?(?P<year>\d\d)",
        rf"{_MONTH}(?:[-/]| ?['’])(?P<year>\d\d)",
        r"(?:q[1-4](?:[-/ ]| ?['’])|[1-4]q['’]?)(?P<year>\d\d)",
    )
]
_YEARLESS = [
    re.compile(pattern, re.ASCII) for pattern in (rf"{_DAY}{_GAP}(?:of )?{_MONTH}", rf"{_MONTH}{_GAP}{_DAY}")
]
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})(?!\d)", re.ASCII)
_SHORT_YEAR = re.compile(r"\d\d?[-/. ](?:\d\d?|[a-z]{3})[-/. ]\d\d|([a-z]{3}-)?\d\d", re.ASCII)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?P<date>.+?)(?:(?<=\d)t|,? (?:at )?(?=\d\d?(?::| ?[ap]m)))"
    r"(?P<clock>\d\d?(?::\d\d){0,2})(?:[.,]\d+)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.ASCII,
)
LEAP_YEAR = 2000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _tidy(text: str) -> str:
    plain = " ".join(text.lower().replace("−", "-").split())
    return usual_spelling(_WEEKDAY.sub("", FOOTNOTE.sub("", plain)))


def split_short_year(text: str) -> tuple[str, int, str] | None:
    """What stands before a two-digit year, the year, and what follows it."""
    text = _tidy(text)
    clocked = _CLOCK.fullmatch(text)
    for pattern in _SHORT_DATES:
        if found := pattern.fullmatch(clocked["date"] if clocked else text):
            before = re.sub(" ?['’]$", " ", text[: found.start("year")])
            return before, int(found["year"]), text[found.end("year") :]
    return None


def read_yearless(text: str) -> tuple[int, int] | None:
    """The month and day of a date such as `25 Feb`."""
    text = _tidy(text)
    for pattern in _YEARLESS:
        if found := pattern.fullmatch(text):
            month, day = _MONTHS[found["month"]], int(found["day"])
            return (month, day) if 1 <= day <= monthrange(LEAP_YEAR, month)[1] else None
    return None


def day_and_month(text: str) -> tuple[int, int] | None:
    """The first two numbers of a date such as 05/03/2020, whose order is a convention."""
    found = _DAY_AND_MONTH.match(_tidy(text))
    return (int(found[1]), int(found[2])) if found else None


def _from_parts(parts: dict[str, str]) -> Time:
    if "decade" in parts:
        return Time.of(10 * int(parts["decade"])).coarsen(Precision.DECADE)
    if "century" in parts or "ordinal" in parts:
        century = int(parts["century"]) if "century" in parts else int(parts["ordinal"]) - 1
        return Time.of(100 * century).coarsen(Precision.CENTURY)
    year = 1 - int(parts["bc"]) if "bc" in parts else int(parts["year"])
    if "quarter" in parts:
        return quarter_of(year, int(parts["quarter"]))
    month = _MONTHS.get(parts.get("month", "")) or int(parts.get("month", 0))
    day = int(parts.get("day", 0))
    if day and not month:
        raise ValueError("a day without a month")
    return Time.of(year, month or None, day or None)


def _date(text: str, day_first: bool) -> Time:
    if found := _DAY_AND_MONTH.fullmatch(text):
        day, month = (found[1], found[2]) if day_first else (found[2], found[1])
        try:
            return Time.of(int(found[3]), int(month), int(day))
        except ValueError:
            raise ValueError(f"is not a date when read {'day' if day_first else 'month'} first") from None
    for pattern in _DATES:
        if found := pattern.fullmatch(text):
            try:
                return _from_parts({name: part for name, part in found.groupdict().items() if part})
            except ValueError:
                raise ValueError("is not a date of the calendar") from None
    if _SHORT_YEAR.fullmatch(text):
        raise ValueError("has a two-digit year; write the year in full")
    if re.fullmatch(r"\d{5,}(\.\d+)?", text):
        raise ValueError(
            "looks like a count of days or seconds; save it as a date (a year is written +12000)"
        )
    raise ValueError("is not a date; write it like 2020-03-05, 5 March 2020 or 2020")


def _in_zone(time: Time, offset: int, zone: tzinfo) -> Time:
    instant = time.lo - offset
    try:
        shift = (_EPOCH + timedelta(seconds=instant)).astimezone(zone).utcoffset() or timedelta()
    except OverflowError:
        raise ValueError("has a time zone, which needs a year from 1 to 9999") from None
    return Time(instant + int(shift.total_seconds()), Precision.SECOND).coarsen(time.precision)


def read_time(text: str, day_first: bool, zone: tzinfo) -> Time:
    """Raises ValueError with the words that follow the text in a message, such as "is not a date"."""
    text = _tidy(text)
    found = _CLOCK.fullmatch(text)
    if not found:
        return _date(text, day_first)
    day = _date(found["date"], day_first)
    if day.precision != Precision.DAY:
        return day
    clock = [int(part) for part in found["clock"].split(":")]
    if found["half"] and clock[0] <= 12:
        clock[0] = clock[0] % 12 + 12 * (found["half"] == "pm")
    try:
        # ISO 8601 lets 24:00 stand for the end of a day.
        is_next = clock[0] == 24 and len(clock) > 1 and not any(clock[1:])
        time = at_clock(Time(day.hi, day.precision), [0, *clock[1:]]) if is_next else at_clock(day, clock)
    except ValueError:
        raise ValueError("has no valid time of day") from None
    if not found["zone"] and not found["sign"]:
        return time
    offset = 3600 * int(found["hours"] or 0) + 60 * int(found["minutes"] or 0)
    return _in_zone(time, -offset if found["sign"] == "-" else offset, zone)
