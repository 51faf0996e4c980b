"""Which of a table's times is the row's own: its moment, or the ends of its interval."""

from __future__ import annotations

import re
from itertools import permutations

from indices.tables.encoding import CellState
from indices.tables.inference.draft import Draft, Profile, sample_of
from indices.tables.inference.headings import TIME, vocabulary
from indices.tables.inference.labels import named_by_heading, subject_of
from indices.tables.inference.succession import lines_of_succession
from indices.time.value import Precision


def _any_word(stems: str) -> re.Pattern[str]:
    return re.compile(rf"\b(dateof|valid)?({stems})\b")


_LASTING = _any_word(r"from|since|effective|hire\w*|join\w*|appoint\w*")
"""A start that says that something holds from then on."""
_CURRENT = _any_word(r"since|effective|hire\w*|join\w*")
_LEAVING = _any_word(r"status|(in)?active|end|ended|until|left|leaving|terminat\w*|exit")
_VALIDITY = re.compile(r"\b(effective|valid\w*|eff|wef)\b")
_START = _any_word(
    r"from|since|effective|hire\w*|join\w*|appoint\w*|start\w*|beg[iau]n\w*|open\w*|creat\w*|commenc\w*|"
    r"enter\w*|entry|took|assumed|admi[ts]\w*|found\w*|establish\w*|elected|introduc\w*|commissioned"
)
_PLAIN_END = _any_word(r"end|ended|ending|end(time|year)|until|till|to|thru|through|finish\w*")
_END = _any_word(
    r"clos\w*|term|terminat\w*|left|leav\w*|exit\w*|discharg\w*|resol\w*|complet\w*|expir\w*|dissol\w*|"
    r"abolish\w*|retire\w*|resign\w*|stop\w*|withdraw\w*|decommission\w*|separat\w*|invalid\w*|defunct"
)
_OPPOSITES = [
    (_any_word(start), _any_word(end))
    for start, end in (
        ("first", "last|final"),
        ("in|checkin", "out|checkout"),
        (r"depart\w*", r"arriv\w*"),
        (r"arriv\w*", r"depart\w*"),
        (r"pickup|pick", "dropoff|drop"),
        (r"rent\w*|borrow\w*|loan\w*|lent|checkout", "return|returned"),
    )
]
_ASIDE = _any_word(
    r"birth\w*|born|dob|yob|death|died|dod|updat\w*|modif\w*|last|due|expir\w*|ship\w*|deliver\w*|next"
)
"""A date that is rarely what the row is about."""
_PLAIN = TIME | vocabulary("of at on the event utc local as")
_MOST_TIMES = 12
"""Pairs are tried among this many columns."""


def infer_row_time(draft: Draft) -> None:
    schema = draft.schema
    if not (schema.time or draft.has_periods or all(map(draft.is_stated, ("time", "start", "end")))):
        _choose(draft)
    draft.is_history = (time := draft.row_time) is not None and _is_history(draft, time)


def _is_history(draft: Draft, time: Profile) -> bool:
    """A price list or a record of salaries, in which the same things come again with new values."""
    is_interval = bool(draft.schema.start and draft.schema.end)
    if not (_says(time, _VALIDITY) or (is_interval and "history" in draft.words)):
        return False
    thing = subject_of(draft)
    return thing is None or not thing.is_unique


def _choose(draft: Draft) -> None:
    schema = draft.schema
    times = [one for one in draft.profiles if one.is_time and one.filled_share > 0]
    times = [one for one in times if not any(_is_year_of(one, other) for other in times[:_MOST_TIMES])]
    moment = None if schema.start or schema.end or draft.is_stated("time") else _moment(draft, times)
    interval = _interval(draft, times[:_MOST_TIMES], moment)
    if interval:
        draft.infer(start=interval[0].name, end=interval[1].name)
    elif moment and _is_history(draft, moment):
        # As starts with no end, all of a thing's values would hold at once.
        draft.infer(time=moment.name)
    elif moment and _says(moment, _LASTING) and not draft.is_stated("start") and not schema.is_event:
        draft.infer(start=moment.name, open_end="ongoing" if _still_holds(draft, moment) else "unknown")
    elif moment and moment.words[-1:] in (("until",), ("till",)) and not draft.is_stated("end"):
        draft.infer(end=moment.name)
    elif moment:
        draft.infer(time=moment.name)


def _is_year_of(year: Profile, date: Profile) -> bool:
    """Whether a column such as `order year` only repeats a part of another."""
    if year.encoding.storage != "year" or date.encoding.storage not in ("date", "timestamp"):
        return False
    is_named = set(year.words) - TIME == set(date.words) - TIME
    return is_named and bool((year.sample == date.sample.dt.year()).all())


