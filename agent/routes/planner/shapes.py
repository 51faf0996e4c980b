"""Reranks the planner's readings by the shape of query that the question seems to call for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from agent.routes.planner.search import Reading
from agent.understanding.shapes.prior import Chances
from retriever.plan.shapes import shape_of

_LEAST = 0.02


def reranked(ranked: Sequence[Reading], chances: Chances, weight: float) -> list[Reading]:
    """A reading of a less likely shape loses score. One of none of the five is left as it is."""
    best = max(chances.values())

    def loss(shape: str | None) -> float:
        return -math.log(max(chances[shape] / best, _LEAST)) if shape else 0.0

    scored = [replace(one, score=one.score - weight * loss(shape_of(one.plan))) for one in ranked]
    return sorted(scored, key=lambda one: -one.score)
