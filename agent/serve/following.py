"""`serve --watch`: syncs an index when its files change. The server then takes up the new version."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from agent.agent import Agent
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from indices.groups.store import PART as GROUPS
from indices.index import Index
from indices.progress import silent
from indices.storage.manifest import read_manifest
from indices.updating.changes import update
from indices.updating.syncing.comparing import syncing
from retriever.sparql.cache import drop_stores

_SECONDS_BETWEEN_LOOKS = 1.0

_log = logging.getLogger(__name__)

Files = dict[Path, tuple[int, int]]
"""Each with its size and time of change."""


class Follower:
    def __init__(self, name: str, folder: Path, settings: Settings) -> None:
        self._name, self._folder, self._settings = name, folder.resolve(), settings
        self._seen: Files | None = None
        self._tried: Files | None = None

    def look(self) -> None:
        """Syncs once the files have changed and then stayed as they are, so that none is read half saved."""
        earlier, self._seen = self._seen, self._files()
        if self._seen and self._seen == earlier and self._seen != self._tried:
            self._tried = self._seen
            try:
                self._sync()
            except Exception as error:
                trace = None if isinstance(error, InputError) else error
                _log.warning("%s was not synced. %s", self._name, error, exc_info=trace)

    def _files(self) -> Files:
        files: Files = {}
        with suppress(InputError, OSError):
            for origin in read_manifest(self._folder).sources:
                named = (origin.location, origin.options.get("labels"), origin.options.get("schema"))
                for place in (Path(own).resolve() for own in named if own and "://" not in own):
                    # SQLite writes to a log beside its file.
                    for path in (place, place.with_name(f"{place.name}-wal"), *place.rglob("*")):
                        if path.is_file() and not path.is_relative_to(self._folder):
                            files[path] = path.stat().st_size, path.stat().st_mtime_ns
            return files
        return {}

    def _sync(self) -> None:
        """Nobody is there to ask, so a sync that would delete most of a source is left to a person."""
        index = Index.open(self._folder, self._settings.encoder)
        synced, change = update(index, syncing((), {}, lambda _: False, silent), silent)
        if synced is not index:
            counts = ", ".join(f"{count:,} {kind}" for kind, count in change.summary().items())
            _log.info("Synced %s: %s.", self._name, counts)
            after_sync(synced, self._settings)


def after_sync(synced: Index, settings: Settings) -> None:
    """Brings up to date what is derived from the facts."""
    drop_stores(settings.home, synced.folder)
    if synced.parts.stored(GROUPS) and len(synced.facts):
        Agent(Resources(synced, settings)).embed()


@contextmanager
def following(folders: Mapping[str, Path], settings: Settings) -> Iterator[None]:
    for name, folder in folders.items():
        if not any(own.location and "://" not in own.location for own in read_manifest(folder).sources):
            raise InputError(f"{name} has no files to watch. Name them once: tkgqa sync {folder} SOURCE...")
    stop, followers = threading.Event(), [Follower(*own, settings) for own in folders.items()]

    def follow() -> None:
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            for follower in followers:
                follower.look()

    thread = threading.Thread(target=follow, name="follow-sources", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
