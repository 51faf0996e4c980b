"""OpenAI's chat completion: whole, and as a stream of chunks."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator
from functools import partial

from starlette.responses import Response

from agent.serve.chat.reply import Object, Reply, pieces, reasoning, reply_to
from agent.serve.chat.request import ChatRequest
from agent.serve.errors import ApiError, Json, json_text
from agent.serve.service import Service
from agent.serve.streaming import EVENT_STREAM, Stream

_ANSWER_BYTES = 48_000
"""Some clients give up on a line of 64 KB."""
_DONE = "data: [DONE]\n\n"


async def complete(service: Service, request: ChatRequest) -> Response:
    completion = _Completion(request, service.catalog.choose(request.model))
    if request.stream:
        return Stream(partial(reply_to, service, request), completion)
    return Json(completion.whole(await reply_to(service, request)))


class _Completion:
    media_type = EVENT_STREAM

    def __init__(self, request: ChatRequest, model: str) -> None:
        self._choices = range(request.n or 1)
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
        self._with_usage = bool(request.stream_options and request.stream_options.include_usage)
        self._has_reasoned = False

    def whole(self, reply: Reply) -> Object:
        message = {"role": "assistant", "content": reply.content, "refusal": None}
        choices = [
            {"index": index, "message": message, "logprobs": None, "finish_reason": "stop"}
            for index in self._choices
        ]
        return {**self._head, "object": "chat.completion", "choices": choices, **_usage(reply), **reply.extra}

    def opening(self) -> Iterator[str]:
        return map(_event, self._deltas({"role": "assistant", "content": ""}))

    def progress(self, line: str | None) -> Iterator[str]:
        text, self._has_reasoned = reasoning(line, not self._has_reasoned), True
        return map(_event, self._deltas({"reasoning_content": text}))

    def result(self, reply: Reply) -> list[str]:
        parts, extra = reply.extra_within(_ANSWER_BYTES)
        chunks = [chunk for piece in pieces(reply.content) for chunk in self._deltas({"content": piece})]
        chunks += [self._deltas({})[0] | part for part in parts]
        *others, last = self._deltas({}, "stop")
        chunks += [*others, last | extra]
        if self._with_usage:
            chunks.append(self._chunk([]) | _usage(reply) | extra)
        return [*map(_event, chunks), _DONE]

    def failure(self, error: ApiError) -> list[str]:
        return [_event(error.body), _DONE]

    def _deltas(self, delta: Object, finish: str | None = None) -> list[Object]:
        """A chunk for each choice."""
        return [
            self._chunk([{"index": index, "delta": delta, "logprobs": None, "finish_reason": finish}])
            for index in self._choices
        ]

    def _chunk(self, choices: list[Object]) -> Object:
        usage = {"usage": None} if self._with_usage else {}
        return {**self._head, "object": "chat.completion.chunk", "choices": choices, **usage}


def _usage(reply: Reply) -> Object:
    counts = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
    return {"usage": counts | {"total_tokens": sum(counts.values())}}


def _event(data: Object) -> str:
    return f"data: {json_text(data)}\n\n"
