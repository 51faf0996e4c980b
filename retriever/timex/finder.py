"""Finds the times in a question, each with the preposition that governs it."""

from __future__ import annotations

import re
import string
from dataclasses import dataclass
from typing import Literal

from indices.errors import InputError
from indices.time.value import Time
from retriever.plan.nodes import Date, Now, Range, Times
from retriever.timex import words
from retriever.timex.relative import bound_ago
from retriever.timex.rule import STEPS, Context
from retriever.timex.spans import Found, ImpossibleTimeError, extend, read_short_range, read_time
from retriever.timex.words import any_of, pattern

Relation = Literal["in", "before", "after", "since", "until"]


@dataclass(frozen=True, slots=True)
class TimeMention:
    """A time at `text[start:end]`, preposition included. The time itself begins at `value_start`."""

    start: int
    end: int
    times: Times
    """The period itself, without the meaning of the preposition."""
    relation: Relation | None
    """`since` and `until` include the period; `before` and `after` do not."""
    alternative: Times | None
    """The other reading of a date whose order of day and month is undecided."""
    bare_number: bool
    """A lone number without a preposition, which may be a quantity or part of a name."""
    value_start: int


_PREPOSITIONS: dict[Relation, str] = {
    "in": "in,on,during,as of,as at,at,back in,throughout,within,from,between,sometime in,around,circa",
    "before": "before,prior to,earlier than,ahead of,pre,preceding",
    "after": "after,following,later than,subsequent to,post",
    "since": "since,ever since,in or after,on or after,during or after,no earlier than,not earlier than,"
    "not before,starting from,beginning from,as from",
    "until": "until,till,til,up to,up until,up till,up to and including,through,by,no later than,"
    "not later than,not after,in or before,on or before,during or before",
}
_RELATIONS = {
    phrase: relation for relation, phrases in _PREPOSITIONS.items() for phrase in phrases.split(",")
}
_LEAD = pattern(
    rf"(?<![\w-])(?:(?P<preposition>{any_of(_RELATIONS)}|over(?= the )|for(?= the ))"
    r"(?: |(?<=pre)-|(?<=post)-))?"
    r"(?:(?:the course|the whole|all) of )?(?:the )?"
    # In "per year from 2010 to 2015", the noun is the unit of a breakdown and no part of the time.
    r"(?P<noun>(?<!per\s)(?<!each\s)(?<!every\s)(?!(?<=by\s)\w+ (?:from|between))"
    r"(?:(?:calendar )?years?|month|decade|period|date)"
    r"(?: of| from| (?P<between>between))? (?:the )?)?$"
)
_LEAD_WORDS = {phrase.split()[-1] for phrase in _RELATIONS} | {
    *("the", "of", "year", "years", "month", "decade", "period", "date")
}
_LEAD_LENGTH = 60
_END_OF = pattern(r"(?:end|close) of (?:the )?(?:year )?")
_TRAIL = pattern(
    r" (?:(?P<since>onwards?\b|(?:or|and) (?:later|after(?:wards)?|beyond)(?= ?(?:[?.!,;]|$))|or later\b)"
    r"|(?P<until>(?:or|and) (?:earlier|before)(?= ?(?:[?.!,;]|$))|or earlier\b)"
    r"|(?P<on>(?:on|forward)(?= ?(?:[?.!,;]|$))))"
)
_QUANTITY_BEFORE = pattern(
    r"(?:\b(?:(?<!later\s)(?<!earlier\s)than|at least|at most|over|under|above|below|exactly"
    r"|exceeding|exceeds?|top|bottom|number|no\.) |[$€£¥#<>=] ?)$"
)
_QUANTITY_AFTER = pattern(
    r"[-\s](?:or (?:more|less|fewer)|times|percent|million|billion|thousand|dollars|euros|pounds|people"
    r"|points|votes|goals|employees|inhabitants|residents|units|(?:kilo)?met(?:er|re)s?|km|kg|miles|feet"
    r"|ton(?:ne)?s|years|months|weeks|days|hours|minutes|seconds)\b"
)
_PLAIN = str.maketrans(
    string.ascii_uppercase + "\u2010\u2011\u2012–—−’‘", string.ascii_lowercase + "------''"
)
_TOKEN = re.compile(r"(?<![\w-])['-](?=\d)|(?<!\w)(?<!\d[.,:/])(?<!\b\d{3}-)\w+")
_OPENERS = {
    *words.MONTHS,
    *words.NUMBERS,
    *words.DECADES,
    *words.SEASONS,
    *STEPS,
    *(name.split()[0].removesuffix("s") for name in words.HOLIDAYS),
    *("christmas", "valentines", "early", "mid", "middle", "late", "start", "beginning", "end", "close"),
    *("latter", "final", "year", "quarter", "month", "day", "so", "ytd", "past", "coming", "right", "ad"),
    *("now", "nowadays", "currently", "presently", "present", "today", "these", "moment", "yesterday"),
    *("tomorrow", "week", "calendar", "prior"),
    *words.WEEKDAYS,
}
_LAST_PLAIN_YEAR = 2999


