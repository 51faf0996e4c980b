"""Keeps the newest version of an index loaded, while the one before it goes on serving."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from agent.resources import Resources
from agent.serve.served import Served
from indices.errors import InputError
from indices.index import Index
from indices.storage.manifest import MANIFEST

_FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 60.0

_log = logging.getLogger(__name__)


class Reload(NamedTuple):
    done: Future[None]
    noticed: float


class Reloader:
    """Threads may share it. `served` is replaced whole, so a request that holds it sees one version."""

    def __init__(
        self, name: str, folder: Path, prepare: Callable[[Index], Resources], encoder: str | None
    ) -> None:
        self._name, self._folder, self._prepare, self._encoder = name, folder, prepare, encoder
        self._seen = self._loaded = self._manifest()
        self.served = self._open()
        self._lock = threading.Lock()
        self._loader = ThreadPoolExecutor(1, "reload")
        self._reload: Reload | None = None
        self._failure: bytes | None = None
        self._pause, self._retry_at = _FIRST_RETRY_SECONDS, 0.0

    def check(self) -> Reload | None:
        """Starts loading if the manifest has changed. Gives the load that will catch up with it, if any."""
        with self._lock:
            if (manifest := self._manifest()) != self._seen:
                self._seen = manifest
                self._reload = Reload(self._loader.submit(self._catch_up), time.monotonic())
            return None if self._reload is None or self._reload.done.done() else self._reload

    def retry(self) -> None:
        """Tries a failed version now and then, since a copy may bring a manifest before its files."""
        if self._failure is not None and time.monotonic() > self._retry_at:
            self._retry_at = time.monotonic() + _LONGEST_RETRY_SECONDS
            self._loader.submit(self._catch_up)

    def close(self) -> None:
        self._loader.shutdown(wait=False, cancel_futures=True)

    def _manifest(self) -> bytes:
        try:
            return (self._folder / MANIFEST).read_bytes()
        except OSError:
            return b""

    def _open(self) -> Served:
        served = Served(self._name, self._prepare(Index.open(self._folder, self._encoder)))
        served.agent.load()
        return served

    def _catch_up(self) -> None:
        while (manifest := self._manifest()) != self._loaded:
            try:
                served = self._open()
            except Exception as error:
                if self._manifest() == manifest:
                    return self._fail(manifest, error)
                continue
            # A yet newer version may have deleted a part before it was read.
            if self._manifest() == manifest or not served.resources.index.parts.damaged():
                self.served, self._loaded = served, manifest
                _log.info("Serving version %s of %s.", served.resources.index.version, self._name)
                break
        self._failure = None
        return None

    def _fail(self, manifest: bytes, error: Exception) -> None:
        if self._failure == manifest:
            self._pause = min(2 * self._pause, _LONGEST_RETRY_SECONDS)
        else:
            self._pause = _FIRST_RETRY_SECONDS
            _log.warning(
                "Still serving version %s of %s, since the new one cannot be loaded. %s",
                self.served.resources.index.version,
                self._name,
                error,
                exc_info=None if isinstance(error, InputError) else error,
            )
        self._retry_at = time.monotonic() + self._pause
        self._failure = manifest
