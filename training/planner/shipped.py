"""Reproduces the shipped weights from the project's corpus: `python -m training.planner.shipped corpus`."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import typer

from agent.terminal.output import progress_bar
from agent.understanding.weights import SHIPPED, Weights
from indices.encoder import DEFAULT_ENCODER, Encoder
from indices.progress import Progress
from retriever.lexicon.vectors import LexiconVectors
from training.planner.collecting import Verdict, collect, contests, verdicts
from training.planner.contests import Contests
from training.planner.corpus import domains, read_domain, with_a_gap
from training.planner.example import Example
from training.planner.fitting import fit_confidence, fit_ranking
from training.planner.priors import COMMON_SENSE

FOLDS = 4
_ROUNDS = ((0, 16), (1, 8), (2, 4), (1, 2), (0, 2), (1, 2), (0, 2))
"""The first question that each round reads, and its step through the rest."""
_LEAST_GRAPHS = 2


def _spread(found: Contests) -> Callable[[str], float]:
    """A signal must recur in several graphs to get a weight, and one that holds a word in more of them.

    A general signal may move further than one that is tied to a word or a setting.
    """
    graphs = Counter(name for names in found.signals_by_graph().values() for name in names)

    def spread(name: str) -> float:
        worded = "~" in name or name.startswith(("left word", "trigger word"))
        if graphs[name] < _LEAST_GRAPHS + 2 * worded:
            return 0.0
        return 0.55 if worded or "|" in name else 1.15

    return spread


def _fit(found: Contests) -> dict[str, float]:
    return fit_ranking(found, COMMON_SENSE, _spread(found))


def _calibrate(
    found: Contests, by_graph: Sequence[Sequence[Example]], seed: int, progress: Progress
) -> list[Verdict]:
    """How each question fares under weights that were fitted without its graph."""
    judged: list[Verdict] = []
    for fold in range(FOLDS):
        asked = [example for examples in by_graph[fold::FOLDS] for example in examples]
        unaware = Weights(_fit(found.without({example.index for example in asked})))
        judged += collect(
            verdicts, asked, unaware, seed, partial(progress, f"Calibration {fold + 1} of {FOLDS}")
        )
    return judged


def train(corpus: Path, work: Path, seed: int, progress: Progress) -> tuple[Weights, list[Verdict]]:
    by_graph = [[e for _, e in read_domain(folder, work / folder.name)] for folder in domains(corpus)]
    examples = [example for own in by_graph for example in own]
    weights, found = Weights(COMMON_SENSE), Contests()
    for turn, (first, step) in enumerate(_ROUNDS, 1):
        stage = partial(progress, f"Round {turn} of {len(_ROUNDS)}")
        found.add(collect(contests, examples[first::step], weights, seed, stage))
        weights = Weights(_fit(found))
    random = Random(seed)
    for folder, own in zip(domains(corpus), by_graph, strict=True):
        own += with_a_gap(folder, own, work / f"{folder.name}-gap", random)
    judged = _calibrate(found, by_graph, seed, progress)
    return Weights(weights.ranking, fit_confidence(judged, {})), judged


def main(corpus: Path, out: Path = SHIPPED, seed: int = 0) -> None:
    """Fit the planner to the graphs under CORPUS, and write its weights and the lexicon's vectors."""
    LexiconVectors.compute(Encoder(DEFAULT_ENCODER)).ship()
    with tempfile.TemporaryDirectory() as work, progress_bar() as progress:
        weights, judged = train(corpus, Path(work), seed, progress)
    weights.save(out)
    answerable = [verdict.right for verdict in judged if verdict.example.plan and not verdict.spoiled]
    print(f"On held-out graphs the best reading is right for {fmean(answerable):.3f} of the questions.")


if __name__ == "__main__":
    typer.run(main)
