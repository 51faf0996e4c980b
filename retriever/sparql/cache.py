"""The Oxigraph stores of the indexes that were queried lately. Each is built once and never changed."""

from __future__ import annotations

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox
from filelock import FileLock, Timeout

from indices.rdf.writing import MODEL, store_quads
from retriever.sparql.engine import Deadline

if TYPE_CHECKING:
    from indices.index import Index

_KEPT = 8
_IN_USE_SECONDS = 600
_POLL_SECONDS = 0.1


def _owner(index_folder: Path) -> str:
    return f"store-{hashlib.sha256(bytes(index_folder.resolve())).hexdigest()[:12]}-"


def store_name(index: Index) -> str:
    content = (MODEL, ox.__version__, index.version, index.rdf.source.model_dump_json())
    return _owner(index.folder) + hashlib.sha256(repr(content).encode()).hexdigest()[:24]


def drop_stores(home: Path, index_folder: Path | None = None) -> None:
    """Deletes those of one index and those that do not say whose they are, or else all.

    A process that still uses one builds it again.
    """
    for path in (home / "stores").glob("store-*"):
        is_unowned = path.name.count("-") == 1
        if path.is_dir() and (not index_folder or is_unowned or path.name.startswith(_owner(index_folder))):
            with suppress(OSError), FileLock(path.with_suffix(".lock"), timeout=_IN_USE_SECONDS):
                _delete(path)


def build_store(index: Index, folder: Path, deadline: Deadline) -> None:
    """Makes the store, unless another process or thread does so first."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    while not folder.is_dir():
        deadline.left()
        with suppress(Timeout), lock.acquire(timeout=_POLL_SECONDS):
            if not folder.is_dir():
                _evict(folder.parent)
                _fill(index, folder)


def _fill(index: Index, folder: Path) -> None:
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        # Others who can reach this folder may not be allowed to read the index.
        draft.mkdir(0o700)
        store = ox.Store(draft)
        store.bulk_extend(store_quads(index))
        store.flush()
        del store
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _evict(cache: Path) -> None:
    """Deletes the stores that were used longest ago, and what killed builders left."""
    with suppress(OSError):
        used = {path: path.stat().st_mtime for path in cache.glob("store-*") if path.is_dir()}
        whole = sorted((path for path in used if not path.suffix), key=lambda path: -used[path])
        for path in used.keys() - whole[: _KEPT - 1]:
            if time.time() - used[path] > _IN_USE_SECONDS:
                with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
                    _delete(path)


def _delete(store: Path) -> None:
    # Renamed first, so that no reader finds half a store.
    shutil.rmtree(store.rename(store.with_suffix(".draft")))
    store.with_suffix(".lock").unlink()
