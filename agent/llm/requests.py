"""A chat request, and the parts of it that a server may reject."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from agent.llm.errors import ModelServerError
from agent.llm.messages import IN_TEXT

_REJECTED = (400, 422)
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|maximum model length|is too large", re.IGNORECASE)
_NAMED_BY = {
    "max_tokens": re.compile("max_tokens|max_completion_tokens"),
    "temperature": re.compile("temperature"),
    "seed": re.compile(r"\bseed\b"),
    "grammar": re.compile("grammar|structured_outputs"),
    "tools": re.compile("tool|function"),
}


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    messages: Sequence[Mapping[str, Any]]
    max_tokens: int
    tools: Sequence[Mapping[str, Any]] = ()
    grammar: str | None = None
    temperature: float = 0
    seed: int | None = None

    def body(self, rejected: frozenset[str]) -> dict[str, Any]:
        """In OpenAI's format, without the parts that the server has rejected."""
        has_tools = bool(self.tools) and "tools" not in rejected
        # A server that leaves calls in the text may have a chat template that drops `tool_calls`.
        calls = (call for message in self.messages for call in message.get("tool_calls") or ())
        is_plain = not has_tools or any(call["id"].startswith(IN_TEXT) for call in calls)
        parts = {
            "model": self.model,
            "messages": _without_calls(self.messages) if is_plain else list(self.messages),
            "max_completion_tokens" if "max_tokens" in rejected else "max_tokens": self.max_tokens,
            "temperature": self.temperature,
            "seed": self.seed,
            "tools": list(self.tools) if has_tools else None,
            # Some of OpenAI's models take tools here only when they do not reason.
            "reasoning_effort": "none" if has_tools and "reasoning" in rejected else None,
            "grammar": None if has_tools else self.grammar,
        }
        body = {name: part for name, part in parts.items() if part is not None and name not in rejected}
        # llama.cpp reads `grammar`, and vLLM this.
        return body | ({"structured_outputs": {"grammar": self.grammar}} if "grammar" in body else {})


def is_overflow(error: ModelServerError) -> bool:
    """Whether the prompt and the room for its reply are more than the model takes."""
    return _OVERFLOW.search(error.complaint) is not None


def is_cut(error: ModelServerError) -> bool:
    """OpenAI may report a reply that ran out of room as an error."""
    return error.status in _REJECTED and "output limit was reached" in error.complaint


def rejected_part(error: ModelServerError, body: Mapping[str, Any]) -> str | None:
    """The part to leave out next: the one that the server names, or else one that few servers take."""
    if is_overflow(error):
        return None
    if "reasoning_effort" in error.complaint and "tools" in body and "reasoning_effort" not in body:
        return "reasoning"
    named = [
        part for part, name in _NAMED_BY.items() if part in body and name.search(error.complaint.lower())
    ]
    if error.status in _REJECTED:
        return next((part for part in (*named, "grammar", "tools") if part in body), None)
    # llama.cpp without --jinja replies 500, and a router with no provider for tools 404.
    return "tools" if "tools" in named and error.status in (404, 500, 501) else None


def _without_calls(messages: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Calls and their results as plain turns, which any chat template takes."""
    plain: list[Mapping[str, Any]] = []
    for are_results, group in groupby(messages, lambda message: message["role"] == "tool"):
        if are_results:
            results = (f"<tool_response>{message['content']}</tool_response>" for message in group)
            plain.append({"role": "user", "content": "\n".join(results)})
        else:
            plain += (_as_text(message) if message.get("tool_calls") else message for message in group)
    return plain


def _as_text(message: Mapping[str, Any]) -> dict[str, str]:
    lines = [message.get("content") or ""]
    for call in message["tool_calls"]:
        name, arguments = json.dumps(call["function"]["name"]), call["function"]["arguments"]
        lines.append(f'<tool_call>{{"name": {name}, "arguments": {arguments}}}</tool_call>')
    return {"role": "assistant", "content": "\n".join(lines).strip()}
