"""The words that an index was taught. They are stored as a part, which every change of the facts keeps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import TypeAdapter

from indices.errors import InputError
from indices.parts import GLOSSARY, Card, Parts, card_file
from indices.storage.manifest import Manifest, read_manifest
from indices.text import name_key

if TYPE_CHECKING:
    from indices.index import Index
    from indices.storage.writer import Writer

Kind = Literal["name", "phrase", "inverse", "wording", "measure", "fiscal year", "question"]

_FILE = "glossary.json"


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Kind
    words: str
    meaning: str
    """A name or id, a relation or column, other words, a formula, a month, or a plan or `SELECT`."""
    times: tuple[str, ...] = ()
    """The dates in a confirmed question. Its query fits "last year" only while that is the same year."""


_ENTRIES = TypeAdapter(list[Entry])


def key_of(words: str) -> str:
    """Equal for two ways to type the same words. Signs count: "age > 30" is not "age < 30"."""
    return name_key(words).rstrip("?.! ")


def read_glossary(parts: Parts) -> list[Entry]:
    """Nothing, with a warning, if it is damaged."""
    folder = parts.folder(GLOSSARY)
    return _ENTRIES.validate_json((folder / _FILE).read_bytes()) if folder else []


def change_glossary(index: Index, change: Callable[[list[Entry]], Sequence[Entry]]) -> Index:
    """Changes the entries as they are once the lock is held, and gives the index's present version."""
    from indices.storage.writer import WAIT_SECONDS, writing

    with writing(index.folder, WAIT_SECONDS) as writer:
        manifest = read_manifest(index.folder)
        entries = list(change(read_glossary(Parts(index.folder, manifest))))
        writer.commit(with_glossary(writer, manifest, entries))
    return index.reopened()


def with_glossary(writer: Writer, manifest: Manifest, entries: list[Entry]) -> Manifest:
    parts = {name: part for name, part in manifest.parts.items() if name != GLOSSARY}
    if entries:
        card = card_file(
            GLOSSARY, Card(1, 1, manifest.encoder, manifest.version), manifest.encoder_fingerprint
        )
        parts[GLOSSARY] = writer.add_part({_FILE: _ENTRIES.dump_json(entries, indent=1), **card})
    return manifest.model_copy(update={"parts": parts})


def with_entry(entry: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """It replaces what the same words meant before."""
    return [*(other for other in entries if key_of(other.words) != key_of(entry.words)), entry]


def without_entry(words: str, entries: Sequence[Entry]) -> list[Entry]:
    kept = [entry for entry in entries if key_of(entry.words) != key_of(words)]
    if len(kept) == len(entries):
        raise InputError(f"{words!r} was never taught. `tkgqa teach DIR` lists what was.")
    return kept
