"""The facts that may pass a plan's time tests, for all that is known of their times.

A "no" or a count of 0 needs grounds: the plan must find nothing even with the best case for each unknown
start and end. `possibly` rewrites a plan to look for that, with two nodes that users cannot write.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from indices.facts.timing import Timing
from indices.time.value import Precision, Time
from retriever.execution.resolving import relation_id
from retriever.execution.rows import HAS_END, HAS_START, IS_ONGOING, FactRows
from retriever.execution.spans import Edge, Spans
from retriever.plan import nodes as n
from retriever.plan.walk import children, walk

if TYPE_CHECKING:
    from indices.index import Index
    from retriever.graph import Graph

P = TypeVar("P", bound=n.Plan)
Items = n.Facts | n.Terms
Size = Callable[[Items], int]
Part = Literal["when", "start", "end"]
Guess = Literal["early", "late", "wide"]
"""What an unknown time is taken for: as early or as late as it can be, or all that lies between."""

UNCERTAIN = frozenset(
    (Timing.UNDATED, Timing.UNKNOWN_END, Timing.UNKNOWN_START, Timing.UNKNOWN_START_ONGOING)
)
MOST_SHOWN = 3
_ANY_TIME = n.Range(None, None)
FAR_PAST, FAR_FUTURE = (Time.of(year).coarsen(Precision.CENTURY) for year in (-(10**6), 10**6))
TESTED_PART: dict[n.TimeTest, Part] = {
    "during": "when",
    "before": "when",
    "after": "start",
    "starts-in": "start",
    "ends-in": "end",
}


@dataclass(frozen=True, slots=True)
class MayPass(n.Facts):
    """The facts that pass the test, or would with some value for their unknown times."""

    test: n.TimeTest
    facts: n.Facts
    times: n.Times


@dataclass(frozen=True, slots=True)
class GuessedTimes(n.Times):
    """As `TimesOf`, but a fact that lacks the time is kept, with a guess."""

    part: Part
    facts: n.Facts
    guess: Guess


def in_doubt(graph: Index | Graph, plan: n.Plan) -> Items | None:
    """What has to be empty too before the plan is known to be, or None if it depends on no unknown time."""
    if not isinstance(plan, Items) or UNCERTAIN.isdisjoint(graph.rdf.timings):
        return None
    plan = _tested(plan)
    tests = [node for node in walk(plan) if isinstance(node, n.Timed)]
    anchors = [node for test in tests for node in walk(test.times) if isinstance(node, n.TimesOf)]
    timed = [test.facts for test in tests] + [anchor.facts for anchor in anchors]
    if not any(_lacks_times(graph, facts) for facts in timed):
        return None
    widened = possibly(plan)
    return None if widened == plan else widened


def undecided(graph: Index | Graph, plan: n.Plan, size: Size) -> Items | None:
    """For a plan that has no answer: what would give it one, with the best case for unknown times."""
    for items in _sought(plan):
        if (widened := in_doubt(graph, items)) and not size(items) and size(widened):
            return widened
    return None


def left_out(graph: Index | Graph, plan: n.Plan, size: Size) -> Iterator[tuple[Items, int]]:
    """How many more facts or terms may belong to an answer. A "yes" stays one however many there are."""
    if isinstance(plan, n.Not | n.Logic):
        for operand in children(plan):
            yield from left_out(graph, operand, size)
    elif not isinstance(plan, n.Exists):
        for items in _sought(plan):
            if (widened := in_doubt(graph, items)) and (more := size(widened) - size(_tested(items))) > 0:
                yield widened, more


def _sought(plan: n.Plan) -> Iterator[Items]:
    """What an answer is made from. Where a node needs a time of each fact, that is written as a time test."""
    match plan:
        case n.Duration(facts) | n.Group(facts, _, "duration") | n.Extreme("longest" | "shortest", facts):
            ongoing = n.Timed("during", facts, n.Range(n.Now(), None))
            yield _started(n.FactSet("or", (n.Timed("ends-in", facts, _ANY_TIME), ongoing)))
        case n.Group(facts, Precision()):
            yield _started(facts)
        case n.Ends(_, inner) | n.Keys(inner) | n.Extreme(_, inner) | n.Nth(inner):
            yield from _sought(inner)
        case n.Facts() | n.Terms():
            yield plan
        case _:
            for child in children(plan):
                yield from _sought(child)


def _started(facts: n.Facts) -> n.Facts:
    return n.Timed("starts-in", facts, _ANY_TIME)


def _tested(plan: Items) -> Items:
    """The plan without the outer nodes that find something whenever their input does."""
    while isinstance(plan, n.Ends) or (isinstance(plan, n.Extreme) and plan.kind in ("first", "last")):
        plan = plan.facts
    return plan


def _lacks_times(graph: Index | Graph, facts: n.Facts) -> bool:
    """Whether the facts are of a relation that has undated facts, or some whose start or end is unknown."""
    if isinstance(facts, n.Match):
        own = relations_in(graph, replace(facts, subject=None, object=None))
        return any(UNCERTAIN & graph.rdf.shape(relation).timings for relation in own)
    inputs = (child for child in children(facts) if isinstance(child, n.Facts))
    return not isinstance(facts, n.Dated) and any(_lacks_times(graph, child) for child in inputs)


def relations_in(graph: Index | Graph, plan: n.Plan) -> list[int]:
    matches = [node for node in walk(plan) if isinstance(node, n.Match)]
    if not all(match.relations for match in matches):
        return list(range(len(graph.relations)))
    return sorted({relation_id(graph, ref) for match in matches for ref in match.relations})


def possibly(plan: P) -> P:
    """Rankings, tables and what `except` takes away stay as they are: more facts may give less there."""
    widened: n.Plan = plan
    match plan:
        case n.Timed(test, facts, times):
            widened = MayPass(test, possibly(facts), guessed(test, times))
        case n.Match(subject, _, object_):
            widened = replace(
                plan, subject=subject and possibly(subject), object=object_ and possibly(object_)
            )
        case n.Ends() | n.Where() | n.Dated():
            widened = replace(plan, facts=possibly(plan.facts))
        case n.Named(_, n.Terms() as among) | n.OfType(_, n.Terms() as among):
            widened = replace(plan, terms=possibly(among))
        case n.FactSet() | n.TermSet():
            count = 1 if plan.operator == "except" else len(plan.operands)
            operands: Any = (*map(possibly, plan.operands[:count]), *plan.operands[count:])
            widened = replace(plan, operands=operands)
    return widened  # type: ignore[return-value]


def guessed(test: n.TimeTest, times: n.Times) -> n.Times:
    """The times, with those that anchors lack chosen so that most facts pass the test."""
    guess: Guess = "late" if test == "before" else "early" if test == "after" else "wide"
    match times:
        case n.TimesOf():
            return GuessedTimes(times.part, times.facts, guess)
        case n.Coarse() | n.Shift():
            return replace(times, times=guessed(test, times.times))
        case n.Range(first, last) if guess == "wide":
            return n.Range(first and guessed(test, first), last and guessed(test, last))
    return times


def guessed_times(part: Part, facts: FactRows, guess: Guess, as_of: Time) -> Spans:
    """One span for each fact, except that an ongoing fact is known to have no end."""
    facts = facts[~IS_ONGOING.take(facts.timing)] if part == "end" else facts
    started, ended, ongoing = (table.take(facts.timing) for table in (HAS_START, HAS_END, IS_ONGOING))
    start = Edge(facts.start, facts.start_hi, facts.start_precision)
    now, past, future = map(Edge.at, (as_of, FAR_PAST, FAR_FUTURE))
    running = start.where(started & (start.hi >= now.hi), now)
    end = Edge(facts.end, facts.end_hi, facts.end_precision).where(ended, running)
    early_start, late_end = start.where(started, past), end.where(ended | ongoing, future)
    starts = early_start, start.where(started, late_end)
    ends = end.where(ended | ongoing, early_start), late_end
    first = (ends if part == "end" else starts)[guess == "late"]
    last = (starts if part == "start" else ends)[guess != "early"]
    is_point = (facts.timing == Timing.POINT.value) | (part != "when")
    timing = np.where(is_point, Timing.POINT, np.where(ongoing, Timing.ONGOING, Timing.INTERVAL))
    return Spans(first, last, timing, facts, anchoring=True, handover=True, whole=part == "when")
