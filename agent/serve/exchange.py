"""The life of one request: its body is read within the limit, and its work ends when the client leaves."""

from __future__ import annotations

import anyio
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.serve.errors import ApiError, as_api_error


class Exchange:
    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._most = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size, body = int(Headers(scope=scope).get("content-length", 0)), bytearray()
        while max(size, len(body)) <= self._most:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= self._most:
                return await self._respond(scope, bytes(body), receive, send)
        limit = (
            f"The request body is larger than the limit of {self._most:,} bytes (TKGQA_MAX_REQUEST_BYTES)."
        )
        return await ApiError(413, "request_too_large", limit).response()(scope, receive, send)

    async def _respond(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        over, begun, sent = anyio.Event(), False, False

        async def replay() -> Message:
            if unread:
                return unread.pop()
            await over.wait()
            return {"type": "http.disconnect"}

        async def noting(message: Message) -> None:
            nonlocal begun, sent
            begun, sent = True, message["type"] != "http.response.start" and not message.get("more_body")
            await send(message)

        async def watch() -> None:
            # After the body, the only message is the disconnect, which a finished response also brings.
            await receive()
            over.set()
            if not sent:
                tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            try:
                await self._app(scope, replay, noting)
            except Exception as error:
                response = as_api_error(error).response()
                if not begun:
                    await response(scope, replay, noting)
            tasks.cancel_scope.cancel()
