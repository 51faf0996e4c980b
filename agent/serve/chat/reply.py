"""The reply to a conversation, before either API gives it its form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent.answering.answer import Answer
from agent.answering.markdown import plain, to_markdown
from agent.serve.chat.chores import chore_reply
from agent.serve.chat.history import History, hidden_choices
from agent.serve.chat.request import ChatRequest
from agent.serve.errors import ApiError, json_text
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
    if not request.said_by("user"):
        raise ApiError(400, "invalid_value", "No message has the role user.", "messages")
    has_thread = request.thread_id is not None
    history = History(request.said_by("user")) if has_thread else History.of(request.messages)
    *earlier, question = history.turns
    asking = request.model_copy(update={"pick": [*history.picks, *request.pick]})
    answered = await service.answered(question, earlier, asking, watcher, previous=history.previous)
    answer, usage = answered.answer, answered.usage
    if request.wants_json:
        content = json_text(answer.to_dict())
    else:
        content = to_markdown(answer) + (
            hidden_choices(answer) if service.has_model and not has_thread else ""
        )
    if usage.prompt_tokens or usage.completion_tokens:
        return Reply(content, answer, usage.prompt_tokens, usage.completion_tokens)
    return _estimated(request, content, answer)


def _estimated(request: ChatRequest, content: str, answer: Answer | None) -> Reply:
    """Where no model has counted any tokens."""
    prompt = sum(_tokens(message.content) for message in request.messages)
    return Reply(content, answer, prompt, _tokens(content) * (request.n or 1))


def _tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_IN_A_TOKEN)


def pieces(text: str) -> Iterator[str]:
    return (text[first : first + _PIECE] for first in range(0, len(text), _PIECE))


def reasoning(line: str | None, is_first: bool) -> str:
    """Progress as clients show a model's thinking, which is in Markdown. A dot is a sign of life."""
    return " ." if line is None else ("" if is_first else "\n\n") + plain(line)
