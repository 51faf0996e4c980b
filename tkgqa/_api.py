"""The public Python names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from agent import agent as core
from agent.answering.answer import Answer
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from indices.index import Index
from indices.progress import Progress

__all__ = ["Agent", "Answer", "InputError", "index", "open"]


class Agent(core.Agent):
    """Answers questions over one index. Any number of threads may share it. Made by `open` or `index`."""

    def train_planner(
        self,
        questions: Path | str,
        *,
        seed: int = 0,
        minutes: float = 12,
        progress: Progress | None = None,
    ) -> dict[str, float]:
        """Adapt the planner to this graph from questions with answers, and store the result in the index."""
        from agent.evaluation.questions import read_questions
        from training.planner.adapt import train_planner

        self._resources.index.need_facts("Training the planner")
        if not minutes > 0:
            raise InputError(f"The minutes for training must be more than 0, not {minutes}.")
        examples = read_questions(questions)
        if not any(example.answers for example in examples):
            raise InputError(f"No question in {questions} has answers to learn from.")
        built, settings = self._resources.index, self._resources.settings
        figures = train_planner(built, examples, seed=seed, minutes=minutes, progress=progress)
        self._resources = Resources(Index.open(built.path, settings.encoder), settings)
        return figures


def open(directory: Path | str, **settings: Any) -> Agent:
    """An agent over an existing index. Settings given here override the `TKGQA_*` variables."""
    return Agent.open(directory, **settings)


def index(
    files: Path | str | Sequence[Path | str] = (),
    out: Path | str | None = None,
    *,
    endpoint: str | None = None,
    sample: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Agent:
    """Index files, or a SPARQL `endpoint`, in the folder `out`, and give an agent over it.

    The options are `tkgqa index`'s.
    """
    from indices.building import BuildOptions, build_index

    known = [field.name for field in fields(BuildOptions)]
    if unknown := sorted(options.keys() - known):
        raise InputError(f"There is no option {unknown[0]}. There are: {', '.join(known)}.")
    settings = Settings.load(encoder=options.get("encoder") and str(options["encoder"]))
    given = {name: _option(name, value) for name, value in options.items() if value is not None}
    if settings.encoder:
        given["encoder"] = settings.encoder
    paths = [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
    if out is None:
        raise InputError("Give the folder for the index as `out`.")
    if endpoint is None:
        if sample is not None:
            raise InputError("--sample goes with --endpoint.")
        return Agent(Resources(build_index(paths, Path(out), BuildOptions(**given), progress), settings))
    if paths:
        raise InputError("Give files or --endpoint, not both.")

    from retriever.remote.indexing import index_endpoint
    from retriever.sparql.engine import Limits

    limits = Limits(settings.max_query_length, settings.max_query_memory)
    built = index_endpoint(endpoint, Path(out), BuildOptions(**given), sample, progress, limits)
    return Agent(Resources(built, settings))


def _option(name: str, value: Any) -> Any:
    if name == "labels":
        return Path(value)
    if name not in ("open_end", "types", "languages"):
        return value
    if isinstance(value, Mapping):
        return tuple(f"{relation}={kind}" for relation, kind in value.items())
    return (value,) if isinstance(value, str) else tuple(value)
