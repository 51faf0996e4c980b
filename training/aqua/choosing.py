"""Validation: calibrates the reasoner, and chooses between it, soft execution and both."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from agent.routes.predict.networks.aqua import Aqua
from agent.routes.predict.networks.extractor import Signed
from agent.routes.predict.ranking import MOST_READINGS, SURE, Reading, Readings, blended, in_order
from indices.index import Index
from indices.progress import Progress
from indices.time.value import Time
from retriever.execution.arrays import NOTHING
from retriever.local import LocalGraph
from retriever.soft.links import Links
from training.aqua.lessons import Lesson
from training.fitting import Figures, logistic

_MIXED = (0.25, 0.5)


def choose(
    aqua: Aqua, index: Index, lessons: Sequence[Lesson], extracted: Sequence[Signed], progress: Progress
) -> Figures:
    """Sets the design's calibration and shares, and gives Hits@1. A tie goes to the fastest."""
    graph, embeddings = LocalGraph(index), aqua.frozen.embeddings
    likely = [aqua.likely(one.heard, roles) for one, roles in zip(lessons, extracted, strict=True)]
    truths = [
        np.isin(embeddings.terms[own.rows], one.answers) for own, one in zip(likely, lessons, strict=True)
    ]
    weights = logistic(np.concatenate([own.signals for own in likely]), np.concatenate(truths))
    # Whatever a few questions suggest, a higher score must never rank lower.
    aqua.design.calibration = (*np.maximum(weights[:2], 0.01).tolist(), float(weights[2]))
    hits, links = dict.fromkeys((0.0, *_MIXED, 1.0), 0), Links(embeddings)
    for at, (lesson, own) in enumerate(zip(lessons, likely, strict=True)):
        progress("Validating", at, len(lessons))
        found = [Reading(q.plan(graph), chance) for q, chance in aqua.queries(lesson.heard)[:MOST_READINGS]]
        readings = Readings(index, graph.session(Time.today()), links, found)
        for share in hits:
            known = readings.known() if found[0].chance >= SURE and share < 1 else NOTHING
            first, others = in_order(blended(readings.scores, aqua.reasoned(own), share), known, 1)
            hits[share] += bool(np.isin((first + [term for term, _ in others])[:1], lesson.answers).any())
    aqua.design.share = max(hits, key=hits.__getitem__)
    aqua.design.mixed_share = max(_MIXED, key=hits.__getitem__)
    shares = {"soft": 0.0, "aqua": 1.0, "both": aqua.design.mixed_share}
    return {
        "validated": len(lessons),
        "hits_at_1": {name: round(hits[share] / len(lessons), 4) for name, share in shares.items()},
        "predictor": next(name for name, share in shares.items() if share == aqua.design.share),
    }
