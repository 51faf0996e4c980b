"""What lies where in a library. docs/library.md has the layout."""

from __future__ import annotations

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from agent.serve.errors import ApiError
from indices.errors import InputError
from indices.storage.manifest import MANIFEST, read_manifest

_UPLOADS = ".uploads"
_NAME = re.compile(r"[^\W_](?:[\w .-]{0,58}\w)?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)
"""On Windows, a file of such a name is a device."""
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f:\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_FILE_NAME = 240
_JOURNALS = ("-journal", ".wal")


def file_name(given: str) -> str:
    """The name under which an uploaded file is kept: the last part of the one given, and never a path."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", given)[-1]).strip().rstrip(". ")
    if not name or len(name.encode()) > _LONGEST_FILE_NAME:
        raise InputError(f"A file needs a name of 1 to {_LONGEST_FILE_NAME} bytes, and has {given!r:.80}.")
    # A database replays its journal when it is opened, and a journal can name other files.
    if name.lower().endswith(_JOURNALS):
        raise InputError(f"{name} is a database's journal. Close the database, and send its file alone.")
    return f"_{name}" if _DEVICE.match(name) else name


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        if (self.folder / MANIFEST).exists():
            raise InputError(f"{folder} is an index. --library takes a folder of indexes, or a new folder.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a library: {error.strerror}.") from None

    def names(self) -> list[str]:
        """Those of the indexes that are there now."""
        manifests = self.folder.glob(f"*/{MANIFEST}")
        return sorted(own.parent.name for own in manifests if not own.parent.name.startswith("."))

    def index(self, name: str) -> Path:
        return self.folder / name

    def check_writable(self, name: str) -> None:
        if name not in self.names():
            if not _NAME.fullmatch(name) or _DEVICE.match(name):
                rule = "up to 60 letters and digits, with spaces, dots, hyphens or underscores between them"
                raise ApiError(400, "invalid_value", f"A graph's name is {rule}.", "name")
            # Some file systems do not tell letter cases apart.
            if taken := [own.name for own in self.folder.iterdir() if own.name.lower() == name.lower()]:
                message = f"The library has something named {taken[0]}. Choose another name."
                raise ApiError(409, "name_taken", message, "name")
        if self.index(name).is_symlink():
            raise ApiError(403, "read_only", f"{name} is a link to a folder outside the library.")

    @contextmanager
    def upload(self, name: str) -> Iterator[Path]:
        """A new folder, with the sole right to upload. It stays only if the graph is read from it."""
        lock = FileLock(self.folder / f".{name}.lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise ApiError(409, "busy", f"Another upload to {name} is under way.") from None
        try:
            folder = self.folder / _UPLOADS / name / secrets.token_hex(8)
            folder.mkdir(parents=True)
            yield folder
        finally:
            self._sweep(name)
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()

    def _sweep(self, name: str) -> None:
        """Deletes the uploads that the graph is not read from, also those that a killed server left."""
        uploads, used = self.folder / _UPLOADS / name, list[object]()
        if self.index(name).exists():
            try:
                sources = read_manifest(self.index(name)).sources
            except InputError:
                return
            used = [own for origin in sources for own in (origin.location, *origin.options.values())]
        # By the folder's own name, so that a library that was moved keeps its files.
        kept = {part for own in used if isinstance(own, str) for part in Path(own).parts}
        for folder in uploads.glob("*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            uploads.rmdir()
            uploads.parent.rmdir()
