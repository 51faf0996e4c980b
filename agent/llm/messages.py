"""What a model replies, and what its replies cost."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

CUT_OFF = "The model's reply was cut off before it ended. TKGQA_LLM_MAX_TOKENS gives it more room."
"""What a user is told of a reply that `is_cut`."""

IN_TEXT = "text-"
"""Begins the id of a call that the server left in the message's text."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON text as the model wrote it, so it may be malformed."""


@dataclass(frozen=True, slots=True)
class Reply:
    content: str
    """Never holds the model's thinking."""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    is_cut: bool = False
    """Whether it ran out of room. Such a reply has no content and no calls."""
    returns_reasoning: bool = False
    """Whether the server expects the reasoning back with the calls, as `reasoning_content`."""

    @property
    def message(self) -> dict[str, Any]:
        """The assistant's message, to send back in the next request."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.tool_calls
        ]
        message: dict[str, Any] = {"role": "assistant", "content": self.content}
        if calls:
            message["tool_calls"] = calls
        if calls and self.returns_reasoning:
            message["reasoning_content"] = self.reasoning
        return message

    @property
    def with_reasoning(self) -> str:
        """The content after its reasoning in `<think>`, wherever the server had put that."""
        return f"<think>{self.reasoning}</think>{self.content}" if self.reasoning else self.content


@dataclass(slots=True)
class Usage:
    """Tokens as the server counted them. A server that reports none adds only to `calls`."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 0


_meters: ContextVar[tuple[Usage, ...]] = ContextVar("meters", default=())
_counting = threading.Lock()


@contextmanager
def metered() -> Iterator[Usage]:
    """Adds up the requests made in this context. Meters may be nested."""
    usage, outer = Usage(), _meters.get()
    _meters.set((*outer, usage))
    try:
        yield usage
    finally:
        # Not `reset`, which fails when a generator is closed by another thread.
        _meters.set(outer)


def count_call(prompt_tokens: int, completion_tokens: int) -> None:
    with _counting:
        for usage in _meters.get():
            usage.prompt_tokens += prompt_tokens
            usage.completion_tokens += completion_tokens
            usage.calls += 1
