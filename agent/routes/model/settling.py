"""Weighs the model's answer against the local planner's. docs/benchmarks.md has how right each band is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.offers import offer_of, with_offers
from agent.answering.results import with_note
from agent.llm.quoting import as_data
from agent.routes.protocol import Attempt
from agent.understanding.decision import Choice
from agent.understanding.turn import Turn
from indices.text import fold

AGREED, ALONE, ASSUMED, DISPUTED = 0.99, 0.92, 0.85, 0.8
UNFIT = "I could not read the question, and the model is not trusted to, as it failed `tkgqa check-model`."

_CONFIDENT = 0.9
"""From here on, a local answer is shown to a model that disagrees, and stands if the model fails."""


def _answer_of(local: Attempt | None) -> Answer | None:
    return local.answer if local and local.answer.status in ("answered", "no_facts") else None


def agree(one: Answer, other: Answer) -> bool:
    def cells(answer: Answer) -> set[frozenset[str]]:
        rows = answer.table.rows if answer.table else [[own] for own in answer.answers]
        return {frozenset(map(_plain, row)) for row in rows}

    return cells(one) == cells(other)


def _plain(cell: object) -> str:
    try:
        return f"{float(str(cell)):.9g}"
    except ValueError:
        return fold(str(cell))


def rival(answer: Answer, local: Attempt | None) -> str | None:
    """What to tell a model whose answer a confident local one contradicts. It is shown no result."""
    other = _answer_of(local)
    if other is None or other.confidence < _CONFIDENT or agree(answer, other):
        return None
    return (
        f"Another reader's plan gives a different result: {other.plan}\n"
        f"It reads {as_data(other.reading or '')}.\n"
        "Send whichever query says what the question says, or call offer_choices if both do."
    )


def settled(answer: Answer, local: Attempt | None, is_assumed: bool) -> Attempt:
    other = _answer_of(local)
    if other is not None and agree(answer, other):
        # Raw SQL has no reading and no evidence.
        answer, confidence = answer if answer.reading else other, max(AGREED, other.confidence)
    elif other is not None and other.confidence >= _CONFIDENT:
        confidence = DISPUTED
    else:
        confidence = ASSUMED if is_assumed else ALONE
    return Attempt(answer=answer.model_copy(update={"confidence": confidence}), is_final=True)


def declined(
    turn: Turn,
    local: Attempt | None,
    cause: str,
    route: str,
    choices: Sequence[Choice] = (),
    unplaced: Sequence[str] = (),
) -> Attempt:
    """The local planner's reading is offered beside the model's."""
    answer = declines.refused(turn.text, cause, route).model_copy(update={"unplaced": list(unplaced)})
    if local is not None:
        own = local.answer
        offers = (
            own.choices if own.status == "not_understood" else offer_of(own, "the model did not confirm it")
        )
        choices = [*choices, *offers]
        answer = answer.model_copy(
            update={"unplaced": answer.unplaced or own.unplaced, "nearest": own.nearest}
        )
    return Attempt(answer=with_offers(answer, choices))


def unconfirmed(local: Attempt | None, cause: str) -> Attempt | None:
    """A confident local answer, for when the model gives none through a fault of its own."""
    if local is None or (answer := _answer_of(local)) is None or answer.confidence < _CONFIDENT:
        return None
    return replace(local, answer=with_note(answer, f"the model did not check this. {cause.rstrip('.')}"))


def failed(
    turn: Turn,
    local: Attempt | None,
    cause: str,
    route: str,
    choices: Sequence[Choice] = (),
    unplaced: Sequence[str] = (),
) -> Attempt:
    if local is not None and local.answer.status == "ambiguous":
        return local
    return unconfirmed(local, cause) or declined(turn, local, cause, route, choices, unplaced)
