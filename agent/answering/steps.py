"""The steps of a complex question: the parts of its plan that others build on, each with its result."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from agent.answering.answer import Step
from indices.errors import InputError
from retriever.graph import Session
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import children

_MOST_STEPS = 5
_MOST_ANSWERS = 5
_LOOKS_UP = (
    n.TimesOf | r.RowTimes | n.Ends | n.Keys | r.RowTerms | e.Value | n.Count | r.RowCount | n.Duration
)
_PASSES_ON = n.Coarse | n.Count | n.Exists | n.Not
"""At the root, these only say how the one result is given."""


def _inner(plan: n.Plan) -> Iterator[n.Plan]:
    for child in children(plan):
        yield from _inner(child)
        if isinstance(child, _LOOKS_UP):
            yield child


def steps_of(plan: n.Plan, session: Session) -> list[Step]:
    """Innermost first. A plan of one step has none."""
    while isinstance(plan, _PASSES_ON):
        plan = children(plan)[0]
    steps = []
    for part in list(dict.fromkeys(_inner(plan)))[:_MOST_STEPS]:
        with suppress(InputError):
            result = session.run(part, 0)
            steps.append(
                Step(
                    reading=result.reading, answers=result.answers[:_MOST_ANSWERS], total=len(result.answers)
                )
            )
    return steps
