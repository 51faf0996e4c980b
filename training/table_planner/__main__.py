"""Rewrites the shipped weights: python -m training.table_planner CORPUS DATA WORK

DATA holds spider/train.jsonl.gz and wtq/train.jsonl.gz with their sources. WORK keeps indexes and lessons
between runs: delete WORK/lessons after changing the corpus, the actions or the linking.
"""

from __future__ import annotations

import argparse
import json
import pickle
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import torch

from agent.routes.planner.tables import network, verifier
from agent.routes.planner.tables.planner import THRESHOLD
from indices.errors import InputError
from training.table_planner.calibrating import Trial, fit_verifier, shares, trials
from training.table_planner.fitting import fit, vocabulary_of
from training.table_planner.network import Scorer
from training.table_planner.preparing import jobs, lessons_file, prepare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=8)
    given = parser.parse_args()
    torch.manual_seed(0)
    every = jobs(given.corpus, given.data)

    sources = []
    for job in (job for job in every if not job.is_held_out):
        prepare(job, given.corpus, given.work)
        sources.append(pickle.loads(lessons_file(job, given.work).read_bytes()))
    lessons = [lesson for own in sources for lesson in own]
    print(f"{len(lessons):,} lessons on {len(sources):,} sources")
    scorer = Scorer(vocabulary_of(sources), lessons[0].states.shape[1])
    for _ in fit(scorer, lessons, given.epochs, print):
        scorer.save(network.SHIPPED)

    found: list[Trial] = []
    for job in (job for job in every if job.is_held_out):
        with suppress(InputError):
            found += trials(job, given.corpus, given.work, network.shipped())
    weights = fit_verifier(found)
    verifier.SHIPPED.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    by_kind = defaultdict(list)
    for trial in found:
        by_kind[trial.kind].append(trial)
    for kind, own in by_kind.items():
        print(
            "{}: {:,} held-out questions, {:.3f} right and {:.3f} wrong".format(
                kind, len(own), *shares(own, weights, THRESHOLD)
            )
        )


if __name__ == "__main__":
    main()
