"""Answers with predictions. A prediction is marked in every field that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from agent.answering.answer import Answer, PredictedLink, Prediction
from agent.answering.predictions import NOTHING_KNOWN, marked
from agent.answering.wording import listed, noted, sentence
from agent.settings import Settings
from indices.index import Index
from retriever.execution.session import LocalSession

if TYPE_CHECKING:
    from agent.routes.predict.ranking import Readings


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
        exact = exact.model_copy(update=NOTHING_KNOWN)
    return marked(exact, predictions, notes)


def _rounded(chance: float) -> float:
    return float(f"{chance:.3g}")
