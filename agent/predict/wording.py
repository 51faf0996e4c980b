"""Answers with predictions. A prediction is marked in every field that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from agent.answering.answer import Answer, PredictedLink, Prediction
from agent.answering.results import without_notes
from agent.answering.wording import listed, noted, score, sentence, worth_showing
from agent.settings import Settings
from indices.index import Index
from indices.text import fold
from retriever.execution.session import LocalSession

if TYPE_CHECKING:
    from agent.predict.ranking import Readings

_TOLD = 5
_NOTHING_KNOWN = {
    "answers": [],
    "answer_ids": [],
    "evidence": [],
    "evidence_total": 0,
    "nearby": [],
    "notes": [],
}
_CHOSEN = "a model chose among the predictions"


def with_predictions(
    exact: Answer,
    likely: Sequence[tuple[int, float]],
    readings: Readings,
    index: Index,
    session: LocalSession,
    settings: Settings,
    notes: Sequence[str],
    known: Sequence[int] | None = None,
) -> Answer:
    """`exact` is the answer from known facts. `known` reorders its terms, or is empty to drop them."""
    name, key, cite = index.terms.name, index.terms.key, cache(lambda row: session.cite([row])[0])
    predictions = []
    for (term, chance), support in zip(likely, readings.supports([term for term, _ in likely]), strict=True):
        links = [
            PredictedLink(
                subject=name(link.subject),
                relation=index.relations.name(link.relation),
                object=name(link.object),
                score=_rounded(link.score),
            )
            for link in support
            if link.row < 0
        ]
        facts = [cite(link.row) for link in support if link.row >= 0]
        predictions.append(
            Prediction(
                answer=name(term), answer_id=key(term), score=_rounded(chance), facts=facts, links=links
            )
        )
    if known:
        names = list(map(name, known))
        text = noted(sentence(listed(names, settings.max_names)), exact.notes)
        exact = exact.model_copy(update={"answers": names, "answer_ids": list(map(key, known)), "text": text})
    elif known is not None and exact.answers:
        exact = exact.model_copy(update=_NOTHING_KNOWN)
    return _marked(exact, predictions, notes)


def chosen(answer: Answer, names: Sequence[str], among: int) -> Answer | None:
    """With only those of its first predictions that a model named, if it named any."""
    offered = {fold(one.answer): one for one in reversed(answer.predictions[:among])}
    picked = [offered[name] for name in dict.fromkeys(map(fold, names)) if name in offered]
    if not picked or answer.status != "predicted":
        return None
    return _marked(answer.model_copy(update=_NOTHING_KNOWN), picked, [*answer.notes, _CHOSEN])


def _marked(exact: Answer, predictions: list[Prediction], notes: Sequence[str]) -> Answer:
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


def _rounded(chance: float) -> float:
    return float(f"{chance:.3g}")
