"""Times that are counted from the present."""

from __future__ import annotations

import re

from indices.time.value import Precision, Time
from retriever.timex.periods import season
from retriever.timex.rule import STEPS, Context, Rule, Span
from retriever.timex.weeks import week_of
from retriever.timex.words import COUNT, MONTH, SEASONS, any_of, month_number, number, pattern

_UNIT = r"(?:century|centuries|(?:decade|year|quarter|month|week|day|hour|minute)s?)\b"
_STEP = any_of(STEPS)
_DAYS = {"yesterday": -1, "tomorrow": 1, "before": -2, "after": 2}
_ORDERING = pattern(r"(?:\b(?:the|his|her|its|their|whose|which|what|very|first)|'s|s') $")
_WINDOW = pattern(r"\b(?:in|over|during|within|for|throughout) the $")
_CLAUSE_END = pattern(r" ?(?:[?.!,;]|$)")
_AGO = pattern(rf"(?P<count>{COUNT}) (?P<unit>{_UNIT}) (?P<way>ago|from now)\b")
_BOUNDS = {
    **dict.fromkeys(("more than", "over", "longer than"), "before"),
    **dict.fromkeys(("less than", "fewer than", "under"), "after"),
    **dict.fromkeys(("at most", "no more than", "not more than", "up to"), "since"),
    **dict.fromkeys(("at least", "no less than", "not less than"), "until"),
}
_BOUND = pattern(rf"\b{any_of(_BOUNDS)} $")
_OTHER_TIME = pattern(r"\d{4}|\b(?:when|while|than|ago|compared?|versus|vs)\b")
_ANCHORED = pattern(r" (?:of|that|before|after|when|(?:in|for|during) which)\b")


def _precision(unit: str) -> Precision:
    return Precision.CENTURY if unit == "centuries" else Precision[unit.rstrip("s").upper()]


def _moved(as_of: Time, amount: int, unit: str) -> Time:
    if unit.startswith("week"):
        return as_of.shift(7 * amount, Precision.DAY)
    precision = _precision(unit)
    return Time(as_of.lo, max(as_of.precision, precision)).shift(amount, precision)


def _whole(time: Time, unit: str) -> Span:
    """The calendar unit that holds the time. A week begins on Monday."""
    return week_of(time) if unit.startswith("week") else Span.of(time.coarsen(_precision(unit)))


def _preceded_by(before: re.Pattern[str], match: re.Match[str]) -> bool:
    return before.search(match.string, max(0, match.start() - 20), match.start()) is not None


def _is_ordering(match: re.Match[str]) -> bool:
    """`the last year that she won` and `her next month` pick from a series and do not count from now."""
    return STEPS[match["step"]] != 0 and _preceded_by(_ORDERING, match)


def _now(match: re.Match[str], context: Context) -> Span:
    return Span(None, None)


def _near_day(match: re.Match[str], context: Context) -> Span:
    return _whole(_moved(context.as_of, _DAYS[match[1] or match[0]], "day"), "day")


def _to_date(match: re.Match[str], context: Context) -> Span:
    return Span(context.as_of.coarsen(_precision(match[1] or match[2] or "year")), None)


def _stepped(match: re.Match[str], context: Context) -> Span | None:
    if _is_ordering(match) or match.string.startswith(" of ", match.end()):
        return None
    return _whole(_moved(context.as_of, STEPS[match["step"]], match["unit"]), match["unit"])


def _stepped_name(match: re.Match[str], context: Context) -> Span | None:
    """`last March` is the latest March that is over, and `next March` the first that has not begun."""
    if _is_ordering(match) or (match["name"] == "may" and match.string.startswith(" be", match.end())):
        return None
    step, name, year = STEPS[match["step"]], match["name"], context.as_of.calendar[0]
    for candidate in (year - step, year, year + step):
        span = season(name, candidate) if name in SEASONS else Span.of(Time.of(candidate, month_number(name)))
        assert span.first and span.last
        if step == 0 or (span.last.hi <= context.as_of.lo if step < 0 else span.first.lo > context.as_of.lo):
            break
    return span


def _ago(match: re.Match[str], context: Context) -> Span:
    unit, amount = match["unit"], number(match["count"])
    time = _moved(context.as_of, -amount if match["way"] == "ago" else amount, unit)
    return _whole(time, "year" if unit.startswith(("decade", "centur")) else unit)


def bound_ago(text: str, at: int, as_of: Time) -> tuple[int, int, str, Time] | None:
    """For the count of "more than 6 months ago": where the phrase starts and ends, its test, and that day."""
    bound, match = _BOUND.search(text, max(0, at - 20), at), _AGO.match(text, at)
    if not (bound and match and match["way"] == "ago"):
        return None
    try:
        then = _moved(as_of, -number(match["count"]), match["unit"])
    except (ValueError, OverflowError):
        return None
    return bound.start(), match.end(), _BOUNDS[" ".join(bound[0].split())], then


def _previous(match: re.Match[str], context: Context) -> Span | None:
    """With another date in the question, "the previous year" counts back from that one."""
    if not _preceded_by(_WINDOW, match) or _OTHER_TIME.search(match.string):
        return None
    return _whole(_moved(context.as_of, -1, match["unit"]), match["unit"])


def _window(match: re.Match[str], context: Context) -> Span | None:
    if match["way"] == "previous" and (not match["count"] or _OTHER_TIME.search(match.string)):
        return None
    if match["way"] != "past":
        if _ANCHORED.match(match.string, match.end()):
            return None
        plain = _preceded_by(_WINDOW, match) and _CLAUSE_END.match(match.string, match.end())
        if not plain and not (match["count"] and _preceded_by(_WINDOW, match)):
            return None
    amount, ahead = number(match["count"] or "1"), match["way"] in ("next", "coming")
    edge = _moved(context.as_of, amount if ahead else -amount, match["unit"])
    return Span(None, edge) if ahead else Span(edge, None)


RULES = (
    Rule(
        pattern(r"(?:(year|quarter|month)[-\s]to[-\s]date|so far this (year|quarter|month)|ytd)\b"), _to_date
    ),
    Rule(pattern(r"this (?:(year)|(quarter|month)) (?:so far|to date)\b"), _to_date),
    Rule(pattern(r"(?:day (before|after) )?(?:yesterday|tomorrow)\b"), _near_day),
    Rule(_AGO, _ago),
    Rule(pattern(r"(?:previous|prior) (?P<unit>year|quarter|month|week|day)(?= ?(?:[?.!,;]|$))"), _previous),
    Rule(
        pattern(rf"(?P<way>past|last|previous|next|coming) (?:(?P<count>{COUNT}) )?(?P<unit>{_UNIT})"),
        _window,
    ),
    Rule(
        pattern(rf"(?P<step>{_STEP}) (?P<unit>century|decade|year|quarter|month|week)\b(?:'s\b)?"), _stepped
    ),
    Rule(
        pattern(rf"(?P<step>this|last|next) (?P<name>{MONTH}|{any_of(SEASONS)}\b)(?!,? (?:of )?\d)"),
        _stepped_name,
    ),
    Rule(
        pattern(
            r"(?:(?:right )?now|nowadays|current(?:ly)?|presently|today(?:'s)?|these days"
            r"|present[-\s](?:day|time)"
            r"|(?:(?<=\bat\s)|(?<=\bto\s)|(?<=\bthe\s)|(?<=-))present(?! (?:of|a|an|the)\b)"
            r"|(?:(?<=\bat\sthe\s)|(?<=\bat\sthis\s))moment(?! (?:of|when|that)\b))\b"
        ),
        _now,
    ),
)
