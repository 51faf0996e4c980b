"""The indexes that are served, each under a model name."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from agent import demo
from agent.resources import Resources
from agent.serve.errors import ApiError
from agent.serve.library.folder import Library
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

        self._load = partial(Reloader, prepare=prepare, encoder=settings.encoder)
        self._given = list(folders)
        self._graphs = {name: self._load(name, folder) for name, folder in folders.items()}
        self.library = Library(server.library) if server.library else None
        self._loading: dict[str, asyncio.Future[Reloader]] = {}
        self._patience = server.reload_wait
        # Those that wait are let go all at once, and must not fill the server.
        self._room = max(1, server.max_pending // 2)

    @property
    def names(self) -> list[str]:
        """The library is looked at each time, since another worker may have added to it."""
        if self.library is None:
            return self._given
        names = list(dict.fromkeys([*self._given, *self.library.names()]))
        for gone in self._graphs.keys() - names:
            self._graphs.pop(gone).close()
        return names

    def is_writable(self, name: str) -> bool:
        return bool(self.library and name not in self._given and not self.library.index(name).is_symlink())

    def library_for(self, name: str) -> Library:
        """Raises an error unless callers may make or change a graph of this name."""
        if self.library is None:
            raise ApiError(
                403, "read_only", "Nothing can be written. Start the server with --library FOLDER."
            )
        if name in self._given:
            raise ApiError(403, "read_only", f"{name} is not in the library, and cannot be changed.")
        self.library.check_writable(name)
        return self.library

    def watching(self) -> AbstractContextManager[None]:
        """Within the block, new versions are loaded unasked and old ones are freed."""
        return watching(lambda: list(self._graphs.values()))

    async def current(self, name: str | None) -> Served:
        """The version on disk if it loads soon enough, and otherwise the one before it."""
        reloader = await self._reloader(self.choose(name))
        reload = reloader.check()
        if reload and self._room and (left := reload.noticed + self._patience - time.monotonic()) > 0:
            self._room -= 1
            try:
                await asyncio.wait([asyncio.wrap_future(reload.done)], timeout=left)
            finally:
                self._room += 1
        return reloader.served

    async def latest(self, name: str) -> Served:
        """As `current`, however long the load takes."""
        reloader = await self._reloader(name)
        if reload := reloader.check():
            await asyncio.wait([asyncio.wrap_future(reload.done)])
        return reloader.served

    async def _reloader(self, name: str) -> Reloader:
        """An index of the library is loaded when it is first asked for."""
        if name not in self._graphs:
            assert self.library
            if name not in self._loading:
                load = asyncio.to_thread(self._load, name, self.library.index(name))
                self._loading[name] = asyncio.ensure_future(load)
            try:
                self._graphs[name] = await asyncio.shield(self._loading[name])
            finally:
                if name in self._loading and self._loading[name].done():
                    del self._loading[name]
        return self._graphs[name]

    async def all_current(self) -> list[Served]:
        """Without those of the library that cannot be loaded, which say why when they are asked for."""

        async def loaded(name: str) -> Served | None:
            with suppress(InputError):
                return await self.current(name)
            return None

        return list(filter(None, await asyncio.gather(*map(loaded, self.names))))

    def of_dataset(self, dataset: str) -> str:
        """The graph that is named as the dataset, or as the last part of its IRI."""
        last = dataset.rstrip("/#").rpartition("/")[2]
        return self.choose(last if last in self.names else dataset, "dataset")

    def choose(self, name: str | None, param: str = "model") -> str:
        """A single index answers to any name, but not in a library, where the name may be another's."""
        names = self.names
        if len(names) == 1 and not (name and self.library):
            return names[0]
        if name in names:
            return name
        offer = f"The graphs served are: {', '.join(names)}." if names else "The library is empty."
        if not name:
            raise ApiError(400, "model_required", f"Name a graph. {offer}", param)
        raise ApiError(404, "model_not_found", f"There is no graph {name[:_QUOTED]!r}. {offer}", param)
