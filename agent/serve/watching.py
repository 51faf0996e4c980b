"""The thread that notices new versions while no request comes, and frees the old ones."""

from __future__ import annotations

import gc
import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from agent.serve.reloading import Reloader
from indices.index import Index

_SECONDS_BETWEEN_LOOKS = 0.5
_LONGEST_PAUSE_SECONDS = 60.0


@contextmanager
def watching(reloaders: Callable[[], Collection[Reloader]]) -> Iterator[None]:
    """`reloaders` gives those of the moment, since a library gains and loses indexes."""
    stop, sweeper = threading.Event(), _Sweeper(reloaders)

    def watch() -> None:
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            for reloader in reloaders():
                reloader.check()
                reloader.retry()
            sweeper.sweep()

    thread = threading.Thread(target=watch, name="watch-indexes", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        for reloader in reloaders():
            reloader.close()


class _Sweeper:
    """An old version's maps and SPARQL workers go with its objects, which only a full collection frees.

    A collection stops every thread, so they grow rarer while a slow request keeps a version alive.
    """

    def __init__(self, reloaders: Callable[[], Collection[Reloader]]) -> None:
        self._reloaders = reloaders
        self._current = self._look()
        self._retired: list[weakref.ref[Index]] = []
        self._pause, self._due = _SECONDS_BETWEEN_LOOKS, 0.0

    def _look(self) -> list[weakref.ref[Index]]:
        return [weakref.ref(reloader.served.resources.index) for reloader in self._reloaders()]

    def sweep(self) -> None:
        before, self._current = self._current, self._look()
        if replaced := [index for index in before if index not in self._current]:
            self._retired += replaced
            self._pause, self._due = _SECONDS_BETWEEN_LOOKS, 0.0
        if self._retired and time.monotonic() >= self._due:
            frozen = gc.get_freeze_count()
            gc.unfreeze()
            gc.collect()
            if frozen:
                gc.freeze()
            self._retired = [index for index in self._retired if index() is not None]
            self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
            self._due = time.monotonic() + self._pause
