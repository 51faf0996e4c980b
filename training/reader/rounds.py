"""The loop of self-improvement (SHRA C.5): go on while validation improves, and keep the best round."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

Model = TypeVar("Model")


class Improved(NamedTuple, Generic[Model]):
    best: Model
    round: int
    """0 if no round did better than the start."""
    scores: list[float]


def improve(
    start: Model, step: Callable[[Model, int], Model], score: Callable[[Model, int], float], rounds: int
) -> Improved[Model]:
    best, scores = start, [score(start, 0)]
    for number in range(1, rounds + 1):
        scores.append(score(model := step(best, number), number))
        if scores[-1] <= scores[-2]:
            return Improved(best, number - 1, scores)
        best = model
    return Improved(best, rounds, scores)
