"""Running the planner over examples, on every core, to gather what the two models are fitted to."""

from __future__ import annotations

import gc
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

from loky import cpu_count, get_reusable_executor

from agent.routes.planner.confidence import trust_signals
from agent.routes.planner.guards import dropped
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.search import WIDTH, Reading, search
from agent.routes.planner.workspace import Workspace
from agent.understanding.linked import Guide, link
from agent.understanding.loading import knowledge_of
from agent.understanding.weights import Weights
from indices.errors import InputError
from indices.index import Index
from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from training.planner import spoiling
from training.planner.contests import Contest
from training.planner.example import RIGHT, UNJUDGED, Example, is_right, labels, vocabulary

Found = TypeVar("Found")

_READINGS = 24
_SLACKS = (2.0, 9.0)
_BATCH = 60
_MOST_WORKERS = 8
_SPOILED_SHARE = 0.2
_UNKNOWN_SHARE = 0.06


class Verdict(NamedTuple):
    """The signals of a question's best reading, and whether it was right."""

    example: Example
    signals: list[str] | None
    right: bool
    empty: bool
    spoiled: bool = False


@lru_cache(maxsize=1)
def _open(index: Path, weights: Path) -> LocalPlanner:
    return LocalPlanner(knowledge_of(LocalGraph(Index.open(index)), weights), threshold=0.0)


def _workspace(planner: LocalPlanner, example: Example, slack: float = 0, guided: bool = False) -> Workspace:
    graph = planner.knowledge.graph
    session = graph.session(example.as_of)
    guide = None
    if guided and example.plan:
        terms, relations = vocabulary(graph, example.plan)
        guide = Guide(terms, any(isinstance(node, n.Named) for node in walk(example.plan)), sorted(relations))
    context = planner.recall(example.history, example.as_of, session, ())
    linked = link(planner.knowledge, planner.classify(example.question, example.as_of), context, (), guide)
    return Workspace(planner.knowledge, linked, session, slack)


def _contest(planner: LocalPlanner, example: Example) -> tuple[Contest, Workspace, Reading] | None:
    """The contest, with the best of its right readings. None if the search finds no right one."""
    graph = planner.knowledge.graph
    entries: list[tuple[Workspace, Reading]] = []
    for second_try in (False, True):
        space = _workspace(planner, example, _SLACKS[second_try], guided=second_try)
        wide = 2 if second_try and example.plan is None else 1
        entries += [(space, reading) for reading in search(space, wide * WIDTH, wide * _READINGS)]
        marks = labels(graph, space.session, example, [reading.plan for _, reading in entries])
        if RIGHT in marks:
            break
    if RIGHT not in marks:
        return None
    numbers: dict[tuple[str, ...], int] = {}
    readings = []
    for (space, reading), label in zip(entries, marks, strict=True):
        if label != UNJUDGED:
            left = space.linked.leftovers.factors(reading.mask, reading.clause.relations).values()
            readings.append([numbers.setdefault(f.signals, len(numbers)) for f in (*reading.factors, *left)])
    right = [label == RIGHT for label in marks if label != UNJUDGED]
    asked = (*example.history, example.question)
    return Contest(example.index, asked, list(numbers), readings, right), *entries[marks.index(RIGHT)]


def _spoiled(space: Workspace, example: Example, reading: Reading, random: Random) -> Example | None:
    if example.history or random.random() >= _SPOILED_SHARE:
        return None
    dated = spoiling.other_date(space, example, reading, random) if random.random() < 0.7 else None
    return dated or spoiling.other_name(space, example, reading, random)


def contests(planner: LocalPlanner, example: Example, random: Random) -> list[Contest]:
    found = _contest(planner, example) if example.plan or example.answers else None
    if found is None:
        return []
    contest, space, reading = found
    spoiled = _spoiled(space, example, reading, random)
    second = _contest(planner, spoiled) if spoiled else None
    return [contest, second[0]] if second else [contest]


def _verdict(planner: LocalPlanner, example: Example) -> tuple[Verdict, Workspace, Reading | None]:
    space = _workspace(planner, example)
    readings = search(space)
    if not readings or dropped(space, readings[0]):
        return Verdict(example, None, False, True), space, None
    best = readings[0]
    right = is_right(planner.knowledge.graph, space.session, example, best.plan)
    return (
        Verdict(example, trust_signals(space, readings), right, not space.session.size(best.plan)),
        space,
        best,
    )


def verdicts(planner: LocalPlanner, example: Example, random: Random) -> list[Verdict]:
    verdict, space, best = _verdict(planner, example)
    if not (verdict.right and best):
        return [verdict]
    variants = [_spoiled(space, example, best, random)]
    if random.random() < _UNKNOWN_SHARE:
        variants.append(spoiling.unknown_name(space, example, best, random))
    return [
        verdict,
        *(_verdict(planner, variant)[0]._replace(spoiled=True) for variant in variants if variant),
    ]


def _run(
    job: Callable[[LocalPlanner, Example, Random], list[Found]],
    weights: Path,
    seed: int,
    deadline: float,
    batch: Sequence[Example],
) -> list[Found]:
    found: list[Found] = []
    for example in batch:
        if time.time() > deadline:
            break
        try:
            found += job(_open(example.index, weights), example, Random(f"{seed} {example.question}"))
        except InputError:
            continue  # an impossible date, or a plan that ran past the time limit
    return found


def _workers() -> Executor:
    """A process a core, each with one thread and with few pauses to collect garbage."""
    single = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pool: Executor = get_reusable_executor(
        min(cpu_count(), _MOST_WORKERS),
        timeout=120,
        initializer=gc.set_threshold,
        initargs=(50_000,),
        env=single,
    )
    return pool


def collect(
    job: Callable[[LocalPlanner, Example, Random], list[Found]],
    examples: Sequence[Example],
    weights: Weights,
    seed: int,
    report: Callable[[int, int], None],
    deadline: float = float("inf"),
) -> list[Found]:
    """Runs a job on each example that is reached before the deadline, a `time.time()`."""
    batches = [examples[at : at + _BATCH] for at in range(0, len(examples), _BATCH)]
    found: list[Found] = []
    with tempfile.TemporaryDirectory() as folder:
        weights.save(Path(folder))
        run = partial(_run, job, Path(folder), seed, deadline)
        results = _workers().map(run, batches) if len(batches) > 2 else map(run, batches)
        for done, result in enumerate(results, 1):
            found += result
            report(min(done * _BATCH, len(examples)), len(examples))
    return found
