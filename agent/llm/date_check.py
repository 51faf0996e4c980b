"""Checks that a plan uses the question's times, each on the right side, and no others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent.llm.prompt import time_text
from agent.llm.reply import BadReplyError
from indices.time.value import Time
from retriever.plan import nodes as n
from retriever.plan.printer import digits
from retriever.plan.walk import children, walk
from retriever.timex.finder import TimeMention

Window = tuple[int | None, int | None]
"""The first second, and the first one after; None where it is open."""

_USES = {
    "before": "(before F {})",
    "after": "(after F {})",
    "since": "(during F (range {} _))",
    "until": "(during F (range _ {}))",
}


def check_dates(
    plan: n.Plan, asked: Sequence[TimeMention], earlier: Sequence[TimeMention], as_of: Time
) -> None:
    """`asked` are the question's times that are not part of a name, `earlier` those of the history."""
    windows = list(_windows(plan, as_of))
    numbers = {digits(node.value) for node in walk(plan) if isinstance(node, n.Constant | n.Having)}
    for mention in asked:
        maybe_number = isinstance(mention.times, n.Date) and time_text(mention).strip('"').lstrip("0")
        if maybe_number not in numbers and not any(
            _honours(windows, mention, wanted) for wanted in _readings(mention, as_of)
        ):
            use = _USES.get(mention.relation or "in", "(during F {})").format(time_text(mention))
            raise BadReplyError(f"The plan does not keep to the question's time. Use {use}.")
    edges = {edge for mention in (*asked, *earlier) for pair in _readings(mention, as_of) for edge in pair}
    for node in walk(plan):
        if isinstance(node, n.Date) and not edges & {node.time.lo, node.time.hi}:
            raise BadReplyError(f'The question does not mention the time "{node.time}".')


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
    return any(start == lo for start, _ in windows) and any(end == hi for _, end in windows)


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
