"""Adapting the planner to one graph from questions and answers alone."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from agent.evaluation.questions import Question
from agent.understanding.weights import FEATURES, Weights
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card
from indices.progress import Progress
from indices.time.value import Time
from training.planner.collecting import collect, contests, verdicts
from training.planner.contests import Contests
from training.planner.example import Example
from training.planner.fitting import fit_confidence, fit_ranking

PART = "planner"
_ROUNDS = ((600, 0.08), (1500, 0.2), (4000, 0.4), (12000, 0.78))
"""For each round, the most questions that it reads and the share of the time by which it must end."""
_CALIBRATION = (2500, 0.95)
_LEAST_TO_CALIBRATE = 100


def _spread(name: str) -> float:
    return 1.0 if name.startswith("@") else 0.6


def train_planner(
    index: Index,
    questions: Sequence[Question],
    *,
    seed: int = 0,
    minutes: float = 12,
    progress: Progress | None = None,
) -> dict[str, float]:
    """Fits the planner, starting from the shipped weights, and stores it in the index.

    Each round searches with the weights of the last, and takes the readings that give a question's
    answers as the right ones. Confidence is fitted to questions that no round has seen.
    """
    began, report = time.time(), progress or (lambda *_: None)
    examples = [
        Example(index.path.resolve(), q.question, q.history, q.as_of or Time.today(), q.answers)
        for q in questions
        if q.answers is not None
    ]
    Random(seed).shuffle(examples)
    reserved = min(len(examples) // 6, _CALIBRATION[0]) if len(examples) >= _LEAST_TO_CALIBRATE else 0
    held, pool = examples[:reserved], examples[reserved:]
    shipped = Weights.load()
    weights = Weights(shipped.ranking, shipped.confidence, adapted=True)
    found = Contests()
    start = 0
    for turn, (size, share) in enumerate(_ROUNDS, 1):
        chosen = (pool[start:] + pool[:start])[:size]
        start = (start + size) % len(pool)
        stage = partial(report, f"Round {turn} of {len(_ROUNDS)}")
        found.add(collect(contests, chosen, weights, seed, stage, began + 60 * minutes * share))
        weights = Weights(fit_ranking(found, shipped.ranking, _spread), shipped.confidence, adapted=True)
    if not found.readings:
        raise InputError(
            "No reading of any question gave its answers in the time allowed, so there is nothing to learn"
            " from. Check that the questions belong to this graph, and that it spells their answers alike."
        )
    judged = collect(
        verdicts, held, weights, seed, partial(report, "Calibration"), began + 60 * minutes * _CALIBRATION[1]
    )
    weights = Weights(weights.ranking, fit_confidence(judged, shipped.confidence), adapted=True)
    figures = {
        "questions": len(examples),
        "learned_from": len(found.readings),
        "seconds": round(time.time() - began, 1),
    }
    if right := [verdict.right for verdict in judged if verdict.example.answers and not verdict.spoiled]:
        figures["held_out_right"] = round(sum(right) / len(right), 3)
    with tempfile.TemporaryDirectory() as folder:
        weights.save(Path(folder))
        index.attach(
            PART, Path(folder), Card(1, FEATURES, index.encoder.name, index.version, details=dict(figures))
        )
    return figures
