"""Answers a chat completion request, at once or as server-sent events."""

from __future__ import annotations

from collections.abc import Iterable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agent.answering.answer import Answer
from agent.answering.markdown import to_markdown
from agent.serve.chat.chores import chore_reply
from agent.serve.chat.reply import Object, Reply
from agent.serve.chat.request import ChatRequest
from agent.serve.errors import Json, as_api_error, json_text
from agent.serve.runner import WAITING, Waiting
from agent.serve.service import Service

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


async def complete(service: Service, request: ChatRequest) -> Response:
    reply = Reply(request, service.catalog.choose(request.model))
    if request.stream:
        return _Stream(service, request, reply)
    return Json(reply.whole(*await _content(service, request)))


async def _content(
    service: Service, request: ChatRequest, waiting: Waiting | None = None
) -> tuple[str, Answer | None]:
    if (chore := chore_reply(request)) is not None:
        return chore, None
    *history, question = request.turns()
    answer = await service.ask(question, history, request, waiting)
    return json_text(answer.to_dict()) if request.wants_json else to_markdown(answer), answer


class _Stream(Response):
    """Begins only when there is something to say, so that an error before then has its own status."""

    def __init__(self, service: Service, request: ChatRequest, reply: Reply) -> None:
        super().__init__()
        self._service = service
        self._request = request
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply, begun = self._reply, False

        async def write(chunks: Iterable[Object]) -> None:
            nonlocal begun
            if not begun:
                await send({"type": "http.response.start", "status": 200, "headers": list(_STREAM_HEADERS)})
                begun, chunks = True, [*reply.deltas({"role": "assistant", "content": ""}), *chunks]
            events = "".join(f"data: {json_text(chunk)}\n\n" for chunk in chunks)
            await send({"type": "http.response.body", "body": events.encode(), "more_body": True})

        async def waiting(seconds: int) -> None:
            await write(reply.deltas({"reasoning_content": " ." if seconds else WAITING}))

        try:
            content, answer = await _content(self._service, self._request, waiting)
        except Exception as error:
            if not begun:
                raise
            await write([as_api_error(error).body])
        else:
            await write(reply.rest(content, answer))
        await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})
