"""The reply to a conversation, before either API gives it its form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent.answering.answer import Answer
from agent.answering.markdown import plain, to_markdown
from agent.serve.chat.chores import chore_reply
from agent.serve.chat.request import ChatRequest
from agent.serve.errors import json_text
from agent.serve.runner import Watcher
from agent.serve.service import Service
from agent.serve.shortening import shortened, size

Object = dict[str, Any]

_PIECE = 4000
_CHARACTERS_IN_A_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Reply:
    content: str
    answer: Answer | None
    """None if the request was a chat client's own."""
    prompt_tokens: int
    completion_tokens: int

    @property
    def extra(self) -> Object:
        """The field that holds the answer object."""
        return {"tkgqa": self.answer.to_dict()} if self.answer else {}

    def extra_within(self, most_bytes: int) -> tuple[list[Object], Object]:
        """For a stream's line. An answer too long for one is cut there, and goes ahead whole, in parts."""
        if self.answer is None or size(extra := self.extra) <= most_bytes:
            return [], self.extra
        parts = [{"tkgqa_part": piece} for piece in pieces(json_text(extra["tkgqa"]))]
        return parts, {"tkgqa": shortened(self.answer, most_bytes).to_dict()}


async def reply_to(service: Service, request: ChatRequest, watcher: Watcher | None = None) -> Reply:
    if (chore := chore_reply(request)) is not None:
        return _estimated(request, chore, None)
    *history, question = request.turns()
    answer = (await service.answered(question, history, request, watcher)).answer
    content = json_text(answer.to_dict()) if request.wants_json else to_markdown(answer)
    return _estimated(request, content, answer)


def _estimated(request: ChatRequest, content: str, answer: Answer | None) -> Reply:
    prompt = sum(_tokens(message.content) for message in request.messages)
    return Reply(content, answer, prompt, _tokens(content) * (request.n or 1))


def _tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_IN_A_TOKEN)


def pieces(text: str) -> Iterator[str]:
    return (text[first : first + _PIECE] for first in range(0, len(text), _PIECE))


def reasoning(line: str | None, is_first: bool) -> str:
    """Progress as clients show a model's thinking, which is in Markdown. A dot is a sign of life."""
    return " ." if line is None else ("" if is_first else "\n\n") + plain(line)
