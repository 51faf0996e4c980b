"""Loads a language model for training, lets it answer, and saves what was tuned."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, PrefixTuningConfig, get_peft_model, prepare_model_for_kbit_training
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, set_seed

from agent.routes.read.reader import ADAPTER
from indices.errors import InputError
from training import runs
from training.recipe import Method, Recipe
from training.stored import base_of, is_adapter, is_lora, publish

_ANSWERED_AT_ONCE = 8


def load(recipe: Recipe, model: str, method: Method = "lora") -> tuple[Any, Any]:
    """The model with its trainable part, and its tokenizer. `model` may be an adapter to go on from."""
    base = base_of(Path(model)) if is_adapter(model) else model
    base = str(Path(base).resolve()) if Path(base).is_dir() else base
    dtype = torch.float32 if recipe.device == "cpu" else torch.bfloat16
    options: dict[str, Any] = {"dtype": dtype, "device_map": {"": runs.processes(recipe).device}}
    if quantize := method == "qlora" or (recipe.quantize and method == "lora"):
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
    if quantize:
        network = prepare_model_for_kbit_training(network, use_gradient_checkpointing=False)
    set_seed(recipe.seed)
    if is_adapter(model):
        return PeftModel.from_pretrained(network, model, is_trainable=True), tokenizer
    if method == "freeze":
        return _frozen(network, recipe.tuned_layers), tokenizer
    if method == "p-tuning":
        prefixes = PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=recipe.prefix_tokens)
        return get_peft_model(network, prefixes), tokenizer
    rank = recipe.lora_rank
    lora = LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return get_peft_model(network, lora), tokenizer


def _frozen(network: Any, tuned: int) -> Any:
    """With only its last layers left to train."""
    count = network.config.num_hidden_layers
    layers = next(m for m in network.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == count)
    network.requires_grad_(False)
    layers[-tuned:].requires_grad_(True)
    return network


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


def save(
    trainer: Any, recipe: Recipe, folder: Path, out: Path, figures: runs.Figures, part: str = ADAPTER
) -> None:
    trainer.save_model(str(draft := folder / "adapter"))
    with runs.leading(recipe) as leads:
        if leads:
            publish(draft, out, part, figures)


def merge(adapter: Path, recipe: Recipe, out: Path) -> None:
    """Writes the base model with the adapter folded in, for servers that take no adapters."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty, so it was left alone. Use a new folder.")
    base_of(adapter)
    if not is_lora(adapter):
        raise InputError(
            f"{adapter} is not a LoRA adapter, so it cannot be folded in. Attach it to an index."
        )
    network, tokenizer = load(recipe, str(adapter))
    network.merge_and_unload().save_pretrained(out)
    tokenizer.save_pretrained(out)
