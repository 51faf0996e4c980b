"""HTTP requests that end, and close their connection, when a deadline passes."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Mapping
from concurrent.futures import wait
from functools import cache
from typing import NamedTuple

import httpx2

from retriever.sparql.engine import Deadline, QueryError

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 10
_STARTING = threading.Lock()


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class BrokenReplyError(Exception):
    """The connection ended within the reply, of which `body` had come."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self.body = body


def post(
    url: str, form: Mapping[str, str], headers: Mapping[str, str], most_mb: int, deadline: Deadline
) -> Reply:
    """Raises `httpx2.RequestError` or BrokenReplyError. Redirects are not followed."""
    deadline.left()
    with _STARTING:
        loop, client = _running()
    request = asyncio.run_coroutine_threadsafe(_post(client, url, form, headers, most_mb), loop)
    try:
        while not wait([request], min(deadline.left(), _POLL_SECONDS)).done:
            pass
        return request.result()
    finally:
        request.cancel()


@cache
def _running() -> tuple[asyncio.AbstractEventLoop, httpx2.AsyncClient]:
    """A blocking request could not be cancelled, so all of them run in one event loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="endpoints", daemon=True).start()
    return loop, httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS))


async def _post(
    client: httpx2.AsyncClient, url: str, form: Mapping[str, str], headers: Mapping[str, str], most_mb: int
) -> Reply:
    body = bytearray()
    async with client.stream("POST", url, data=form, headers=headers) as response:
        try:
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > most_mb << 20:
                    raise QueryError(
                        f"The result is over the limit of {most_mb:,} MB (TKGQA_MAX_QUERY_MEMORY)."
                    )
        except httpx2.TransportError as error:
            raise BrokenReplyError(bytes(body)) from error
    return Reply(response.status_code, response.headers, bytes(body))
