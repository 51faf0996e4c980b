"""Ollama's own chat API. Its OpenAI API cuts a long prompt without a word, and takes no context size."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

PORT = 11434
FINGERPRINT = "fp_ollama"
"""The `system_fingerprint` of each reply in the OpenAI format."""

_LEAST_CONTEXT = 16_384
_FEWEST_BYTES_IN_A_TOKEN, _MOST_CHARACTERS_IN_A_TOKEN = 2, 6


def context_for(body: Mapping[str, Any]) -> int:
    """Room for the prompt and its reply. Sizes double, since Ollama loads the model again for each."""
    prompt = json.dumps([body["messages"], body.get("tools")], ensure_ascii=False).encode(errors="replace")
    tokens: int = len(prompt) // _FEWEST_BYTES_IN_A_TOKEN + _room(body)
    return max(_LEAST_CONTEXT, 1 << tokens.bit_length())


def native_request(body: Mapping[str, Any], context: int) -> dict[str, Any]:
    """From a request in the OpenAI format. A prompt that is too long is then an error."""
    sampling = {name: body[name] for name in ("temperature", "seed") if name in body}
    names = {call["id"]: call["function"]["name"] for one in body["messages"] for call in _calls(one)}
    return {
        "model": body["model"],
        "messages": [_native_message(message, names) for message in body["messages"]],
        "tools": body.get("tools", []),
        "options": {"num_ctx": context, "num_predict": _room(body), **sampling},
        "stream": False,
        "truncate": False,
        "shift": False,
    }


def as_completion(response: Mapping[str, Any]) -> dict[str, Any]:
    """Its response in the OpenAI format."""
    return {
        "choices": [{"message": response["message"], "finish_reason": response.get("done_reason")}],
        "usage": {
            "prompt_tokens": response.get("prompt_eval_count"),
            "completion_tokens": response.get("eval_count"),
        },
    }


def has_cut(body: Mapping[str, Any], prompt_tokens: int) -> bool:
    """Whether the server counted too few tokens to have read the whole prompt."""
    characters = sum(len(message.get("content") or "") for message in body["messages"])
    return 0 < prompt_tokens * _MOST_CHARACTERS_IN_A_TOKEN < characters


def _room(body: Mapping[str, Any]) -> int:
    return int(body.get("max_tokens") or body["max_completion_tokens"])


def _calls(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    return message.get("tool_calls") or []


def _native_message(message: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    if message["role"] == "tool":
        return {**message, "tool_name": names.get(message.get("tool_call_id", ""), "")}
    calls = [
        {**call, "function": {**call["function"], "arguments": _as_object(call["function"]["arguments"])}}
        for call in _calls(message)
    ]
    return {**message, "tool_calls": calls} if calls else dict(message)


def _as_object(arguments: str) -> dict[str, Any]:
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {}
