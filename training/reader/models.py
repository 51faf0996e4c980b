"""Loads the reasoner for training, lets it answer, and saves its adapter."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model, prepare_model_for_kbit_training
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, set_seed

from indices.errors import InputError
from training import runs
from training.reader.adapters import base_of, is_adapter, write_card
from training.recipe import Recipe

_ANSWERED_AT_ONCE = 8


def load(recipe: Recipe, model: str) -> tuple[Any, Any]:
    """The model with a trainable adapter, and its tokenizer. `model` may be an adapter to go on from."""
    base = base_of(Path(model)) if is_adapter(model) else model
    base = str(Path(base).resolve()) if Path(base).is_dir() else base
    dtype = torch.float32 if recipe.device == "cpu" else torch.bfloat16
    options: dict[str, Any] = {"dtype": dtype, "device_map": {"": runs.processes(recipe).device}}
    if recipe.quantize:
        if find_spec("bitsandbytes") is None:
            raise InputError("QLoRA needs bitsandbytes: pip install bitsandbytes")
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(base)
        network: Any = AutoModelForCausalLM.from_pretrained(base, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"The model {base} cannot be loaded: {str(error).splitlines()[0]}") from None
    if not tokenizer.chat_template:
        raise InputError(f"The model {base} has no chat template. Use its instruction-tuned form.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if recipe.quantize:
        network = prepare_model_for_kbit_training(network, use_gradient_checkpointing=False)
    set_seed(recipe.seed)
    if is_adapter(model):
        return PeftModel.from_pretrained(network, model, is_trainable=True), tokenizer
    rank = recipe.lora_rank
    lora = LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return get_peft_model(network, lora), tokenizer


def replies(network: Any, tokenizer: Any, prompts: Sequence[list[dict[str, str]]], most: int) -> list[str]:
    """Greedy replies of up to `most` tokens."""
    found: list[str] = []
    network.eval()
    for first in range(0, len(prompts), _ANSWERED_AT_ONCE):
        texts = tokenizer.apply_chat_template(
            list(prompts[first : first + _ANSWERED_AT_ONCE]), add_generation_prompt=True, tokenize=False
        )
        batch = tokenizer(
            texts, padding=True, padding_side="left", add_special_tokens=False, return_tensors="pt"
        )
        tokens = network.generate(
            **batch.to(network.device),
            max_new_tokens=most,
            do_sample=False,
            pad_token_id=tokenizer.pad_token_id,
        )
        found += tokenizer.batch_decode(tokens[:, batch["input_ids"].shape[1] :], skip_special_tokens=True)
    return found


def save(trainer: Any, recipe: Recipe, folder: Path, out: Path, figures: runs.Figures) -> None:
    """The adapter alone: a trainer also writes a pickle of its arguments, which no index may hold."""
    trainer.save_model(str(draft := folder / "adapter"))
    with runs.leading(recipe) as leads:
        if leads:
            write_card(draft, figures)
            copy_adapter(draft, out)


def merge(adapter: Path, recipe: Recipe, out: Path) -> None:
    """Writes the base model with the adapter folded in, for servers that take no adapters."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty, so it was left alone. Use a new folder.")
    base_of(adapter)
    network, tokenizer = load(recipe, str(adapter))
    network.merge_and_unload().save_pretrained(out)
    tokenizer.save_pretrained(out)


def copy_adapter(source: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for file in sorted(source.iterdir(), reverse=True):
        if file.is_file() and file.suffix not in (".bin", ".md"):
            shutil.copyfile(file, draft := out / f"{file.name}.draft")
            draft.replace(out / file.name)
