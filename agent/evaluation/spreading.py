"""Decides how many processes answer an evaluation's questions, and gives their answers in order."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.evaluation.asking import Asker
from agent.evaluation.output import Record
from agent.evaluation.questions import Question
from agent.evaluation.worker import MismatchError, answering_job
from agent.flow.routes import Routes
from agent.resources import Resources
from indices.errors import InputError
from indices.index import Index
from indices.workers.cluster import cluster
from indices.workers.pool import Pool, in_order
from indices.workers.processes import processes, usable_cores

QUESTIONS_TO_REPAY = 250
"""On a small graph, answering this many takes about as long as a worker takes to start."""
_BATCH = 16
_BATCHES_EACH = 8


@dataclass(frozen=True)
class Spread:
    """`folder` is where a worker opens the index, or None if the agent cannot be made again from there."""

    folder: Path | None = None
    workers: int | None = None
    ray: str | None = None
    prepare: Callable[[], None] | None = None
    """Work to do once before workers start, which each would otherwise do by itself."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"The number of workers must be 1 or more, not {self.workers}.")
        if self.folder is None and (self.ray is not None or (self.workers or 1) > 1):
            raise InputError("Only an agent from `tkgqa.open` can be spread over workers.")


def answers(asker: Asker, questions: Sequence[Question], spread: Spread) -> Generator[Record, None, None]:
    """Closing the generator stops the workers."""
    if not questions:
        return
    resources, done = asker.resources, 0
    asker.load()
    try:
        for record in _from_workers(asker, questions, spread):
            done += 1
            yield record
    except MismatchError as error:
        if spread.ray is not None and not _has_changed(resources):
            advice = "Every node needs this version of tkgqa, and the same index at the same path."
            raise InputError(f"{error} {advice}") from error
        going_on = "The other questions are answered in this process, from the index as it was opened."
        warnings.warn(f"{error} {going_on}", stacklevel=1)
    yield from map(asker, questions[done:])


def _from_workers(asker: Asker, questions: Sequence[Question], spread: Spread) -> Iterator[Record]:
    """Gives nothing if this process is to answer alone."""
    resources, folder = asker.resources, spread.folder
    if folder is None:
        return
    with_model = resources.settings.llm_url is not None
    most = min(len(questions), resources.settings.llm_concurrency) if with_model else len(questions)

    def through(pool: Pool, workers: int) -> Iterator[Record]:
        if spread.prepare:
            spread.prepare()
        # An answer that a model was paid for is written down at once.
        batch = 1 if with_model else max(1, min(_BATCH, len(questions) // (_BATCHES_EACH * workers)))
        return in_order(pool, answering_job(asker, folder, workers), questions, batch, workers)

    if spread.ray is not None:
        with cluster(spread.ray) as nodes:
            yield from through(nodes, min(most, spread.workers or nodes.size))
    elif (workers := min(most, spread.workers or default_workers(resources, len(questions)))) > 1:
        with processes(workers) as local:
            yield from through(local, workers)


def default_workers(resources: Resources, questions: int) -> int:
    """One where more would only crowd an endpoint, or each load a network that uses every core or a GPU."""
    cards, routes = resources.index.parts.cards(), Routes(resources).names()
    runs_torch = any(card.extra for card in cards.values()) and bool({"sparql", "predict"} & set(routes))
    if resources.index.endpoint or runs_torch:
        return 1
    return max(1, min(usable_cores(), questions // QUESTIONS_TO_REPAY))


def _has_changed(resources: Resources) -> bool:
    index = resources.index
    try:
        now = Index.open(index.path, resources.settings.encoder).at(resources.settings.known_at)
        return now.parts.revision != index.parts.revision
    except InputError:
        return True
