"""The one mutable file of an index, which names all the others."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from indices.errors import InputError
from indices.storage.files import OWN_NAME, DamagedIndexError, StoredFile
from indices.storage.history import Origin, Version
from indices.tables.stored import Piece, StoredTable

FORMAT = 2
MANIFEST = "manifest.json"
_CRC = "crc32"


class StoredPart(BaseModel, frozen=True):
    name: str = Field(pattern=OWN_NAME)
    sizes: dict[str, int]
    checksums: dict[str, int] = {}
    """Format 1 recorded none."""


class Manifest(BaseModel, frozen=True):
    kind: Literal["tkgqa-index"] = "tkgqa-index"
    format: int = FORMAT
    version: str
    encoder: str
    encoder_fingerprint: str
    timezone: str
    open_end: tuple[str, ...]
    segments: tuple[StoredFile, ...] = Field(min_length=1)
    tombstones: tuple[StoredFile, ...] = ()
    profile: StoredFile
    parts: dict[str, StoredPart] = {}
    numbered_as: tuple[str, ...] = ()
    """Versions that parts were trained on, and that have only been updated since, so that their ids hold."""
    tables: tuple[StoredTable, ...] = ()
    rows: tuple[StoredFile, ...] = ()
    """The DuckDB files that hold the tables' rows."""
    labels: StoredFile | None = None
    """What `--labels` calls the ids in the tables."""
    view_is_due: bool = False
    """Whether the segments have yet to get the facts of the tables' rows as they are now."""
    next_fact: int = 0
    """No fact has ever had this id or a higher one. Format 1 did not record it."""
    history: tuple[Version, ...] = ()
    """Empty in format 1."""
    sources: tuple[Origin, ...] = ()
    """What `sync` reads. Format 1 did not record them."""
    orders: StoredFile | None = None
    """The arrangement of each table that is not just as it was stored."""
    retired: dict[int, tuple[Piece, ...]] = {}
    """By a table's id, the pieces that only earlier versions use."""
    overrides: StoredFile | None = None
    """Digests of what the sources state but a later change has closed or corrected."""
    lines: StoredFile | None = None
    """A digest of each line of large delimited files, so that `sync` reads only those that changed."""
    format_1_facts: int | None = None
    """For an index that format 1 built, the facts with a lower id are from that time."""

    @property
    def files(self) -> tuple[StoredFile, ...]:
        others = (self.labels, self.orders, self.overrides, self.lines, *(own.before for own in self.history))
        return (*self.segments, *self.tombstones, self.profile, *self.rows, *filter(None, others))

    @property
    def table_ids(self) -> list[int]:
        """Of the tables of all versions."""
        return sorted({*self.retired, *(table.id for table in self.tables)})

    def pieces(self, id: int) -> list[Piece]:
        """All that a table has had, in the order of their rows."""
        used = (piece for table in self.tables if table.id == id for piece in table.pieces)
        return sorted((*self.retired.get(id, ()), *used), key=lambda piece: (piece.first_row, piece.next_row))


def _checksum(fields: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps({name: own for name, own in fields.items() if name != _CRC}).encode())


def manifest_text(manifest: Manifest) -> str:
    fields = manifest.model_dump(mode="json")
    return json.dumps(fields | {_CRC: _checksum(fields)}, indent=2)


def has_segments(folder: Path) -> bool:
    return any(folder.glob("segment-*.safetensors"))


def manifest_fields(folder: Path) -> dict[str, Any] | None:
    """The content of the manifest, of whatever format, if the folder has one of ours."""
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, IsADirectoryError, ValueError):
        return None
    except OSError as error:
        raise InputError(f"Cannot read {folder / MANIFEST}: {error.strerror}.") from error
    return fields if isinstance(fields, dict) and fields.get("kind") == "tkgqa-index" else None


def read_manifest(folder: Path) -> Manifest:
    remedy = "Build one with `tkgqa index FILE --out DIR`."
    if not folder.is_dir():
        cause = "it is a file, and an index is a folder" if folder.exists() else "the folder does not exist"
        raise InputError(f"There is no index at {folder}: {cause}. {remedy}")
    fields = manifest_fields(folder)
    if fields is None:
        if not has_segments(folder):
            raise InputError(f"{folder} is not an index: it has no index {MANIFEST}. {remedy}")
        state = "unreadable" if (folder / MANIFEST).exists() else "missing"
        raise DamagedIndexError(folder, f"{MANIFEST} is {state}")
    if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
        raise InputError(
            f"The index in {folder} has format {fields['format']}, which is newer than this release reads "
            f"({FORMAT}). Upgrade tkgqa, or build the index again."
        )
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise DamagedIndexError(folder, f"{MANIFEST} has no valid {field!r}") from error
    if _CRC in fields and fields[_CRC] != _checksum(fields):
        raise DamagedIndexError(folder, f"{MANIFEST} does not match its checksum")
    return manifest
