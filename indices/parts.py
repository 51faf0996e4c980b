"""Trained parts: folders of plain data, each with a card that says what it fits."""

from __future__ import annotations

import hashlib
import json
import re
import warnings
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from indices.errors import InputError
from indices.storage.files import OWN_NAME, checksum
from indices.storage.manifest import Manifest, StoredPart

GLOSSARY = "glossary"
_CARD = "tkgqa-card.json"
_PLAIN_DATA = (".safetensors", ".onnx", ".json", ".jsonl", ".faiss", ".txt", ".md", ".jinja", ".model")
# A pickle, or the zip archive in which torch wraps one.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04")
# These refer to the graph by words and names alone, never by id, so other facts leave them valid.
_FIT_ANY_FACTS = ("planner", "retriever", "reasoner", "logical-form", "sparql", "shapes", GLOSSARY)
# These refer to ids, which an update keeps.
_OUTLAST_UPDATES = ("kge", "aqua")
_MADE_BY = {"groups": "Run `tkgqa embed`"}


@dataclass(frozen=True)
class Card:
    format: int
    features: int
    encoder: str
    facts_version: str
    extra: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class _Origin:
    """What the index writes on a card, beside what the trainer gave."""

    name: str | None = None
    encoder_fingerprint: str | None = None


def _read_card(folder: Path) -> tuple[Card, _Origin] | None:
    try:
        text = (folder / _CARD).read_bytes()
        return TypeAdapter(Card).validate_json(text), TypeAdapter(_Origin).validate_json(text)
    except (OSError, ValidationError):
        return None


def _is_plain(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(9)
    # A safetensors file opens with a length, which can look like anything.
    if path.suffix == ".safetensors":
        return head[8:] == b"{"
    return path.suffix in _PLAIN_DATA and not _PICKLE.match(head)


def part_files(name: str, folder: Path, card: Card, encoder_fingerprint: str) -> dict[str, Path | bytes]:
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
    return files | card_file(name, card, encoder_fingerprint)


def card_file(name: str, card: Card, encoder_fingerprint: str) -> dict[str, Path | bytes]:
    fields = asdict(card) | asdict(_Origin(name, encoder_fingerprint))
    return {_CARD: json.dumps(fields, ensure_ascii=False, indent=2).encode()}


def recover_parts(index: Path) -> dict[str, StoredPart]:
    """The parts of an index whose manifest is unreadable, by their cards. The newest of a name wins."""
    found = {}
    for path in sorted(index.glob(f"part-*/{_CARD}"), key=lambda path: path.stat().st_mtime_ns):
        folder = path.parent
        if re.match(OWN_NAME, folder.name) and (read := _read_card(folder)) and (name := read[1].name):
            files = filter(Path.is_file, folder.rglob("*"))
            sizes = {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}
            found[name] = StoredPart(name=folder.name, sizes=sizes)
    return found


class Parts:
    """A part counts as absent if it is damaged or does not fit the index's encoder or facts."""

    def __init__(self, index: Path, manifest: Manifest) -> None:
        self._index = index
        self._manifest = manifest
        self._stored = manifest.parts
        self._verified: set[str] = set()

    @property
    def revision(self) -> str:
        """A digest of the manifest. Unlike the index's version, it also changes when a part does.

        Storing the graph view of tables, which any reader may do, leaves it as it was.
        """
        derived = {"segments", "tombstones", "profile", "view_is_due", "next_fact"}
        described = self._manifest.model_dump_json(exclude=derived if self._manifest.tables else None)
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def _read(self, name: str, for_use: bool = False) -> tuple[Card, _Origin] | None:
        """None if a file is missing or truncated or the card is damaged. `for_use` checks every byte."""
        part = self._stored[name]
        folder = self._index / part.name
        try:
            whole = all((folder / file).stat().st_size == size for file, size in part.sizes.items())
            is_due = for_use and name not in self._verified
            checked = {file: crc for file, crc in part.checksums.items() if is_due or file == _CARD}
            whole = whole and all(checksum(folder / file) == crc for file, crc in checked.items())
        except OSError:
            return None
        if whole and for_use:
            self._verified.add(name)
        return _read_card(folder) if whole else None

    def _misfit(self, name: str, card: Card, origin: _Origin) -> str | None:
        if origin.encoder_fingerprint:
            same_encoder = origin.encoder_fingerprint == self._manifest.encoder_fingerprint
        else:
            same_encoder = card.encoder == self._manifest.encoder
        versions = (self._manifest.version, *(self._manifest.numbered_as if name in _OUTLAST_UPDATES else ()))
        if not same_encoder and name != GLOSSARY:
            cause, remedy = f"with another encoder ({card.encoder})", "with that encoder"
        elif card.facts_version not in versions and name not in _FIT_ANY_FACTS:
            cause, remedy = "on other facts", "from those facts"
        else:
            return None
        again = _MADE_BY.get(name, "Train it again")
        return (
            f"The trained part {name!r} is kept but not used: it was trained {cause}. "
            f"{again}, or build the index again {remedy}."
        )

    def cards(self) -> dict[str, Card]:
        """Of the parts that can be used."""
        found = {name: read for name in self._stored if (read := self._read(name))}
        return {name: read[0] for name, read in found.items() if not self._misfit(name, *read)}

    def fitting(self, versions: Collection[str]) -> dict[str, StoredPart]:
        """Those that an earlier version may use: they know nothing of the facts that came after these."""
        return {
            name: self._stored[name]
            for name, card in self.cards().items()
            if name in _FIT_ANY_FACTS or (name in _OUTLAST_UPDATES and card.facts_version in versions)
        }

    def damaged(self) -> list[str]:
        return [name for name in self._stored if not self._read(name, for_use=True)]

    def misfits(self) -> dict[str, str]:
        """For each whole part that cannot be used, the cause and the remedy."""
        found = {name: read for name in self._stored if (read := self._read(name))}
        return {name: message for name, read in found.items() if (message := self._misfit(name, *read))}

    def outdated(self) -> dict[str, str]:
        """For each part that is used although the facts have been updated since, what to do."""
        return {
            name: f"The trained part {name!r} is older than the facts, and knows nothing of what was added "
            f"or removed since. Run `tkgqa train {name}` again."
            for name, card in self.cards().items()
            if name in _OUTLAST_UPDATES and card.facts_version != self._manifest.version
        }

    def stored(self, name: str) -> tuple[Path, Card] | None:
        """The files and card of a whole part, even one that does not fit, for making its successor."""
        if name not in self._stored or not (read := self._read(name, for_use=True)):
            return None
        return self._index / self._stored[name].name, read[0]

    def folder(self, name: str) -> Path | None:
        """The files of a usable part. Asking for one that does not fit gives a warning."""
        if name not in self._stored or not (read := self._read(name)):
            return None
        if not self._read(name, for_use=True):
            warnings.warn(f"The trained part {name!r} is damaged. Train it again.", stacklevel=2)
            return None
        if message := self._misfit(name, *read):
            warnings.warn(message, stacklevel=2)
            return None
        return self._index / self._stored[name].name
