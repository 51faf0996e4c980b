"""Trained parts: folders of plain data, each with a card that says what it fits."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from indices.errors import InputError
from indices.storage.manifest import StoredPart

_CARD = "tkgqa-card.json"
_PLAIN_DATA = (".safetensors", ".onnx", ".json", ".jsonl", ".faiss", ".txt", ".md", ".jinja", ".model")
# A pickle, or the zip archive in which torch wraps one.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04")


@dataclass(frozen=True)
class Card:
    format: int
    features: int
    encoder: str
    facts_version: str
    extra: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


def _is_plain(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(9)
    # A safetensors file opens with a length, which can look like anything.
    if path.suffix == ".safetensors":
        return head[8:] == b"{"
    return path.suffix in _PLAIN_DATA and not _PICKLE.match(head)


def part_files(folder: Path, card: Card) -> dict[str, Path | bytes]:
    """What to store for a part, by relative name."""
    if not folder.is_dir():
        raise InputError(f"The trained part {folder} is not a folder.")
    files: dict[str, Path | bytes] = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if not _is_plain(path):
            raise InputError(
                f"{path} cannot go into an index, which holds no pickles or code. "
                "Save it as safetensors, ONNX or JSON."
            )
        files[path.relative_to(folder).as_posix()] = path
    files[_CARD] = json.dumps(asdict(card), ensure_ascii=False, indent=2).encode()
    return files


class Parts:
    """A part with a missing or truncated file or an unreadable card counts as absent."""

    def __init__(self, index: Path, stored: dict[str, StoredPart]) -> None:
        self._index = index
        self._stored = stored

    def _card(self, part: StoredPart) -> Card | None:
        folder = self._index / part.name
        try:
            if any((folder / name).stat().st_size != size for name, size in part.sizes.items()):
                return None
            return TypeAdapter(Card).validate_json((folder / _CARD).read_bytes())
        except (OSError, ValidationError):
            return None

    def cards(self) -> dict[str, Card]:
        return {name: card for name, part in self._stored.items() if (card := self._card(part))}

    def damaged(self) -> list[str]:
        return [name for name, part in self._stored.items() if not self._card(part)]

    def folder(self, name: str) -> Path | None:
        part = self._stored.get(name)
        return self._index / part.name if part and self._card(part) else None
