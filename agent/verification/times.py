"""Checks that a query uses the question's times, each on the right side, and no others."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from agent.llm.quoting import quoted_name
from agent.understanding.turn import Turn
from agent.verification.claims import COMPARISONS, EXTREMES, Claims
from agent.verification.errors import UnfaithfulError
from indices.errors import InputError
from indices.time.value import Precision, Time
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.plan.walk import children, walk
from retriever.timex.finder import TimeMention, find_times

Window = tuple[int | None, int | None]
"""The first second, and the first one after; None where it is open."""

_USES = {
    "before": "(before F {})",
    "after": "(after F {})",
    "since": "(during F (range {} _))",
    "until": "(during F (range _ {}))",
}
_YEAR = re.compile(r"\d{4}")
_WHOLE_DATE = re.compile(r"\d{4}-\d\d")


class TimeCheck:
    """`covered` are the tokens that names account for, and `declared` what the model says that words mean."""

    def __init__(
        self, turn: Turn, claims: Claims, graph: Graph, covered: Collection[int], declared: str
    ) -> None:
        self._turn, self._claims, self._graph = turn, claims, graph
        self._asked: list[TimeMention] = []
        self._others: list[TimeMention] = []
        for mention in find_times(turn.text, turn.as_of):
            tokens = enumerate(turn.question.tokens)
            own = [
                at for at, token in tokens if mention.value_start < token.end <= mention.end and token.folded
            ]
            is_in_a_name = all(at in covered for at in own) or (
                mention.bare_number and self._has_year(mention)
            )
            (self._others if is_in_a_name else self._asked).append(mention)
        shown = [turn.previous.text, turn.previous.query or ""] if turn.previous else []
        self._context = " ".join([*turn.history, *shown, declared])
        for text in (*turn.history, declared):
            with suppress(InputError):
                self._others += find_times(text, turn.as_of)

    def check(self) -> None:
        for mention in self._asked:
            if not self._is_kept(mention):
                words = self._turn.text[mention.start : mention.end]
                use = _USES.get(mention.relation or "in", "(during F {})").format(time_text(mention))
                remedy = (
                    f"Use {use}."
                    if self._claims.fact_plan
                    else "If all of the data is of that time, say so in `meanings`."
                )
                raise UnfaithfulError(
                    f"The query does not keep to the question's time, {quoted_name(words)}. {remedy}",
                    f'it does not keep to "{words}"',
                )
        for date in self._added():
            raise UnfaithfulError(
                f'The question does not mention the time "{date}". Find it within the query.',
                "it adds a time that the question does not have",
            )

    def _is_kept(self, mention: TimeMention) -> bool:
        claims, as_of = self._claims, self._turn.as_of
        if isinstance(mention.times, n.Now):
            return self._may_be_current()
        if claims.fact_plan is None:
            return self._is_loosely_kept(mention)
        is_amount = any(isinstance(node, n.Constant | n.Having) for node in walk(claims.fact_plan))
        windows = list(_windows(claims.fact_plan, as_of))
        honoured = any(_honours(windows, mention, wanted) for wanted in _readings(mention, as_of))
        return honoured or (is_amount and self._has_year(mention))

    def _may_be_current(self) -> bool:
        """In a table, "current" may be a status or an empty end, so only facts are checked."""
        claims = self._claims
        is_dated = any(self._graph.profile.relations[relation].undated < 1 for relation in claims.relations)
        return not is_dated or claims.has("now", "greatest") or str(self._turn.as_of)[:4] in claims.digit_runs

    def _is_loosely_kept(self, mention: TimeMention) -> bool:
        """Rows can be tested in many ways, so this looks only for the year and for a comparison."""
        claims = self._claims
        if not _YEAR.search(self._turn.text, mention.value_start, mention.end):
            return bool(claims.figures or claims.constants) or claims.has("now", "calendar", *EXTREMES)
        is_open = mention.relation not in (None, "in")
        compares = claims.has(*COMPARISONS, *EXTREMES) or len(claims.digit_runs) > 1
        headings = any(_YEAR.search(name) for name in claims.schema_names)
        return self._has_year(mention, slack=is_open) and (compares or headings or not is_open)

    def _has_year(self, mention: TimeMention, slack: bool = False) -> bool:
        """Also as the start of a longer number, as its decade, or by its last two digits."""
        runs = self._claims.digit_runs | set(_YEAR.findall(" ".join(self._claims.schema_names)))
        dates = [node.time for node in walk(mention.times) if isinstance(node, n.Date)]
        years = [int(str(date).replace("X", "0").lstrip("-")[:4]) for date in dates]
        is_span = slack or len(dates) > 1 or any(date.precision < Precision.YEAR for date in dates)
        wanted = {str(year + step) for year in years for step in ((-1, 0, 1) if is_span else (0,))}
        return any(
            run[:4] == year
            or (len(run) in (2, 3) and ((year.startswith(run) and is_span) or year[2:] == run))
            for run in runs
            for year in wanted
        )

    def _added(self) -> Iterator[str]:
        claims, as_of = self._claims, self._turn.as_of
        mentions = [*self._asked, *self._others]
        if claims.fact_plan is None:
            is_timeless = not mentions and not self._turn.question.cues and not self._context.strip()
            dates = (figure for figure in claims.figures if _WHOLE_DATE.match(figure))
            yield from (own for own in dates if is_timeless and "1000" < own[:4] < str(as_of)[:4])
            return
        edges = {edge for mention in mentions for pair in _readings(mention, as_of) for edge in pair}
        for time in (node.time for node in walk(claims.fact_plan) if isinstance(node, n.Date)):
            if not edges & {time.lo, time.hi} and time != as_of and str(time) not in self._context:
                yield str(time)


def time_text(mention: TimeMention) -> str:
    """As it is written in a plan."""
    text = to_text(mention.times)
    return text.removeprefix("(date ").removesuffix(")") if text.startswith("(date ") else text


def _readings(mention: TimeMention, as_of: Time) -> list[Window]:
    windows = (_window(times, as_of) for times in (mention.times, mention.alternative))
    return [window for window in windows if window]


def _honours(windows: list[Window], mention: TimeMention, wanted: Window) -> bool:
    lo, hi = wanted
    match mention.relation:
        case "before":
            return any(end == lo for _, end in windows)
        case "after":
            return any(start == hi for start, _ in windows)
        case "since":
            return any(start == lo and end != hi for start, end in windows)
        case "until":
            return any(end == hi and start != lo for start, end in windows)
    starts, ends = (any(window[side] == wanted[side] for window in windows) for side in (0, 1))
    # With no preposition of its own, other words may narrow it: "early 2010", "the first half of 2010".
    return (starts or ends) if mention.relation is None else (starts and ends)


def _window(times: n.Plan | None, as_of: Time) -> Window | None:
    time = _time(times, as_of)
    if time:
        return time.lo, time.hi
    if isinstance(times, n.Range):
        first, last = _window(times.first, as_of), _window(times.last, as_of)
        return first[0] if first else None, last[1] if last else None
    return None


def _time(times: n.Plan | None, as_of: Time) -> Time | None:
    """The one time that a plan names without reading the graph."""
    match times:
        case n.Date():
            return times.time
        case n.Now():
            return as_of
        case n.Coarse(unit, inner) if time := _time(inner, as_of):
            return time.coarsen(unit)
        case n.Shift(inner, amount, unit) if abs(amount) < 10**6 and (time := _time(inner, as_of)):
            return time.shift(amount, unit)
    return None


def _windows(plan: n.Plan, as_of: Time) -> Iterator[Window]:
    """The stretches of time that the plan lets through."""
    for child in children(plan):
        window = _window(child, as_of)
        if window and isinstance(plan, n.Timed):
            yield {"before": (None, window[0]), "after": (window[1], None)}.get(plan.test, window)
        elif window and isinstance(plan, n.Where):
            lo, hi = window
            sides = {"<": (None, lo), "<=": (None, hi), ">": (hi, None), ">=": (lo, None)}
            yield sides.get(plan.comparison, window)
        elif window and isinstance(plan, n.Gap | n.Shift):
            yield from ((edge, None) for edge in window)
            yield from ((None, edge) for edge in window)
        yield from _windows(child, as_of)
