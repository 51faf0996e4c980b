"""The state of a model's work on one question."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self

from agent.answering.answer import Answer
from agent.answering.offers import Query
from agent.llm.messages import Reply, ToolCall
from agent.llm.quoting import as_json, defused
from agent.routes.protocol import Draft

_QUOTED_BACK = 4000
_RESULT_LENGTH = 12_000


@dataclass(frozen=True, kw_only=True)
class Loop(Draft):
    messages: tuple[dict[str, Any], ...]
    deadline: float
    """By the monotonic clock."""
    may_lead: bool
    steps: int = 0
    tokens: int = 0
    ending: Reply | None = None
    """The reply that awaits `verify`."""
    results: tuple[Answer, ...] = ()
    """Of the queries that its tools ran. The model knows them by their position, from 1."""
    refused: tuple[str, ...] = ()
    """The endings that were sent back."""
    doubted: frozenset[Query] = frozenset()
    has_seen_rival: bool = False

    def with_outputs(self) -> Self:
        """Moves the tools' outputs into the conversation."""
        messages, results = list(self.messages), list(self.results)
        for output in self.outputs:
            data = output.data
            if output.answer is not None:
                results.append(output.answer)
                data = {"result": len(results), **data}
            messages.append(tool_message(output.call, _bounded(data)))
        return replace(self, outputs=(), messages=tuple(messages), results=tuple(results))

    def told(self, text: str) -> Self:
        """Answers the ending, so that the model goes on."""
        assert self.ending is not None
        text = defused(text[:_QUOTED_BACK])
        replies = [tool_message(call, text) for call in self.ending.tool_calls] or [
            {"role": "user", "content": text}
        ]
        return replace(self, ending=None, messages=(*self.messages, *replies))


def assistant_message(reply: Reply) -> dict[str, Any]:
    content = defused(reply.content[:_QUOTED_BACK]) or ("" if reply.tool_calls else "(nothing)")
    calls = tuple(replace(call, arguments=defused(call.arguments)) for call in reply.tool_calls)
    return Reply(content, tool_calls=calls).message


def tool_message(call: ToolCall, text: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call.id, "content": text}


def _bounded(data: dict[str, Any]) -> str:
    """Its lists are cut until it fits."""
    items = 400
    while len(text := as_json(data, 400, items)) > _RESULT_LENGTH and items > 1:
        items = 2 * items // 3
    return text
