"""Keeps a LangGraph run apart from its surroundings."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import Context, copy_context
from typing import TypeVar

from langsmith import tracing_context

Item = TypeVar("Item")


def isolated_context() -> Context:
    """A context with no caller's callbacks or checkpointer, where `LANGSMITH_TRACING` sends nothing."""

    def untraced() -> Context:
        with tracing_context(enabled=False):
            return copy_context()

    return Context().run(untraced)


def isolated(items: Iterator[Item]) -> Iterator[Item]:
    """Advance a lazy stream in an isolated context, whichever thread asks for the next item."""
    context = isolated_context()
    while (item := context.run(next, items, None)) is not None:
        yield item