def _still_holds(draft: Draft, start: Profile) -> bool:
    """A list with hire dates is of the staff who are still there, unless a column may say who left."""
    others = (one for one in draft.profiles if one is not start and "marital" not in one.words)
    has_leavers = any(_says(one, _LEAVING) and len(one.distinct) > 1 for one in others)
    return _says(start, _CURRENT) and not has_leavers


def _says(profile: Profile, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(" ".join(profile.words)))


def _is_plain(draft: Draft, profile: Profile) -> bool:
    """`date`, or `order date` in a table of orders."""
    named = {*draft.words, *(word for one in draft.profiles[:2] if not one.is_time for word in one.words)}
    return set(profile.words) <= _PLAIN | named | {draft.schema.noun} and not _says(profile, _ASIDE)


def _moment(draft: Draft, times: list[Profile]) -> Profile | None:
    """The plainest heading wins, and then the finest precision: `date` before `year`."""

    def rank(profile: Profile) -> tuple[bool, bool, int]:
        is_plain, precision = _is_plain(draft, profile), profile.encoding.precision
        fineness = min(Precision.DAY, Precision.MONTH if precision is None else precision)
        return not profile.encoding.yearless, is_plain, fineness if is_plain else _says(profile, _START)

    usable = [one for one in times if not _says(one, _ASIDE) and one.filled_share >= 0.5]
    plain = [one for one in times if _is_plain(draft, one)]
    if len(usable) > 1 and not plain and named_by_heading(draft):
        # A named thing has several dates in its life, and nothing says that one of them is the row's.
        usable = [one for one in usable if _says(one, _LASTING)]
    usable = usable or plain
    return max(usable, key=rank, default=None)


def _interval(draft: Draft, times: list[Profile], moment: Profile | None) -> tuple[Profile, Profile] | None:
    schema = draft.schema
    if schema.start and schema.end:
        return None
    for name in (schema.start, schema.end):
        times = [*times, draft[name]] if name and draft[name] not in times else times
    pairs = [
        (start, end)
        for start, end in permutations(times, 2)
        if (not draft.is_stated("start") or start.name == schema.start)
        and (not draft.is_stated("end") or end.name == schema.end)
    ]
    scored = [(score, pair) for pair in pairs if (score := _heading_score(draft, *pair, moment))]
    for _, (start, end) in sorted(scored, key=lambda entry: -entry[0]):
        # A payment's `date` is its time, although the row also has the period that it pays for.
        has_own_moment = moment not in (None, start, end) and _is_own_moment(draft, moment, start)
        if _is_in_order(start, end) and not has_own_moment:
            return start, end
    for start, end in pairs if len(times) == 2 and draft.height > 3 else ():
        is_aside = _says(start, _ASIDE) or _says(end, _ASIDE)
        if not is_aside and _is_in_order(start, end) and lines_of_succession(draft, start, end, least=0.8):
            return start, end
    return None


def _is_own_moment(draft: Draft, moment: Profile | None, start: Profile) -> bool:
    if moment is None or not _is_plain(draft, moment) or moment.position > start.position:
        return False
    return moment.encoding.storage in ("date", "timestamp")


def _heading_score(draft: Draft, start: Profile, end: Profile, moment: Profile | None) -> float:
    """0 if the headings do not suggest an interval. Headings that share words belong together."""
    goes_on = end.states is not None and bool((end.states == CellState.ONGOING.value).any())
    is_plain_end = _says(end, _PLAIN_END) or goes_on or end.name == draft.schema.end
    is_start = _says(start, _START) or start.name == draft.schema.start
    if _says(end, _START) and not is_plain_end and set(start.words) <= set(end.words):
        return 0  # The same heading again, as in a list that is printed in several columns.
    if is_start and (is_plain_end or _says(end, _END)):
        score = 3 + is_plain_end
    elif any(_says(start, first) and _says(end, second) for first, second in _OPPOSITES):
        score = 2
    elif is_plain_end and (start is moment or _is_plain(draft, start)):
        score = 1
    else:
        return 0
    return score + len(set(start.words) & set(end.words) - TIME) - abs(end.position - start.position) / 100


def _is_in_order(start: Profile, end: Profile) -> bool:
    """A few rows that end before they start are mistakes in the data, and no reason for doubt."""
    in_order = (sample_of(start.starts) <= sample_of(end.starts)).drop_nulls()
    return in_order.sum() >= 0.9 * len(in_order) - (len(in_order) >= 4)
