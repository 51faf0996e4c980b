"""LLM4QA (III-B): tunes a language model to write logical forms, with names in place of ids."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset as Rows
from trl import SFTConfig, SFTTrainer

from agent.evaluation.questions import Question
from agent.routes.sparql.logical_forms import completion, prompt
from agent.routes.sparql.parts import LOGICAL_FORM
from retriever.sexpr.forms import renamed
from retriever.sexpr.text import read_form
from training import models, runs
from training.folders import run_folder
from training.queries.datasets import Dataset
from training.recipe import Recipe
from training.stored import check_target, fingerprint


def instruction(dataset: Dataset, thought: bool, question: Question, sexpr: str) -> dict[str, Any]:
    reply = completion(renamed(read_form(sexpr), dataset.name), thought)
    return {"prompt": prompt(question.question), "completion": [{"role": "assistant", "content": reply}]}


def train_logical_form(
    datasets: Mapping[str, Dataset], recipe: Recipe, thought: bool, limit: int | None, work: Path, out: Path
) -> runs.Figures:
    check_target(out)
    rows = [
        row
        for dataset in datasets.values()
        for row in dataset.read("sexpr", partial(instruction, dataset, thought), limit, recipe.seed)
    ]
    settings = recipe.settings_of("logical_form")
    folder = run_folder(work, "logical-form", rows, settings, fingerprint(recipe.base_model))
    given = {"max_length": None} | recipe.logical_form | {"completion_only_loss": True}
    if recipe.method == "p-tuning":
        # The prefixes travel as a cache of keys and values, which checkpointed layers drop.
        given["activation_checkpointing"] = False
    arguments = runs.arguments(SFTConfig, recipe, folder, given)
    network, tokenizer = models.load(recipe, recipe.base_model, recipe.method)
    trainer = SFTTrainer(network, arguments, train_dataset=Rows.from_list(rows), processing_class=tokenizer)
    figures = {"examples": len(rows), "method": recipe.method, "chain_of_thought": thought}
    figures |= runs.train(trainer, folder, "loss")
    models.save(trainer, recipe, folder, out, figures, LOGICAL_FORM)
    return figures
