"""The one mutable file of an index, which names all the others."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from indices.errors import InputError
from indices.storage.arrays import Arrays, map_arrays

FORMAT = 1
MANIFEST = "manifest.json"
OWN_NAME = r"^(segment|tombstones|profile|part|manifest)-[0-9a-f]{16}(\.safetensors|\.json)?$"


class DamagedIndexError(InputError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The index in {folder} is damaged: {cause}. Restore it, or run `tkgqa index` again."
        )


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


class StoredFile(BaseModel, frozen=True):
    name: str = Field(pattern=OWN_NAME)
    size: int
    crc32: int

    def open(self, folder: Path) -> Arrays:
        path = folder / self.name
        try:
            if (size := path.stat().st_size) != self.size:
                raise DamagedIndexError(folder, f"{self.name} has {size:,} bytes instead of {self.size:,}")
            return map_arrays(path)
        except DamagedIndexError:
            raise
        except FileNotFoundError:
            raise DamagedIndexError(folder, f"{self.name} is missing") from None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedIndexError(folder, f"{self.name} is unreadable") from error

    def verify(self, folder: Path) -> None:
        """Reads every byte. A file that a later writer has since retired is no longer the index's concern."""
        path = folder / self.name
        if path.exists() and checksum(path) != self.crc32:
            raise DamagedIndexError(folder, f"{self.name} does not match its checksum")


class StoredPart(BaseModel, frozen=True):
    name: str = Field(pattern=OWN_NAME)
    sizes: dict[str, int]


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

    @property
    def files(self) -> tuple[StoredFile, ...]:
        return (*self.segments, *self.tombstones, self.profile)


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
        return Manifest.model_validate(fields)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise DamagedIndexError(folder, f"{MANIFEST} has no valid {field!r}") from error
