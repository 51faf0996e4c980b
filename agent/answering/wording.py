"""Lists, times and facts as English."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal

from agent.answering.answer import Prediction, Step
from retriever.result import Evidence

OPEN = ".."
_NEGLIGIBLE = 0.01


def listed(items: Sequence[str], limit: int, last: str = "and") -> str:
    """`a, b and c`, or `a, b and 7 more`. Semicolons part items that hold commas."""
    shown = list(items[:limit])
    separator = "; " if any("," in item for item in shown) else ", "
    if len(items) > limit:
        shown.append(f"{len(items) - limit:,} more")
    return "".join(shown) if len(shown) < 2 else f"{separator.join(shown[:-1])} {last} {shown[-1]}"


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def rounded(number: float) -> str:
    """To two decimal places, or to three significant digits where those say more."""
    leading = math.floor(math.log10(abs(number))) if number and math.isfinite(number) else 0
    return format(Decimal(repr(round(number + 0.0, max(2, 2 - leading)))).normalize(), "f")


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def noted(text: str, notes: Sequence[str]) -> str:
    return text + sentence(f" Note: {'; '.join(notes)}") if notes else text


def period(time: str) -> str:
    """`2001 to 2005` for `2001/2005`. A single time is unchanged."""
    start, _, end = time.partition("/")
    if not end or start == end:
        return start
    if start == OPEN:
        return "at an unknown time" if end == OPEN else f"until {end}"
    return f"from {start}" if end == OPEN else f"{start} to {end}"


def dated(time: str) -> str:
    """A period with its preposition: `on 2006-01-06`, `in 2006`, `from 2001 to 2005`."""
    words = period(time)
    if " to " in words:
        return f"from {words}"
    if " " in words:
        return words
    if "T" in words:
        return f"at {words}"
    return f"on {words}" if words.lstrip("-").count("-") == 2 else f"in {words}"


def fact_period(fact: Evidence) -> str:
    if fact.start is None and fact.end is None:
        return "undated"
    return period(f"{fact.start or OPEN}/{fact.end or OPEN}")


def fact_line(fact: Evidence) -> str:
    return f"{fact.subject} | {fact.relation} | {fact.object} ({fact_period(fact)})"


def undecided(asked: str, doubtful: Sequence[Evidence], doubt: str | None = None) -> str:
    """Why there is no answer, not even a "no"."""
    causes = (f"{fact_line(fact)} has {doubt}" if doubt else _missing_time(fact) for fact in doubtful)
    return f"{sentence(f'The data does not say: {asked}')} {'; '.join(causes)}."


def _missing_time(fact: Evidence) -> str:
    if fact.start:
        return f"{fact_line(fact)} has an unknown end"
    if fact.end or fact.ongoing:
        return f"{fact_line(fact)} has an unknown start"
    return f"{fact.subject} | {fact.relation} | {fact.object} has no date"


def score(chance: float) -> str:
    return f"{chance:.2f}" if chance >= _NEGLIGIBLE else "under 0.01"


def worth_showing(predictions: Sequence[Prediction], most: int) -> Sequence[Prediction]:
    """The first, and those after it that are not negligible."""
    return [one for at, one in enumerate(predictions[:most]) if not at or one.score >= _NEGLIGIBLE]


def grounds(prediction: Prediction) -> str:
    """What a prediction rests on."""
    known = [f"known: {one.subject} | {one.relation} | {one.object}" for one in prediction.facts]
    links = [f"predicted: {one.subject} | {one.relation} | {one.object}" for one in prediction.links]
    return "; ".join(known + links) or "the reasoner's score alone"


def step_line(step: Step) -> str:
    more = step.total - len(step.answers)
    found = [*step.answers, f"{more:,} more"] if more > 0 else step.answers
    return f"{step.reading}: {listed(found, len(found)) or 'nothing'}"
