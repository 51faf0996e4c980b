"""Reads an assistant's message, wherever its server leaves the thinking and the tool calls."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from hashlib import sha256
from typing import Any

from agent.llm.messages import IN_TEXT, Reply, ToolCall

_REASONING_FIELDS = ("reasoning", "reasoning_content", "thinking")
_THINKING_MARKS = (
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
)
_TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
_WRAPPING = re.compile(r"\A(?:```\w*|\[TOOL_CALLS\]|<\|python_tag\|>)|```\Z")
_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')


def read_message(message: dict[str, Any], is_cut: bool, has_tools: bool) -> Reply:
    """Raises AttributeError, LookupError or TypeError if it is not a message."""
    text, thoughts = _text_and_thoughts(message.get("content") or "")
    aside = next((message[field] for field in _REASONING_FIELDS if message.get(field)), "")
    content, inline = _split_thinking(text)
    pieces = [aside if isinstance(aside, str) else "", *thoughts, *inline]
    reasoning = "\n".join(piece.strip() for piece in pieces if piece.strip())
    if is_cut:
        return Reply("", reasoning, (), is_cut=True)
    parsed = enumerate(message.get("tool_calls") or ())
    calls = tuple(_call(call["function"], place, call.get("id")) for place, call in parsed)
    if not calls and has_tools:
        content, functions = _split_calls(content)
        found = (_call(function, place) for place, function in enumerate(functions))
        calls = tuple(replace(call, id=IN_TEXT + call.id) for call in found)
    return Reply(content.strip(), reasoning, calls, returns_reasoning=bool(message.get("reasoning_content")))


def _text_and_thoughts(content: Any) -> tuple[str, list[str]]:
    """Content is text, or a list of parts of which some may be thinking."""
    if isinstance(content, str):
        return content, []
    texts, thoughts = [], []
    for part in content:
        if part.get("type") in _REASONING_FIELDS:
            thoughts.append(_text_and_thoughts(part.get(part["type"]) or part.get("text", ""))[0])
        else:
            texts.append(part.get("text", ""))
    return "".join(texts), thoughts


def _split_thinking(text: str) -> tuple[str, list[str]]:
    thoughts: list[str] = []
    for opening, closing in _THINKING_MARKS:
        # A chat template may write the opening mark itself, so that only the closing one is in the reply.
        thought, closed, text = text.rpartition(closing)
        if closed:
            thoughts.append(thought.replace(opening, "").replace(closing, "\n"))
        text, _, unfinished = text.partition(opening)
        thoughts.append(unfinished)
    return text, thoughts


def _split_calls(text: str) -> tuple[str, list[dict[str, Any]]]:
    if tagged := _TAGGED_CALL.findall(text):
        return _TAGGED_CALL.sub("", text), [call for body in tagged for call in _tagged_functions(body)]
    functions = _functions(text)
    return ("", functions) if functions else (text, [])


def _tagged_functions(body: str) -> list[dict[str, Any]]:
    """A malformed call is still a call, so that the model can be told what is wrong with it."""
    name = _NAME.search(body)
    return _functions(body) or [{"name": name[1] if name else "unnamed", "arguments": body.strip()}]


def _functions(text: str) -> list[dict[str, Any]]:
    """The calls in a text that is nothing but one JSON call or a list of them."""
    try:
        value = json.loads(_WRAPPING.sub("", text.strip()), strict=False)
    except (ValueError, RecursionError):
        return []
    functions = []
    for item in value if isinstance(value, list) else [value]:
        function = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            return []
        if (arguments := function.get("arguments", function.get("parameters"))) is None:
            return []
        functions.append({"name": function["name"], "arguments": arguments})
    return functions


def _call(function: dict[str, Any], place: int, given_id: Any = None) -> ToolCall:
    name, arguments = str(function["name"]), function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    # Mistral's templates want nine letters or digits. A hash keeps a conversation repeatable.
    made_id = sha256(ascii((place, name, text)).encode()).hexdigest()[:9]
    return ToolCall(str(given_id or made_id), name, text)
