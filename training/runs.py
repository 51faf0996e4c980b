"""What the runs of Hugging Face trainers share: seeds, a log of metrics, checkpoints, several processes."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from accelerate import PartialState
from datasets import disable_progress_bars
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer_callback import TrainerState
from transformers.utils import logging as transformers_logging

from indices.errors import InputError
from training.recipe import Recipe

Arguments = TypeVar("Arguments", bound=TrainingArguments)
Figures = dict[str, Any]

METRICS = "metrics.jsonl"
_SHOWN = ("loss", "reward", "mean_token_accuracy")
_LONGEST_WAIT = timedelta(hours=24)
"""The other processes wait while the first prepares data or embeds facts."""


def processes(recipe: Recipe) -> PartialState:
    return PartialState(cpu=recipe.device == "cpu", timeout=_LONGEST_WAIT)


@contextmanager
def leading(recipe: Recipe) -> Iterator[bool]:
    """Whether this is the one process that writes. The others wait at the end for it."""
    state = processes(recipe)
    yield state.is_main_process
    state.wait_for_everyone()


def arguments(kind: type[Arguments], recipe: Recipe, folder: Path, given: Mapping[str, Any]) -> Arguments:
    known = {field.name for field in fields(kind)}
    if unknown := sorted(given.keys() - known):
        raise InputError(f"The configuration sets {unknown[0]}, which {kind.__name__} does not have.")
    on_cpu = recipe.device == "cpu"
    processes(recipe)
    if not sys.stderr.isatty():
        disable_progress_bars()
        transformers_logging.disable_progress_bar()
    defaults = {
        "output_dir": str(folder),
        "seed": recipe.seed,
        "use_cpu": on_cpu,
        "bf16": not on_cpu,
        "activation_checkpointing": not on_cpu,
        "dataloader_pin_memory": not on_cpu,
        "logging_steps": 1,
        "save_strategy": "steps",
        "save_total_limit": 2,
        "report_to": "none",
        "disable_tqdm": True,
    }
    try:
        made: Arguments = kind(**(defaults | dict(given)))
    except (TypeError, ValueError) as error:
        raise InputError(f"Bad training configuration: {error}") from None
    return made


class _Log(TrainerCallback):
    def __init__(self, path: Path) -> None:
        self._path = path

    def on_log(self, args: TrainingArguments, state: TrainerState, control: Any, **others: Any) -> None:
        if not state.is_world_process_zero:
            return
        # Written whole from the trainer's own history, so steps that were lost in a crash do not stand twice.
        self._path.write_text("".join(f"{json.dumps(entry)}\n" for entry in state.log_history))
        if shown := [f"{name} {others['logs'][name]:.3f}" for name in _SHOWN if name in others["logs"]]:
            print(f"Step {state.global_step} of {state.max_steps}: {', '.join(shown)}", file=sys.stderr)


def train(trainer: Trainer, folder: Path, watched: str) -> Figures:
    """Goes on from the last whole checkpoint. Gives the mean of a metric over the first and last tenth."""
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(_Log(folder / METRICS))
    trainer.train(resume_from_checkpoint=_last_whole_checkpoint(folder))
    history = trainer.state.log_history
    # A run that is shorter than `logging_steps` logs only its mean.
    values = [entry[watched] for entry in history if watched in entry] or [history[-1]["train_loss"]]
    tenth = max(len(values) // 10, 1)
    return {
        "steps": trainer.state.global_step,
        f"{watched}_at_first": round(sum(values[:tenth]) / tenth, 4),
        f"{watched}_at_last": round(sum(values[-tenth:]) / tenth, 4),
        "metrics": str(folder / METRICS),
    }


def _last_whole_checkpoint(folder: Path) -> str | None:
    """A trainer writes its state last."""
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    return str(max(whole, key=lambda path: int(path.name.partition("-")[2]))) if whole else None
