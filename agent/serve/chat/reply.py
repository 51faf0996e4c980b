"""A reply in the two forms of OpenAI's schema: whole, and as chunks."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator
from typing import Any

from agent.answering.answer import Answer
from agent.serve.chat.request import ChatRequest
from agent.serve.errors import json_text
from agent.serve.shortening import shortened, size

Object = dict[str, Any]

_PIECE = 4000
_ANSWER_BYTES = 48_000
"""Some clients give up on a line of 64 KB."""
_CHARACTERS_IN_A_TOKEN = 4


class Reply:
    def __init__(self, request: ChatRequest, model: str) -> None:
        self._request = request
        self._choices = range(request.n or 1)
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
        self._with_usage = bool(request.stream_options and request.stream_options.include_usage)

    def whole(self, content: str, answer: Answer | None) -> Object:
        message = {"role": "assistant", "content": content, "refusal": None}
        choices = [
            {"index": index, "message": message, "logprobs": None, "finish_reason": "stop"}
            for index in self._choices
        ]
        extra = {"tkgqa": answer.to_dict()} if answer else {}
        return {
            **self._head,
            "object": "chat.completion",
            "choices": choices,
            "usage": self._usage(content),
            **extra,
        }

    def deltas(self, delta: Object, finish: str | None = None) -> list[Object]:
        """A chunk for each choice."""
        return [
            self._chunk([{"index": index, "delta": delta, "logprobs": None, "finish_reason": finish}])
            for index in self._choices
        ]

    def rest(self, content: str, answer: Answer | None) -> Iterator[Object]:
        """The chunks that follow the role. An answer too long for one goes ahead in `tkgqa_part` pieces."""
        for piece in _pieces(content):
            yield from self.deltas({"content": piece})
        extra = {"tkgqa": answer.to_dict()} if answer else {}
        if answer and size(extra) > _ANSWER_BYTES:
            for piece in _pieces(json_text(extra["tkgqa"])):
                yield self.deltas({})[0] | {"tkgqa_part": piece}
            extra = {"tkgqa": shortened(answer, _ANSWER_BYTES).to_dict()}
        *others, last = self.deltas({}, "stop")
        yield from (*others, last | extra)
        if self._with_usage:
            yield self._chunk([]) | {"usage": self._usage(content), **extra}

    def _chunk(self, choices: list[Object]) -> Object:
        usage = {"usage": None} if self._with_usage else {}
        return {**self._head, "object": "chat.completion.chunk", "choices": choices, **usage}

    def _usage(self, content: str) -> Object:
        """An estimate: nothing here reads or writes tokens."""
        prompt = sum(_tokens(message.content) for message in self._request.messages)
        completion = _tokens(content) * len(self._choices)
        return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_IN_A_TOKEN)


def _pieces(text: str) -> Iterator[str]:
    return (text[first : first + _PIECE] for first in range(0, len(text), _PIECE))
