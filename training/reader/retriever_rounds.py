"""`train retriever`, and the retriever's loop of self-improvement."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agent.evaluation.questions import Question
from agent.resources import Resources
from agent.routes.read.finder import Finder
from indices.encoder import Encoder
from indices.errors import InputError
from indices.groups.embedding import embed_into
from indices.groups.encoders import TUNED, torch_twin
from indices.groups.store import PART, FactGroups, card_of
from indices.parts import Card
from indices.progress import Progress
from training import runs
from training.folders import digest, run_folder
from training.reader.distill import Distiller, share_right
from training.reader.retriever import tune
from training.reader.rounds import improve
from training.reader.traces import Trace, read_traces
from training.recipe import Recipe


class _Retriever(NamedTuple):
    finder: Finder
    weights: str
    """The sentence-transformers model that the next round starts from."""
    folder: Path | None = None
    figures: runs.Figures | None = None


class RetrieverTraining:
    def __init__(
        self, resources: Resources, recipe: Recipe, base: str | None, work: Path, progress: Progress
    ) -> None:
        self._resources, self._index = resources, resources.index
        self._recipe = recipe
        self._progress = progress
        finder = Finder.of(resources)
        if (weights := base or torch_twin(finder.search.groups.encoder)) is None:
            raise InputError(
                "The index's encoder has only ONNX weights. Name its original with --base-model."
            )
        self._start = _Retriever(finder, weights)
        self._work = work

    def once(self, questions: Sequence[Question]) -> runs.Figures:
        folder = self._folder(questions)
        tuned = self._round(self._start, questions, folder / "round-1")
        self._keep(tuned, folder)
        return tuned.figures or {}

    def while_better(
        self, questions: Sequence[Question], valid: Sequence[Question], rounds: int
    ) -> runs.Figures:
        """A round is judged by the share of `valid` that the teacher answers from what it retrieves."""
        asked = digest(questions, valid, rounds, self._recipe.retriever, self._recipe.seed)
        if (card := self._index.parts.cards().get(TUNED)) and card.details.get("improved_on") == asked:
            return {name: card.details[name] for name in ("validation", "best_round")}
        folder = self._folder([*questions, *valid])
        found = improve(
            self._start,
            lambda last, number: self._round(last, questions, folder / f"round-{number}"),
            lambda model, number: share_right(self._traces(model, valid, folder / f"valid-{number}.jsonl")),
            rounds,
        )
        figures = {"validation": [round(score, 4) for score in found.scores], "best_round": found.round}
        self._keep(found.best._replace(figures=figures | {"improved_on": asked}), folder)
        return figures

    def _folder(self, questions: Sequence[Question]) -> Path:
        run = Distiller(self._resources, self._start.finder, self._recipe.seed).run
        return run_folder(
            self._work, "retriever", run, self._start.weights, self._recipe.retriever, questions
        )

    def _traces(self, model: _Retriever, questions: Sequence[Question], file: Path) -> list[Trace]:
        with runs.leading(self._recipe) as leads:
            if leads:
                Distiller(self._resources, model.finder, self._recipe.seed).write(
                    questions, file, self._progress
                )
        return read_traces([file])

    def _round(self, last: _Retriever, questions: Sequence[Question], folder: Path) -> _Retriever:
        traces = self._traces(last, questions, folder / "traces.jsonl")
        figures = tune(self._index, traces, last.weights, self._recipe, folder)
        encoder = Encoder(str(folder / "encoder"))
        with runs.leading(self._recipe) as leads:
            if leads:
                embed_into(folder, self._index, encoder, self._recipe.device, self._progress)
        finder = Finder(self._index, FactGroups(folder / PART, encoder), last.finder.knowledge)
        return _Retriever(finder, encoder.name, folder, figures)

    def _keep(self, best: _Retriever, folder: Path) -> None:
        """Stores the encoder and its vectors in one change, and clears the work but for its metrics."""
        index = self._index
        runs.processes(self._recipe).wait_for_everyone()
        with runs.leading(self._recipe) as leads:
            if leads and best.folder:
                details = {name: value for name, value in (best.figures or {}).items() if name != "metrics"}
                card = Card(1, 1, index.encoder.name, index.version, details=details)
                groups = best.finder.search.groups
                index.attach_all(
                    {
                        TUNED: (best.folder / "encoder", card),
                        PART: (best.folder / PART, card_of(index, groups)),
                    }
                )
                for heavy in [path for path in folder.glob("round-*/*") if path.is_dir()]:
                    shutil.rmtree(heavy, ignore_errors=True)
