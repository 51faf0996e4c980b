"""Marks a prediction in every field of an answer that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from agent.answering.answer import Answer, Prediction
from agent.answering.results import without_notes
from agent.answering.wording import listed, noted, score, sentence, worth_showing
from indices.text import fold

_TOLD = 5
NOTHING_KNOWN = {
    "answers": [],
    "answer_ids": [],
    "evidence": [],
    "evidence_total": 0,
    "nearby": [],
    "notes": [],
}
_CHOSEN = "a model chose among the predictions"


def chosen(answer: Answer, names: Sequence[str], among: int) -> Answer | None:
    """With only those of its first predictions that a model named, if it named any."""
    offered = {fold(one.answer): one for one in reversed(answer.predictions[:among])}
    picked = [offered[name] for name in dict.fromkeys(map(fold, names)) if name in offered]
    if not picked or answer.status != "predicted":
        return None
    return marked(answer.model_copy(update=NOTHING_KNOWN), picked, [*answer.notes, _CHOSEN])


def marked(exact: Answer, predictions: list[Prediction], notes: Sequence[str]) -> Answer:
    notes, text, known = list(dict.fromkeys([*exact.notes, *notes])), without_notes(exact), len(exact.answers)
    update: dict[str, Any] = {}
    if predictions:
        told = listed(
            [f"{one.answer} ({score(one.score)})" for one in worth_showing(predictions, _TOLD)], _TOLD
        )
        text = sentence(
            f"{text} Also predicted, not known: {told}" if known else f"Predicted, not known: {told}"
        )
        update = {
            "status": "answered" if known else "predicted",
            "answers": [*exact.answers, *(one.answer for one in predictions)],
            "answer_ids": [*exact.answer_ids, *(one.answer_id for one in predictions)],
            "scores": [1.0] * known + [one.score for one in predictions],
            "predicted": [False] * known + [True] * len(predictions),
            "predictions": predictions,
            "nearby": [],
        }
    return exact.model_copy(update=update | {"text": noted(text, notes), "notes": notes})
