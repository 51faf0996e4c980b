"""What is known of one graph: the shipped weights or its own, and what the user has taught."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

from agent.understanding.knowledge import Knowledge
from agent.understanding.teaching import Teaching
from agent.understanding.weights import SHIPPED, Weights
from indices.errors import InputError
from indices.glossary import Entry
from indices.index import Index
from retriever.graph import Graph

_UNTRAINED = "Answering without the trained planner."


def knowledge_of(graph: Graph, weights: Path | None = None, teaching: Teaching | None = None) -> Knowledge:
    return Knowledge(graph, Weights.load(weights or SHIPPED), teaching or Teaching())


def stored_knowledge(
    index: Index, graph: Graph, aliases: Path | None, glossary: Sequence[Entry] = ()
) -> Knowledge:
    """Trained weights that cannot be used give way to the shipped ones, with a warning."""
    teaching = (Teaching.read(aliases, graph) if aliases else Teaching()).with_entries(glossary, graph)
    if "planner" in index.parts.damaged():
        warnings.warn(f"{_UNTRAINED} Its files are damaged: train it again.", stacklevel=1)
    elif weights := index.parts.folder("planner"):
        try:
            return knowledge_of(graph, weights, teaching)
        except InputError as error:
            warnings.warn(f"{_UNTRAINED} {error}", stacklevel=1)
    return knowledge_of(graph, None, teaching)
