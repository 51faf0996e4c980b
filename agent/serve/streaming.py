"""A response that tells of a model's steps as they happen, and then gives the result."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, Protocol, TypeVar

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agent.serve.errors import ApiError, as_api_error
from agent.serve.runner import Watcher

T = TypeVar("T")
T_contra = TypeVar("T_contra", contravariant=True)

EVENT_STREAM = "text/event-stream"


class Format(Protocol[T_contra]):
    """How one protocol writes each part of a stream."""

    media_type: str

    def opening(self) -> Iterable[str]: ...

    def progress(self, line: str | None) -> Iterable[str]: ...

    def result(self, result: T_contra) -> Iterable[str]: ...

    def failure(self, error: ApiError) -> Iterable[str]: ...


class Stream(Response, Generic[T]):
    """Begins only when there is something to say, so that an error before then has its own status."""

    def __init__(self, work: Callable[[Watcher], Awaitable[T]], form: Format[T]) -> None:
        super().__init__()
        self._work = work
        self._form = form

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        form, begun = self._form, False

        async def begin() -> None:
            nonlocal begun
            if not begun:
                begun = True
                headers = [
                    (b"content-type", f"{form.media_type}; charset=utf-8".encode()),
                    (b"cache-control", b"no-cache"),
                    (b"x-accel-buffering", b"no"),
                ]
                await send({"type": "http.response.start", "status": 200, "headers": headers})
                await write(form.opening())

        async def write(texts: Iterable[str], more: bool = True) -> None:
            await send({"type": "http.response.body", "body": "".join(texts).encode(), "more_body": more})

        async def watch(line: str | None) -> None:
            await begin()
            await write(form.progress(line))

        try:
            result = await self._work(watch)
        except Exception as error:
            if not begun:
                raise
            await write(form.failure(as_api_error(error)), more=False)
        else:
            await begin()
            await write(form.result(result), more=False)
