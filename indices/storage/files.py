"""The immutable files of an index, each known by its name, size and checksum."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field

from indices.errors import InputError
from indices.storage.arrays import Arrays, map_arrays

OWN_NAME = (
    r"^(segment|tombstones|profile|labels|before|order|overrides|lines|rows|part|manifest)-[0-9a-f]{16}"
    r"(\.safetensors|\.json|\.duckdb(\.wal|\.tmp)?)?$"
)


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
        with self._reading(folder) as path:
            return map_arrays(path)

    def checked(self, folder: Path) -> Path:
        """The file's path, once every byte of it is seen to be as it was written."""
        with self._reading(folder) as path:
            return path

    @contextmanager
    def _reading(self, folder: Path) -> Iterator[Path]:
        path = folder / self.name
        try:
            if (size := path.stat().st_size) != self.size:
                raise DamagedIndexError(folder, f"{self.name} has {size:,} bytes instead of {self.size:,}")
            if checksum(path) != self.crc32:
                raise DamagedIndexError(folder, f"{self.name} does not match its checksum")
            yield path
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
