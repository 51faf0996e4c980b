"""Reinforcement learning of the reasoner with GRPO (SHRA C.5)."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from indices.errors import InputError
from training import models, runs
from training.folders import run_folder
from training.reader import rewards
from training.reader.traces import Trace
from training.recipe import Recipe
from training.stored import check_target, fingerprint

_DEFAULTS = {"num_generations": 4, "reward_weights": [0.25, 1.0, 0.25]}

Completions = list[list[dict[str, str]]]


def form(completions: Completions, **_: Any) -> list[float]:
    return [rewards.format_reward(turns[-1]["content"]) for turns in completions]


def answer(completions: Completions, right: list[list[str]], **_: Any) -> list[float]:
    return [
        rewards.answer_reward(turns[-1]["content"], own)
        for turns, own in zip(completions, right, strict=True)
    ]


def grounding(
    completions: Completions, facts: list[list[list[str]]], right: list[list[str]], **_: Any
) -> list[float]:
    rows = zip(completions, facts, right, strict=True)
    return [rewards.grounding_reward(turns[-1]["content"], shown, own) for turns, shown, own in rows]


def train_grpo(traces: Sequence[Trace], recipe: Recipe, work: Path, out: Path) -> runs.Figures:
    check_target(out)
    rows = [{"prompt": t.prompt, "right": t.answers, "facts": t.facts} for t in traces if t.is_scorable]
    if not rows:
        raise InputError("No trace has a right answer among its facts, so there is nothing to reward.")
    if recipe.grpo.get("use_vllm") and find_spec("vllm") is None:
        raise InputError(
            "Rollouts need vLLM. Run `make gpu`, or set use_vllm = false under [grpo] in --config."
        )
    settings = recipe.settings_of("grpo")
    folder = run_folder(work, "grpo", rows, settings, fingerprint(recipe.base_model))
    arguments = runs.arguments(GRPOConfig, recipe, folder, _DEFAULTS | recipe.grpo)
    if len(rows) < (needed := (arguments.generation_batch_size or 0) // (arguments.num_generations or 1)):
        raise InputError(f"One step needs {needed} questions, and there are {len(rows)}.")
    network, tokenizer = models.load(recipe, recipe.base_model)
    tokenizer.padding_side = "left"
    scorers: list[Any] = [form, answer, grounding]
    trainer = GRPOTrainer(network, scorers, arguments, Dataset.from_list(rows), processing_class=tokenizer)
    figures = {"questions": len(rows)} | runs.train(trainer, folder, "reward")
    models.save(trainer, recipe, folder, out, figures)
    return figures
