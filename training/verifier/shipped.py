"""Reproduces the shipped verifier from the project's corpus: `python -m training.verifier.shipped corpus`."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import typer

from agent.routes.planner.deciding import THRESHOLD
from agent.terminal.output import progress_bar
from agent.understanding.loading import knowledge_of
from agent.verification.learned.claims import Wording, claims
from agent.verification.learned.network import SHIPPED
from indices.encoder import Vectors
from indices.index import Index
from retriever.local import LocalGraph
from training.planner.corpus import domains
from training.verifier.cases import Case, cases_of
from training.verifier.fitting import Sample, fit
from training.verifier.material import read_material


def samples_of(graph: str, cases: Sequence[Case]) -> Iterator[Sample]:
    for index, own in groupby(cases, lambda case: case.folder):
        knowledge = knowledge_of(LocalGraph(Index.open(index)))
        for _, source, question, candidate, is_right, is_refused, changed in own:
            made = claims(wording := Wording(knowledge, question), candidate)
            vectors = np.stack([wording.own_vector(claim.tokens) for claim in made]).astype(np.float16)
            signals = [list(map(sys.intern, claim.signals)) for claim in made]
            suspects = [bool(claim.tokens & changed) for claim in made]
            suspects = suspects if any(suspects) else [True] * len(made)
            yield Sample(graph, source, signals, vectors, suspects, candidate.prior, is_right, is_refused)


def report(samples: Sequence[Sample], confidences: Vectors, threshold: float) -> Iterator[str]:
    yield f"On held-out graphs, the share of readings that pass at {threshold}:"
    passed: dict[tuple[bool, str], list[bool]] = {}
    for sample, confidence in zip(samples, confidences, strict=True):
        passed.setdefault((sample.is_right, sample.source), []).append(
            confidence >= threshold and not sample.is_refused
        )
    for (is_right, source), own in sorted(passed.items()):
        yield f"{'right' if is_right else 'wrong'}  {source:<18}{len(own):>6}{np.mean(own):7.2f}"


def main(corpus: Path, out: Path = SHIPPED, seed: int = 0) -> None:
    """Fit the verifier to the graphs under CORPUS and to variants of their questions."""
    material, folders = read_material(corpus), domains(corpus)
    samples: list[Sample] = []
    with tempfile.TemporaryDirectory() as work, progress_bar() as progress:
        for done, folder in enumerate(folders):
            progress("Reading", done, len(folders))
            samples += samples_of(folder.name, cases_of(folder, Path(work), material, seed))
    network, confidences = fit(samples, seed)
    network.save(out)
    print("\n".join(report(samples, confidences, THRESHOLD)))


if __name__ == "__main__":
    typer.run(main)
