"""A trained model on disk, with a card that names the part that it is. Reading one needs no torch."""

from __future__ import annotations

import hashlib
import json
import shlex
import shutil
from pathlib import Path
from typing import Any

from agent.routes.read.reader import ADAPTER, SERVED_NAME
from agent.routes.sparql import parts
from agent.understanding.shapes.parts import SHAPES_PART
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card

CARD = "tkgqa-model.json"
_CONFIG = "adapter_config.json"
_VLLM_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)
_SERVED = {ADAPTER: SERVED_NAME, parts.LOGICAL_FORM: parts.SERVED_NAME}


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


def write_card(folder: Path, part: str, figures: dict[str, Any]) -> None:
    (folder / CARD).write_text(json.dumps({"part": part, "format": 1, "figures": figures}, indent=2))


def copy_model(source: Path, out: Path) -> None:
    """Takes the place of the model in `out`, and leaves out the pickle that a trainer writes."""
    files = [path for path in source.rglob("*") if path.is_file() and path.suffix not in (".bin", ".md")]
    names = sorted((path.relative_to(source) for path in files), key=lambda name: name.name != CARD)
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, draft := out / f"{name}.draft")
        draft.replace(out / name)
    # Beside whole weights, an earlier adapter's files would be loaded in their place.
    for name in {Path(_CONFIG), Path("adapter_model.safetensors")} - set(names):
        (out / name).unlink(missing_ok=True)


def publish(source: Path, out: Path, part: str, figures: dict[str, Any]) -> None:
    write_card(source, part, figures)
    copy_model(source, out)


def attach(index: Index, folder: Path) -> None:
    card = _json(folder, CARD)
    part = card.get("part")
    if part not in (*_SERVED, parts.SPARQL, SHAPES_PART):
        raise InputError(f"{folder} holds a {part}, which this release cannot use.")
    details = {name: value for name, value in card["figures"].items() if name != "metrics"}
    details = ({"base_model": base_of(folder)} if is_adapter(folder) else {}) | details
    if part == SHAPES_PART and details.get("encoder") != index.encoder.fingerprint:
        raise InputError(f"{folder} was trained with another encoder than that of {index.path}.")
    extra = None if part in (ADAPTER, SHAPES_PART) else "train"
    index.attach(part, folder, Card(1, 1, index.encoder.name, index.version, extra, details))


def is_lora(folder: Path) -> bool:
    return is_adapter(folder) and _json(folder, _CONFIG).get("peft_type", "LORA") == "LORA"


def next_step(model: Path) -> str:
    if _json(model, CARD).get("part") == ADAPTER:
        return f"Serve it with: {vllm_line(model)}"
    return f"Put it to use with: tkgqa attach DIR {shlex.quote(str(model))}"


def use_of(index: Path, model: Path) -> str:
    """What to do with a model that has just been attached."""
    part = _json(model, CARD).get("part")
    if part == ADAPTER:
        return f"Serve it with: {vllm_line(index, ADAPTER)}"
    if part == SHAPES_PART:
        return "Queries that a model writes are now checked against the shape that it predicts."
    ready = "The sparql route runs it, with no server."
    return f"{ready} Or serve it with: {vllm_line(index, parts.LOGICAL_FORM)}" if is_lora(model) else ready


def vllm_line(model: Path, first: str = ADAPTER) -> str:
    """For an adapter's folder, or for the adapters of an index that share the base model of `first`."""
    if (model / "manifest.json").is_file():
        stored = Index.open(model).parts
        folders = {part: stored.folder(part) for part in (first, *_SERVED)}
        adapters = {part: folder for part, folder in folders.items() if folder and is_lora(folder)}
        if not adapters:
            raise InputError(f"{model} has no reasoner or other adapter. Train one, then run `tkgqa attach`.")
    else:
        adapters = {str(_json(model, CARD).get("part")): model}
        if not is_lora(model):
            raise InputError(f"{model} is not a LoRA adapter. Attach it to an index, and it runs in process.")
    base = base_of(next(iter(adapters.values())))
    adapters = {part: folder for part, folder in adapters.items() if base_of(folder) == base}
    rank = max(int(_json(folder, _CONFIG)["r"]) for folder in adapters.values())
    allowed = next((allowed for allowed in _VLLM_RANKS if allowed >= rank), rank)
    modules = [f"{_SERVED[part]}={folder.resolve()}" for part, folder in adapters.items()]
    lora = ["--enable-lora", "--max-lora-rank", str(allowed), "--lora-modules", *modules]
    return shlex.join(["vllm", "serve", base, "--host", "127.0.0.1", *lora])
