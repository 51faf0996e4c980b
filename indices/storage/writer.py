"""Changing an index: new files first, then one atomic swap of the manifest."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from indices.errors import InputError
from indices.storage.arrays import Arrays, write_arrays
from indices.storage.files import OWN_NAME, StoredFile, checksum
from indices.storage.manifest import (
    MANIFEST,
    Manifest,
    StoredPart,
    has_segments,
    manifest_fields,
    manifest_text,
    read_manifest,
)

WAIT_SECONDS = 60
"""How long a change to an existing index waits for another writer."""
_LOCK = "tkgqa.lock"


def _sync(path: Path) -> None:
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _delete(path: Path) -> None:
    # Windows cannot delete a file that a reader has mapped. The next writer tries again.
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


class Writer:
    """Made by `writing`. Nothing that it adds is seen until `commit`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pending: list[Path] = []

    def _new(self, kind: str, suffix: str = "") -> Path:
        self._pending.append(self.folder / f"{kind}-{secrets.token_hex(8)}{suffix}")
        return self._pending[-1]

    def add_arrays(self, kind: str, arrays: Arrays) -> StoredFile:
        path = self._new(kind, ".safetensors")
        write_arrays(path, arrays)
        return self.seal(path)

    def new_database(self) -> Path:
        """Where to write a DuckDB file, which is then given to `seal`."""
        path = self._new("rows", ".duckdb")
        self._pending.append(path.with_name(f"{path.name}.wal"))
        return path

    def seal(self, path: Path) -> StoredFile:
        self._as_private(path)
        _sync(path)
        return StoredFile(name=path.name, size=path.stat().st_size, crc32=checksum(path))

    def _as_private(self, path: Path) -> None:
        """A new file may be read by those who may read the manifest."""
        with suppress(FileNotFoundError):
            path.chmod(stat.S_IMODE((self.folder / MANIFEST).stat().st_mode) | stat.S_IWUSR)

    def add_part(self, files: dict[str, Path | bytes]) -> StoredPart:
        part = self._new("part")
        for name, source in files.items():
            path = part / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, bytes):
                path.write_bytes(source)
            else:
                shutil.copyfile(source, path)
            self._as_private(path)
        for path in [*part.rglob("*"), part]:
            _sync(path)
        return StoredPart(
            name=part.name,
            sizes={name: (part / name).stat().st_size for name in files},
            checksums={name: checksum(part / name) for name in files},
        )

    def commit(self, manifest: Manifest) -> None:
        """Makes the manifest current, and deletes the index's files that it does not name."""
        draft = self._new("manifest", ".json")
        draft.write_text(manifest_text(manifest), encoding="utf-8")
        self._as_private(draft)
        _sync(draft)
        _sync(self.folder)
        # Forgotten first, so that an interrupt just after the swap cannot discard files that are now live.
        self._pending.clear()
        draft.replace(self.folder / MANIFEST)
        _sync(self.folder)
        self.sweep(manifest)

    def sweep(self, manifest: Manifest) -> None:
        live = {file.name for file in manifest.files} | {part.name for part in manifest.parts.values()}
        for path in self.folder.iterdir():
            if re.match(OWN_NAME, path.name) and path.name not in live:
                _delete(path)

    def discard(self) -> None:
        for path in self._pending:
            _delete(path)


def _check_target(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. An index needs a new or empty folder.")
    if not folder.exists() or manifest_fields(folder) is not None:
        return
    names = {path.name for path in folder.iterdir()} - {_LOCK}
    if has_segments(folder):
        names.discard(MANIFEST)
    if any(not re.match(OWN_NAME, name) for name in names):
        raise InputError(
            f"{folder} is not empty and is not an index, so it was left alone. Use a new folder."
        )


@contextmanager
def writing(folder: Path, wait: float = 0) -> Iterator[Writer]:
    """The sole right to change an index. The system frees the lock when its holder dies."""
    writer = Writer(folder)
    try:
        _check_target(folder)
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, timeout=wait):
            # What a killed writer left may be what fills the disk.
            with suppress(InputError):
                writer.sweep(read_manifest(folder))
            try:
                yield writer
            finally:
                writer.discard()
                if is_new and not (folder / MANIFEST).exists():
                    _delete(folder / _LOCK)
                    with suppress(OSError):
                        folder.rmdir()
    except Timeout:
        raise InputError(f"Another process is writing to {folder}. Try again when it has finished.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error
