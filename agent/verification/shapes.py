"""Doubts a generated query whose shape is not the one that the question calls for."""

from __future__ import annotations

from agent.answering.answer import Answer
from agent.answering.results import with_note
from agent.understanding.shapes.prior import ShapePrior
from retriever.plan.parser import parse
from retriever.plan.shapes import DESCRIPTIONS, shape_of
from retriever.sparql.shapes import shape_of_query

_SURE = 0.8


def flagged(answer: Answer, prior: ShapePrior) -> Answer:
    """With a note and less confidence, if the prior is sure of another shape."""
    own = shape_of(parse(answer.plan, 200)) if answer.plan else shape_of_query(answer.sparql or "")
    if own is None:
        return answer
    wanted, chance = max(prior.chances(answer.question).items(), key=lambda item: item[1])
    if wanted == own or chance < _SURE:
        return answer
    note = f"the query has {DESCRIPTIONS[own]}, and the question seems to ask for {DESCRIPTIONS[wanted]}"
    return with_note(answer, note).model_copy(update={"confidence": round(answer.confidence / 2, 4)})
