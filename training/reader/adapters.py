"""A tuned reasoner on disk: a PEFT adapter with a card. Reading one needs no torch."""

from __future__ import annotations

import hashlib
import json
import shlex
from pathlib import Path
from typing import Any

from agent.reader.reader import ADAPTER, SERVED_NAME
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card

CARD = "tkgqa-model.json"
_CONFIG = "adapter_config.json"
_VLLM_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)


def is_adapter(model: str | Path) -> bool:
    return (Path(model) / _CONFIG).is_file()


def _json(folder: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(f"{folder} is not a model from `tkgqa train`: it has no readable {name}.") from None


def base_of(folder: Path) -> str:
    return str(_json(folder, _CONFIG)["base_model_name_or_path"])


def fingerprint(model: str) -> str:
    """Tells apart the adapters that have stood in one folder."""
    weights = Path(model) / "adapter_model.safetensors"
    return hashlib.sha256(weights.read_bytes()).hexdigest() if weights.is_file() else model


def check_target(out: Path) -> None:
    if out.exists() and not (out / CARD).is_file() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty and is not a trained model, so it was left alone.")


def write_card(folder: Path, figures: dict[str, Any]) -> None:
    (folder / CARD).write_text(json.dumps({"part": ADAPTER, "format": 1, "figures": figures}, indent=2))


def attach(index: Index, folder: Path) -> None:
    figures = {name: value for name, value in _json(folder, CARD)["figures"].items() if name != "metrics"}
    details = {"base_model": base_of(folder), **figures}
    index.attach(ADAPTER, folder, Card(1, 1, index.encoder.name, index.version, details=details))


def vllm_line(model: Path) -> str:
    """For an adapter's folder, or an index that it is attached to."""
    folder: Path | None = model
    if (model / "manifest.json").is_file():
        folder = Index.open(model).parts.folder(ADAPTER)
    if folder is None:
        raise InputError(f"{model} has no reasoner. Train one, then run `tkgqa attach`.")
    rank = int(_json(folder, _CONFIG)["r"])
    allowed = next((allowed for allowed in _VLLM_RANKS if allowed >= rank), rank)
    lora = [
        "--enable-lora",
        "--max-lora-rank",
        str(allowed),
        "--lora-modules",
        f"{SERVED_NAME}={folder.resolve()}",
    ]
    return shlex.join(["vllm", "serve", base_of(folder), "--host", "127.0.0.1", *lora])
