"""One version of an index, under its model name."""

from __future__ import annotations

import time
from functools import cached_property
from typing import Any

from agent.agent import Agent
from agent.resources import Resources
from agent.serve.browsing import kinds_of
from agent.tools.overview import Overview
from indices.history.moments import KnownAt


class Served:
    def __init__(self, name: str, resources: Resources) -> None:
        self.name = name
        self.resources = resources
        self.agent = Agent(resources)
        self._opened = int(time.time())

    @property
    def model(self) -> dict[str, Any]:
        """OpenAI's model object, with the `version` of the facts and a `revision` that also covers parts."""
        index = self.resources.index
        standard = {"id": self.name, "object": "model", "created": self._opened, "owned_by": "tkgqa"}
        return standard | {"version": index.version, "revision": index.parts.revision}

    def at(self, known_at: KnownAt | None) -> Resources:
        return self.agent.at(known_at)._resources

    @cached_property
    def kinds(self) -> list[dict[str, Any]]:
        return kinds_of(self.resources)

    @cached_property
    def overview(self) -> Overview:
        return (
            self.agent.tools()
            .describe_graph()
            .model_copy(update={"name": self.name, "examples": self.agent.examples()})
        )
