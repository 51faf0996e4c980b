"""Which route gets a question next, and whose answer the user gets."""

from __future__ import annotations

from agent.answering.answer import Answer
from agent.flow.routes import Leg
from agent.flow.state import Context
from agent.routes.protocol import Attempt, Earlier
from agent.understanding.turn import Turn


def next_leg(turn: Turn, attempts: Earlier, context: Context) -> Leg | None:
    """An empty result is an answer. Only `predict`, or the model's own reading, may follow it."""
    itinerary, taken = context.itinerary, dict(attempts)
    left = [leg for leg in itinerary.legs if leg not in taken]
    if (
        "read" in itinerary.legs
        and "read" not in taken
        and not attempts
        and context.routes.reading().is_summary(turn)
    ):
        return "read"
    if not attempts:
        return left[0]
    name, last = attempts[-1]
    if name == "plan" and "model" in left and not (last.decision and last.decision.is_sure):
        return "model"
    left = [leg for leg in left if leg != "model" or "plan" in left]
    is_summary = attempts[0][0] == "read" and itinerary.legs[0] != "read"
    is_empty = any(own.answer.status == "no_facts" for own in _standing(attempts))
    if is_empty or is_summary or (last.is_final and not itinerary.is_named):
        left = [leg for leg in left if leg == "predict"]
    elif itinerary.reads_only_summaries:
        left = [leg for leg in left if leg != "read"]
    return left[0] if left and last.answer.status in ("not_understood", "no_facts") else None


def _standing(attempts: Earlier) -> list[Attempt]:
    """The model has seen the local planner's attempt, so its own takes that one's place."""
    names = [name for name, _ in attempts]
    return [own for name, own in attempts if name != "plan" or "model" not in names]


def best(attempts: Earlier) -> Answer:
    """If no route understood, one that can offer readings or name the words at fault says most."""
    tried = [own.answer for own in _standing(attempts)]
    if tried[-1].status != "not_understood":
        return tried[-1]
    empty = [found for found in tried if found.status == "no_facts"]
    return [*empty, *(found for found in tried if found.choices or found.unplaced), tried[-1]][0]
