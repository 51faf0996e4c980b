"""The trainers of the read route that work on an index. Each embeds its facts first, if that is not done."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.evaluation.questions import Question, read_questions
from agent.resources import Resources
from agent.routes.read.finder import Finder
from agent.settings import Settings
from indices.errors import InputError
from indices.groups.embedding import embed_facts
from indices.index import Index
from indices.progress import Progress
from training.folders import run_folder
from training.reader.distill import Distiller, answered, share_right
from training.reader.traces import Trace, read_traces
from training.recipe import Recipe
from training.stored import check_target

if TYPE_CHECKING:
    from training.reader.retriever_rounds import RetrieverTraining

_HELD_OUT = 5


class Job:
    # What needs torch is imported by the methods that use it, so that `distill` runs without.

    def __init__(self, directory: Path, given: dict[str, Any], work: Path | None, progress: Progress) -> None:
        self._directory = directory
        self._settings = Settings.load(**given)
        self._work = work or self._settings.work
        self._progress = progress
        self._open()

    def distill(self, questions: Path, out: Path, limit: int, seed: int, device: str) -> dict[str, Any]:
        chosen = answered(read_questions(questions), seed, limit)
        self._embed(device)
        resources = self._open()
        traces = Distiller(resources, Finder.of(resources), seed).write(chosen, out, self._progress)
        kept = sum(trace.completion is not None for trace in traces)
        if not kept:
            raise InputError(
                "No trace was kept. The teacher must reason, in <think> or in a field of its own, "
                "and give the right answers in <answer>."
            )
        return {
            "questions": len(chosen),
            "traces_kept": kept,
            "answered_rightly": round(share_right(traces), 4),
        }

    def retriever(self, questions: Path, limit: int, recipe: Recipe, base: str | None) -> dict[str, Any]:
        chosen = answered(read_questions(questions), recipe.seed, limit)
        return self._retriever_training(recipe, base).once(chosen)

    def self_improve(
        self,
        questions: Path,
        valid: Path | None,
        limit: int,
        recipe: Recipe,
        rounds: int,
        retriever: bool,
        out: Path | None,
    ) -> dict[str, Any]:
        """The retriever's loop if asked for, then the reasoner's if there is a folder for its result."""
        from training.reader.reasoner_rounds import improve_reasoner

        if out:
            check_target(out)
        chosen = answered(read_questions(questions), recipe.seed, limit)
        if valid:
            held = answered(read_questions(valid), recipe.seed, limit)
        else:
            chosen, held = chosen[len(chosen) // _HELD_OUT :], chosen[: len(chosen) // _HELD_OUT]
        if not held:
            raise InputError(f"Give at least {_HELD_OUT} questions, or others for validation with --valid.")
        figures = {}
        if retriever:
            figures["retriever"] = self._retriever_training(recipe, None).while_better(chosen, held, rounds)
        if out:
            traces, checks = (self._traces(some, recipe) for some in (chosen, held))
            figures["reasoner"] = improve_reasoner(traces, checks, recipe, rounds, self._work, out)
        return figures

    def _open(self) -> Resources:
        return Resources(Index.open(self._directory, self._settings.encoder), self._settings)

    def _embed(self, device: str) -> None:
        if (resources := self._open()).groups is None:
            embed_facts(resources.index, self._work, device, self._progress)

    def _shared(self, recipe: Recipe) -> Resources:
        from training import runs

        with runs.leading(recipe) as leads:
            if leads:
                self._embed(recipe.device)
        return self._open()

    def _retriever_training(self, recipe: Recipe, base: str | None) -> RetrieverTraining:
        from training.reader.retriever_rounds import RetrieverTraining

        return RetrieverTraining(self._shared(recipe), recipe, base, self._work, self._progress)

    def _traces(self, questions: list[Question], recipe: Recipe) -> list[Trace]:
        from training import runs

        resources = self._shared(recipe)
        distiller = Distiller(resources, Finder.of(resources), recipe.seed)
        file = run_folder(self._work, "traces", distiller.run, questions) / "traces.jsonl"
        with runs.leading(recipe) as leads:
            if leads:
                distiller.write(questions, file, self._progress)
        return read_traces([file])
