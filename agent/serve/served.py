"""One version of an index, under its model name."""

from __future__ import annotations

import time
from functools import cached_property
from typing import Any

from agent.agent import Agent
from agent.resources import Resources
from agent.tools.overview import Overview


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

    @cached_property
    def overview(self) -> Overview:
        return (
            self.agent.tools()
            .describe_graph()
            .model_copy(update={"name": self.name, "examples": self.agent.examples()})
        )
