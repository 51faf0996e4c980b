"""Reproduces the shipped weights from the project's corpus: `python -m training.planner.shipped corpus`."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import typer

from agent.planner.weights import SHIPPED, Weights
from agent.terminal.output import progress_bar
from indices.encoder import DEFAULT_ENCODER, Encoder
from retriever.lexicon.vectors import LexiconVectors
from training.planner.collecting import Progress, Verdict, collect, contests, verdicts
from training.planner.contests import Contests
from training.planner.corpus import domains, read_domain
from training.planner.example import Example
from training.planner.fitting import fit_confidence, fit_ranking
from training.planner.priors import COMMON_SENSE

FOLDS = 4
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


def train(
    examples: Sequence[Example], rounds: int, seed: int, progress: Progress, start: Weights | None = None
) -> tuple[Weights, list[Verdict]]:
    """The weights, and how each question fared under weights that were fitted without its graph."""
    weights = start or Weights(COMMON_SENSE)
    found = Contests()
    for turn in range(rounds):
        chosen = examples if turn >= rounds - 2 else examples[turn % 2 :: 2]
        found.add(
            collect(contests, chosen, weights, seed, partial(progress, f"Round {turn + 1} of {rounds}"))
        )
        weights = Weights(_fit(found))
    graphs = sorted({example.index for example in examples})
    judged: list[Verdict] = []
    for fold in range(FOLDS):
        held = set(graphs[fold::FOLDS])
        unaware = Weights(_fit(found.without(held)))
        asked = [example for example in examples if example.index in held]
        judged += collect(
            verdicts, asked, unaware, seed, partial(progress, f"Calibration {fold + 1} of {FOLDS}")
        )
    return Weights(weights.ranking, fit_confidence(judged, {})), judged


def main(corpus: Path, out: Path = SHIPPED, rounds: int = 5, seed: int = 0) -> None:
    """Fit the planner to the graphs under CORPUS, and write its weights and the lexicon's vectors."""
    LexiconVectors.compute(Encoder(DEFAULT_ENCODER)).ship()
    with tempfile.TemporaryDirectory() as work, progress_bar() as progress:
        examples = [e for folder in domains(corpus) for _, e in read_domain(folder, Path(work) / folder.name)]
        weights, judged = train(examples, rounds, seed, progress)
    weights.save(out)
    answerable = [verdict.right for verdict in judged if verdict.example.plan and not verdict.spoiled]
    print(
        f"The best reading is right for {sum(answerable) / len(answerable):.3f} of questions on held-out graphs."
    )


if __name__ == "__main__":
    typer.run(main)
