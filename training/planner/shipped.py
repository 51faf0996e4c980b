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

FOLDS = 4
_LEAST_GRAPHS = 2
_PRIOR = {
    "left content": -2.0,
    "left time": -6.0,
    "left title|rare": -2.0,
    "left title|known": -2.0,
    "left pronoun": -1.0,
    "shape exact": 1.5,
    "shape alike": -2.0,
    "loose": -2.0,
    "own name": 1.0,
    "taught": 3.0,
    "has role|name": 1.0,
    "lacks role|open": -2.0,
    "unspoken name": -1.0,
    "unspoken derived": -3.0,
    "bare": -1.0,
    "bare unspoken": -2.0,
    "narrow": -1.0,
    "head names": 1.0,
    "head unasked": -3.0,
    "head outside the main clause": -2.0,
    "left grammar": -2.0,
    "name of grammar": -3.0,
    "inside exact": -3.0,
    "inside whole": -1.0,
    "missing number": -1.0,
    "against grammar": -1.0,
    "against grammar|True": -1.0,
    "crosses": -2.0,
    "anchor outside": -2.0,
    "main inside|False": -2.0,
    "unlinked": -2.0,
    "part unsaid": -1.0,
    "more of the name": 0.5,
    "suits own synonym": 0.5,
    "left time that": -1.0,
    "one of many editions": -1.0,
    "part unsaid that others lack": -0.7,
    "sense without end": -1.0,
    "name used twice": -1.5,
    "repeats the last": -3.0,
    "rarity>30": -0.3,
    "rarity>100": -0.3,
    "rarity>300": -0.3,
    "rarity>1000": -0.3,
}
"""Enough common sense for the first search to find right readings."""


def _spread(found: Contests) -> Callable[[str], float]:
    """A signal must recur in several graphs to get a weight, and one that holds a word in more of them."""
    graphs = Counter(name for names in found.signals_by_graph().values() for name in names)

    def spread(name: str) -> float:
        worded = "~" in name or name.startswith(("left word", "trigger word"))
        if graphs[name] < _LEAST_GRAPHS + 2 * worded:
            return 0.0
        return 0.7

    return spread


def _fit(found: Contests) -> dict[str, float]:
    return fit_ranking(found, _PRIOR, _spread(found))


def train(
    examples: Sequence[Example], rounds: int, seed: int, progress: Progress, start: Weights | None = None
) -> tuple[Weights, list[Verdict]]:
    """The weights, and how each question fared under weights that were fitted without its graph."""
    weights = start or Weights(_PRIOR)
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
