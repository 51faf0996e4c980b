"""The indexes that are served, each under a model name."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from agent import demo
from agent.agent import Agent
from agent.answering.overview import Overview, overview
from agent.resources import Resources
from agent.serve.errors import ApiError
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
        return {"demo": build_index([demo.FACTS], settings.home / "demo", options).path}
    folders: dict[str, Path] = {}
    for argument in arguments:
        named = None if Path(argument).exists() else _NAMED.fullmatch(argument)
        folder = Path(named[2] if named else argument).expanduser()
        name = named[1] if named else folder.absolute().name.strip(".") or folder.resolve().name
        if name in folders:
            raise InputError(f"Two indexes would be named {name}. Name them, as in NAME={folder}")
        folders[name] = folder
    return folders


class Served:
    def __init__(self, name: str, resources: Resources) -> None:
        self.name = name
        self.resources = resources
        self.agent = Agent(resources)
        self._opened = int(time.time())

    @property
    def model(self) -> dict[str, Any]:
        """OpenAI's model object."""
        return {"id": self.name, "object": "model", "created": self._opened, "owned_by": "tkgqa"}

    @cached_property
    def overview(self) -> Overview:
        return overview(self.name, self.resources.graph, self.agent.examples())


class Catalog:
    def __init__(self, folders: Mapping[str, Path], settings: Settings) -> None:
        """Loads all that a question needs, so that what is wrong shows before the first request."""
        client = None
        if settings.llm_url:
            from agent.llm.client import ModelClient

            client = ModelClient(settings)
        self.graphs: dict[str, Served] = {}
        for name, folder in folders.items():
            resources = Resources(Index.open(folder, settings.encoder), settings, client=client)
            self.graphs[name] = Served(name, resources)
            resources.load()

    def of_dataset(self, dataset: str) -> Served:
        """The graph that is named as the dataset, or as the last part of its IRI."""
        last = dataset.rstrip("/#").rpartition("/")[2]
        return self.choose(last if last in self.graphs else dataset, "dataset")

    def choose(self, name: str | None, param: str = "model") -> Served:
        """A single index answers to any name."""
        if len(self.graphs) == 1:
            return next(iter(self.graphs.values()))
        if name in self.graphs:
            return self.graphs[name]
        offer = f"The graphs served are: {', '.join(self.graphs)}."
        if not name:
            raise ApiError(400, "model_required", f"Name a graph. {offer}", param)
        raise ApiError(404, "model_not_found", f"There is no graph {name[:_QUOTED]!r}. {offer}", param)
