"""The life of one request: its body is read within the limit, and its work ends when the client leaves."""

from __future__ import annotations

import anyio
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.serve.errors import ApiError, as_api_error
from agent.serve.settings import ServerSettings

_UPLOADS = "/v1/graphs/"


class _Body:
    def __init__(self, receive: Receive, most: int, variable: str) -> None:
        self._receive, self._most, self._variable, self._size = receive, most, variable, 0
        self.is_read = anyio.Event()

    def check(self, size: int) -> None:
        if size > self._most:
            limit = f"the limit of {self._most:,} bytes ({self._variable})"
            raise ApiError(413, "request_too_large", f"The request body is larger than {limit}.")

    async def piece(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self._size += len(message.get("body", b""))
        self.check(self._size)
        if not message.get("more_body"):
            self.is_read.set()
        return message

    async def whole(self) -> Message:
        body = bytearray()
        while not self.is_read.is_set():
            body += (await self.piece()).get("body", b"")
        return {"type": "http.request", "body": bytes(body)}


class Exchange:
    def __init__(self, app: ASGIApp, server: ServerSettings) -> None:
        self._app = app
        self._server = server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """An upload is passed on as it comes. Any other body is read first."""
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if is_upload := scope["method"] == "PUT" and scope["path"].startswith(_UPLOADS):
            body = _Body(receive, self._server.max_upload_bytes, "TKGQA_MAX_UPLOAD_BYTES")
        else:
            body = _Body(receive, self._server.max_request_bytes, "TKGQA_MAX_REQUEST_BYTES")
        try:
            body.check(int(Headers(scope=scope).get("content-length", 0)))
            unread = [] if is_upload else [await body.whole()]
        except ClientDisconnect:
            return None
        except ApiError as error:
            return await error.response()(scope, receive, send)
        return await self._respond(scope, body, unread, receive, send)

    async def _respond(
        self, scope: Scope, body: _Body, unread: list[Message], receive: Receive, send: Send
    ) -> None:
        over, begun, sent = anyio.Event(), False, False

        async def replay() -> Message:
            if unread:
                return unread.pop()
            if not body.is_read.is_set():
                return await body.piece()
            await over.wait()
            return {"type": "http.disconnect"}

        async def noting(message: Message) -> None:
            nonlocal begun, sent
            begun, sent = True, message["type"] != "http.response.start" and not message.get("more_body")
            await send(message)

        async def watch() -> None:
            await body.is_read.wait()
            # After the body, the only message is the disconnect, which a finished response also brings.
            await receive()
            over.set()
            if not sent:
                tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            try:
                await self._app(scope, replay, noting)
            except ClientDisconnect:
                pass
            except Exception as error:
                response = as_api_error(error).response()
                if not begun:
                    await response(scope, replay, noting)
            tasks.cancel_scope.cancel()
