"""The reasoner's loop of self-improvement (SHRA C.5): answer, keep what was right, refine with GRPO."""

from __future__ import annotations

import gc
import json
from collections.abc import Sequence
from pathlib import Path

from accelerate.utils import gather_object

from agent.routes.read.reader import ADAPTER
from indices.errors import InputError
from training import models, runs
from training.folders import run_folder
from training.reader.grpo import train_grpo
from training.reader.rewards import is_right
from training.reader.rounds import improve
from training.reader.sft import train_sft
from training.reader.traces import Trace
from training.recipe import Recipe
from training.stored import check_target, copy_model, fingerprint, is_adapter, write_card


def improve_reasoner(
    traces: Sequence[Trace], valid: Sequence[Trace], recipe: Recipe, rounds: int, work: Path, out: Path
) -> runs.Figures:
    """Starts from the adapter that the recipe names, or else from SFT on the traces."""
    check_target(out)
    pool, valid = (
        [trace for trace in traces if trace.is_scorable],
        [trace for trace in valid if trace.is_scorable],
    )
    if not valid:
        raise InputError("No validation question has a right answer among its facts.")
    folder = run_folder(
        work, "reasoner", pool, valid, recipe.settings_of("sft", "grpo"), fingerprint(recipe.base_model)
    )
    start = Path(recipe.base_model)
    if not is_adapter(start):
        train_sft(traces, recipe, folder, start := folder / "round-0")

    def refine(last: Path, number: int) -> Path:
        marks = _marks(last, pool, recipe, folder / f"answered-{number}.json")
        if not (solved := [trace for trace, right in zip(pool, marks, strict=True) if right]):
            return last
        going_on = recipe.model_copy(update={"base_model": str(last), "seed": recipe.seed + number})
        train_grpo(solved, going_on, folder, refined := folder / f"round-{number}")
        gc.collect()  # The finished trainer's cycles hold its model on the GPU.
        return refined

    def score(model: Path, number: int) -> float:
        return sum(_marks(model, valid, recipe, folder / f"valid-{number}.json")) / len(valid)

    found = improve(start, refine, score, rounds)
    figures = {"validation": [round(score, 4) for score in found.scores], "best_round": found.round}
    with runs.leading(recipe) as leads:
        if leads:
            copy_model(found.best, out)
            write_card(out, ADAPTER, figures)
    return figures


def _marks(model: Path, traces: Sequence[Trace], recipe: Recipe, saved: Path) -> list[bool]:
    """Whether the model answers each rightly. The processes share the work."""
    if not saved.exists():
        state = runs.processes(recipe)
        network, tokenizer = models.load(recipe, str(model))
        with state.split_between_processes(list(traces)) as own:
            texts = models.replies(
                network, tokenizer, [t.prompt for t in own], recipe.grpo["max_completion_length"]
            )
            marks = gather_object(
                [is_right(text, t.answers or ()) for text, t in zip(texts, own, strict=True)]
            )
        with runs.leading(recipe) as leads:
            if leads:
                (draft := saved.with_suffix(".draft")).write_text(json.dumps(marks))
                draft.replace(saved)
    return list(json.loads(saved.read_text()))
