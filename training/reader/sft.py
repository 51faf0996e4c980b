"""Supervised fine-tuning of the reasoner (SHRA C.4), with the loss on the completion alone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from indices.errors import InputError
from training import models, runs
from training.folders import run_folder
from training.reader.traces import Trace
from training.recipe import Recipe
from training.stored import check_target, fingerprint


def train_sft(traces: Sequence[Trace], recipe: Recipe, work: Path, out: Path) -> runs.Figures:
    check_target(out)
    rows = [
        {"prompt": trace.prompt, "completion": [{"role": "assistant", "content": trace.completion}]}
        for trace in traces
        if trace.completion
    ]
    if not rows:
        raise InputError("The teacher was right on no question, so there is nothing to learn from.")
    settings = recipe.settings_of("sft")
    folder = run_folder(work, "sft", rows, settings, fingerprint(recipe.base_model))
    # A completion comes last, so cutting a long example would cut what is to be learned.
    given = {"max_length": None} | recipe.sft | {"completion_only_loss": True}
    arguments = runs.arguments(SFTConfig, recipe, folder, given)
    network, tokenizer = models.load(recipe, recipe.base_model)
    trainer = SFTTrainer(
        network, arguments, train_dataset=Dataset.from_list(rows), processing_class=tokenizer
    )
    figures = {"examples": len(rows)} | runs.train(trainer, folder, "loss")
    models.save(trainer, recipe, folder, out, figures)
    return figures
