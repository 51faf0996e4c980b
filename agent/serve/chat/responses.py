"""OpenAI's Responses API: a response whole, and as a stream of events."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from starlette.responses import Response

from agent.serve.chat.reply import Object, Reply, pieces, reasoning, reply_to
from agent.serve.chat.request import ResponsesRequest
from agent.serve.errors import ApiError, Json, json_text
from agent.serve.service import Service
from agent.serve.streaming import EVENT_STREAM, Stream

_ANSWER_BYTES = 32_000
"""Some clients give up on a line of 64 KB, and the last one also holds the message."""


async def respond(service: Service, request: ResponsesRequest) -> Response:
    response, chat = _Response(request, service.catalog.choose(request.model)), request.as_chat()
    if request.stream:
        return Stream(partial(reply_to, service, chat), response)
    return Json(response.whole(await reply_to(service, chat)))


class _Response:
    """Its output is the message. In a stream, a model's steps come first, as a summary of reasoning."""

    media_type = EVENT_STREAM

    def __init__(self, request: ResponsesRequest, model: str) -> None:
        key = uuid.uuid4().hex
        self._head = {
            "id": f"resp_{key}",
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "instructions": None,
            "error": None,
            "incomplete_details": None,
            "metadata": {},
            "parallel_tool_calls": False,
            "store": False,
            "text": {"format": {"type": "json_object" if request.wants_json else "text"}},
            "tool_choice": "none",
            "tools": [],
        }
        self._message = {"id": f"msg_{key}", "type": "message", "role": "assistant"}
        self._reasoning: Object = {"id": f"rs_{key}", "type": "reasoning"}
        self._in_summary = {"item_id": self._reasoning["id"], "output_index": 0, "summary_index": 0}
        self._summary = ""
        self._numbers = count()

    def whole(self, reply: Reply) -> Object:
        return self._completed([self._said(reply)], reply) | reply.extra

    def opening(self) -> Iterator[str]:
        response = self._head | {"status": "in_progress", "output": [], "usage": None}
        yield self._event("response.created", response=response)
        yield self._event("response.in_progress", response=response)

    def progress(self, line: str | None) -> Iterator[str]:
        if not self._summary:
            item: Object = self._reasoning | {"summary": []}
            part = {"type": "summary_text", "text": ""}
            yield self._event("response.output_item.added", output_index=0, item=item)
            yield self._event("response.reasoning_summary_part.added", **self._in_summary, part=part)
        delta = reasoning(line, not self._summary)
        self._summary += delta
        yield self._event("response.reasoning_summary_text.delta", **self._in_summary, delta=delta)

    def result(self, reply: Reply) -> Iterator[str]:
        output: list[Object] = []
        if self._summary:
            part = {"type": "summary_text", "text": self._summary}
            output.append(self._reasoning | {"summary": [part]})
            yield self._event("response.reasoning_summary_text.done", **self._in_summary, text=self._summary)
            yield self._event("response.reasoning_summary_part.done", **self._in_summary, part=part)
            yield self._event("response.output_item.done", output_index=0, item=output[0])
        parts, extra = reply.extra_within(_ANSWER_BYTES)
        yield from self._message_events(reply, len(output), parts)
        response = self._completed([*output, self._said(reply)], reply) | extra
        yield self._event("response.completed", response=response)

    def failure(self, error: ApiError) -> Iterator[str]:
        """The schema has the error's fields at the top. OpenAI's own clients look for them under `error`."""
        problem = error.body["error"]
        fields = {name: problem[name] for name in ("code", "message", "param")}
        yield self._event("error", **fields, error=problem)
        failed = {"code": "server_error", "message": problem["message"]}
        response = self._head | {"status": "failed", "output": [], "usage": None, "error": failed}
        yield self._event("response.failed", response=response)

    def _message_events(self, reply: Reply, index: int, parts: list[Object]) -> Iterator[str]:
        begun = self._message | {"status": "in_progress", "content": []}
        place = {"item_id": self._message["id"], "output_index": index, "content_index": 0}
        yield self._event("response.output_item.added", output_index=index, item=begun)
        yield self._event("response.content_part.added", **place, part=_text(""))
        deltas = [{"delta": piece} for piece in pieces(reply.content)] + [
            {"delta": ""} | part for part in parts
        ]
        for delta in deltas:
            yield self._event("response.output_text.delta", **place, **delta, logprobs=[])
        yield self._event("response.output_text.done", **place, text=reply.content, logprobs=[])
        yield self._event("response.content_part.done", **place, part=_text(reply.content))
        yield self._event("response.output_item.done", output_index=index, item=self._said(reply))

    def _said(self, reply: Reply) -> Object:
        return self._message | {"status": "completed", "content": [_text(reply.content)]}

    def _completed(self, output: list[Object], reply: Reply) -> Object:
        usage = {
            "input_tokens": reply.prompt_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": reply.completion_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.prompt_tokens + reply.completion_tokens,
        }
        return self._head | {"status": "completed", "output": output, "usage": usage}

    def _event(self, kind: str, **fields: Any) -> str:
        data = json_text({"type": kind, "sequence_number": next(self._numbers), **fields})
        return f"event: {kind}\ndata: {data}\n\n"


def _text(text: str) -> Object:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
