"""The indexes that are served, each under a model name."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from agent import demo
from agent.resources import Resources
from agent.serve.errors import ApiError
from agent.serve.reloading import Reloader
from agent.serve.served import Served
from agent.serve.settings import ServerSettings
from agent.serve.watching import watching
from agent.settings import Settings
from indices.errors import InputError
from indices.index import Index

_NAMED = re.compile(r"([\w.:-]+)=(.+)")
_QUOTED = 100


def named_folders(arguments: Sequence[str], settings: Settings) -> dict[str, Path]:
    """From arguments `DIR` or `NAME=DIR`. With none, the demo graph is indexed."""
    if not arguments:
        from indices.building import BuildOptions, build_index

        options = BuildOptions(encoder=settings.encoder) if settings.encoder else BuildOptions()
        return {"demo": build_index([demo.FACTS], settings.home / "demo", options, force=True).path}
    folders: dict[str, Path] = {}
    for argument in arguments:
        named = None if Path(argument).exists() else _NAMED.fullmatch(argument)
        folder = Path(named[2] if named else argument).expanduser()
        name = named[1] if named else folder.absolute().name.strip(".") or folder.resolve().name
        if name in folders:
            raise InputError(f"Two indexes would be named {name}. Name them, as in NAME={folder}")
        folders[name] = folder
    return folders


class Catalog:
    """Used from one event loop."""

    def __init__(self, folders: Mapping[str, Path], settings: Settings, server: ServerSettings) -> None:
        """Loads all that a question needs, so that what is wrong shows before the first request."""
        client = None
        if settings.llm_url:
            from agent.llm.client import ModelClient

            client = ModelClient(settings)

        def prepare(index: Index) -> Resources:
            return Resources(index.at(settings.known_at), settings, client)

        self._graphs = {
            name: Reloader(name, folder, prepare, settings.encoder) for name, folder in folders.items()
        }
        self.names = list(self._graphs)
        self._patience = server.reload_wait
        # Those that wait are let go all at once, and must not fill the server.
        self._room = max(1, server.max_pending // 2)

    def watching(self) -> AbstractContextManager[None]:
        """Within the block, new versions are loaded unasked and old ones are freed."""
        return watching(self._graphs.values())

    async def current(self, name: str | None) -> Served:
        """The version on disk if it loads soon enough, and otherwise the one before it."""
        reloader = self._graphs[self.choose(name)]
        reload = reloader.check()
        if reload and self._room and (left := reload.noticed + self._patience - time.monotonic()) > 0:
            self._room -= 1
            try:
                await asyncio.wait([asyncio.wrap_future(reload.done)], timeout=left)
            finally:
                self._room += 1
        return reloader.served

    async def all_current(self) -> list[Served]:
        return list(await asyncio.gather(*map(self.current, self.names)))

    def of_dataset(self, dataset: str) -> str:
        """The graph that is named as the dataset, or as the last part of its IRI."""
        last = dataset.rstrip("/#").rpartition("/")[2]
        return self.choose(last if last in self._graphs else dataset, "dataset")

    def choose(self, name: str | None, param: str = "model") -> str:
        """A single index answers to any name."""
        if len(self.names) == 1:
            return self.names[0]
        if name in self._graphs:
            return name
        offer = f"The graphs served are: {', '.join(self.names)}."
        if not name:
            raise ApiError(400, "model_required", f"Name a graph. {offer}", param)
        raise ApiError(404, "model_not_found", f"There is no graph {name[:_QUOTED]!r}. {offer}", param)
