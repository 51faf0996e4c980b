"""A trainer's settings: a preset, with a TOML file and flags laid over it."""

from __future__ import annotations

import tomllib
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from indices.errors import InputError

_PRESETS = Path(__file__).with_name("presets")
_NEEDED = ("torch", "transformers", "trl", "peft", "sentence_transformers", "onnx")


Method = Literal["lora", "qlora", "p-tuning", "freeze"]


class Recipe(BaseModel, frozen=True, extra="forbid"):
    """The tables hold arguments of the trainers' own configuration classes."""

    base_model: str
    lora_rank: int = Field(ge=1)
    quantize: bool
    """QLoRA: the base model is held in 4 bits."""
    method: Method = "lora"
    """How `logical-form` tunes its model."""
    prefix_tokens: int = Field(32, ge=1)
    tuned_layers: int = Field(4, ge=1)
    query_model: str
    ranker_model: str
    sft: dict[str, Any]
    grpo: dict[str, Any]
    retriever: dict[str, Any]
    logical_form: dict[str, Any]
    sparql: dict[str, Any]
    ranker: dict[str, Any]
    device: str
    seed: int = Field(ge=0)

    def settings_of(self, *tables: str) -> dict[str, Any]:
        """All that a run depends on, if it reads these tables."""
        return {name: value for name, value in self if name in tables or not isinstance(value, dict)}


def load_recipe(
    config: str | None = None,
    device: str = "auto",
    seed: int = 0,
    base_model: str | None = None,
    **flags: str | None,
) -> Recipe:
    """`config` is a preset's name or a TOML file. The device picks the preset unless the file names one."""
    if missing := [name for name in _NEEDED if find_spec(name) is None]:
        raise InputError(f"This trainer needs {missing[0]}. Install the extra: pip install '.[train]'")
    device = chosen_device(device)
    presets = sorted(path.stem for path in _PRESETS.glob("*.toml"))
    given = {"preset": config} if config in presets else read_toml(Path(config)) if config else {}
    preset = given.pop("preset", "cpu" if device == "cpu" else "gpu")
    if preset not in presets:
        raise InputError(f"{config} names the preset {preset!r}. There are: {', '.join(presets)}.")
    fields = read_toml(_PRESETS / f"{preset}.toml")
    for name, value in given.items():
        both_tables = isinstance(value, dict) and isinstance(fields.get(name), dict)
        fields[name] = fields[name] | value if both_tables else value
    fields |= {"device": device, "seed": seed}
    fields |= {name: value for name, value in (flags | {"base_model": base_model}).items() if value}
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "" if flags.get(str(problem["loc"][0])) else f" in {config}"
        raise InputError(f"Bad setting {problem['loc'][0]}{place}: {problem['msg']}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give cpu, gpu or a TOML file.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def chosen_device(wanted: str) -> str:
    if wanted not in ("auto", "cpu", "cuda"):
        raise InputError(f"There is no device {wanted!r}. Give auto, cpu or cuda.")
    if wanted == "cpu":
        return wanted
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no GPU. Use --device cpu.")
    return "cuda" if torch.cuda.is_available() else "cpu"