def plain_text(text: str) -> str:
    """As the patterns see it, with every character in its place."""
    return text.translate(_PLAIN)


def find_times(
    text: str, as_of: Time, day_first: bool | None = None, timezone: str = "UTC"
) -> list[TimeMention]:
    """The times in `text`, in order and without overlap. Raises InputError for an impossible date.

    A clock time that names its UTC offset is moved to `timezone`.
    """
    context = Context(as_of, day_first, timezone)
    plain = plain_text(text)
    mentions: list[TimeMention] = []
    floor, previous = 0, ""
    for token in _TOKEN.finditer(plain):
        word = token[0]
        if token.start() >= floor and (word in _OPENERS or not word.isalpha()):
            try:
                mention = _mention(plain, token.start(), floor, previous, context)
            except ImpossibleTimeError as error:
                written = " ".join(text[error.start : error.end].split())
                raise InputError(f'"{written}" is not a date or time that exists.') from None
            if mention:
                mentions.append(mention)
                floor = mention.end
        previous = word
    return mentions


def _mention(text: str, at: int, floor: int, previous: str, context: Context) -> TimeMention | None:
    if (bound := bound_ago(text, at, context.as_of)) and bound[0] >= floor:
        start, end, test, then = bound
        if test in ("after", "since"):
            first = then.shift(int(test == "after"), then.precision)
            return TimeMention(start, end, Range(Date(first), Now()), "in", None, False, at)
        return TimeMention(start, end, Date(then), _RELATIONS[test], None, False, at)
    window = max(floor, at - _LEAD_LENGTH)
    between = "between" in text[max(floor, at - 20) : at]
    found = read_short_range(text, at, context, between) or read_time(text, at, context)
    if found is None:
        return None
    lead = _LEAD.search(text, window, at) if previous in _LEAD_WORDS else None
    start, value_start = lead.start() if lead else at, at
    preposition = " ".join((lead["preposition"] or lead["between"] or "").split()) if lead else ""
    relation = _RELATIONS.get(preposition, "in") if preposition else None

    end_of = _END_OF.match(text, at) if relation in ("until", "before") else None
    if end_of and (whole := read_time(text, end_of.end(), context)):
        found, relation, value_start = whole, "until", end_of.end()
    if relation in (None, "in", "since") or text.startswith("-", found.end):
        found = extend(found, text, context, preposition == "between" or bool(lead and lead["between"]))
    single = found.span.first == found.span.last
    if preposition == "between" and single:
        start, relation = at, None
    plain_number = found.span.numeric and not (lead and lead["noun"])
    if plain_number and _is_quantity(text, at, found, relation):
        return None
    written_as_range = found.joined or (not single and text[at].isdigit())
    if (relation is None and written_as_range) or (relation == "since" and found.joined):
        relation = "in"

    end = found.end
    trail = _TRAIL.match(text, end) if relation in (None, "in", "since") else None
    if trail and (not trail["on"] or preposition == "from"):
        end, relation = trail.end(), "until" if trail["until"] else "since"
    bare = plain_number and relation is None
    alternative = found.span.alternative.node() if found.span.alternative else None
    return TimeMention(
        at if bare else start, end, found.span.node(), relation, alternative, bare, value_start
    )


def _is_quantity(text: str, at: int, found: Found, relation: Relation | None) -> bool:
    first, last = found.span.first, found.span.last
    assert first and last
    if _QUANTITY_AFTER.match(text, found.end) or _QUANTITY_BEFORE.search(text, max(0, at - 12), at):
        return True
    model_number = first != last and first.calendar[0] < 1000
    return relation is None and (model_number or last.calendar[0] > _LAST_PLAIN_YEAR)
