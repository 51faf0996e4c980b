"""A trainer's settings: a preset, with a TOML file and flags laid over it."""

from __future__ import annotations

import tomllib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from indices.errors import InputError

_PRESETS = Path(__file__).with_name("presets")
_NEEDED = ("torch", "transformers", "trl", "peft", "sentence_transformers", "onnx")


class Recipe(BaseModel, frozen=True, extra="forbid"):
    """`sft`, `grpo` and `retriever` are arguments of those trainers' own configuration classes."""

    base_model: str
    lora_rank: int = Field(ge=1)
    quantize: bool
    """QLoRA: the base model is held in 4 bits."""
    sft: dict[str, Any]
    grpo: dict[str, Any]
    retriever: dict[str, Any]
    device: str
    seed: int = Field(ge=0)


def load_recipe(
    config: str | None = None, device: str = "auto", seed: int = 0, base_model: str | None = None
) -> Recipe:
    """`config` is a preset's name or a TOML file. The device picks the preset unless the file names one."""
    if missing := [name for name in _NEEDED if find_spec(name) is None]:
        raise InputError(f"This trainer needs {missing[0]}. Install the extra: pip install '.[train]'")
    device = _device(device)
    presets = sorted(path.stem for path in _PRESETS.glob("*.toml"))
    given = {"preset": config} if config in presets else _read(Path(config)) if config else {}
    preset = given.pop("preset", "cpu" if device == "cpu" else "gpu")
    if preset not in presets:
        raise InputError(f"{config} names the preset {preset!r}. There are: {', '.join(presets)}.")
    fields = _read(_PRESETS / f"{preset}.toml")
    for name, value in given.items():
        both_tables = isinstance(value, dict) and isinstance(fields.get(name), dict)
        fields[name] = fields[name] | value if both_tables else value
    fields |= {"device": device, "seed": seed} | ({"base_model": base_model} if base_model else {})
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"Bad setting {problem['loc'][0]} in {config}: {problem['msg']}.") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give cpu, gpu or a TOML file.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _device(wanted: str) -> str:
    if wanted not in ("auto", "cpu", "cuda"):
        raise InputError(f"There is no device {wanted!r}. Give auto, cpu or cuda.")
    if wanted == "cpu":
        return wanted
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no GPU. Use --device cpu.")
    return "cuda" if torch.cuda.is_available() else "cpu"
