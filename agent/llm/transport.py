"""JSON requests to a model server, bounded in time, size, number and retries."""

from __future__ import annotations

import asyncio
import json
import random
import threading
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import httpx2

from agent.llm.errors import ModelServerError
from agent.settings import Settings
from indices.errors import InputError

_PASSING = (408, 409, 429)
_FIRST_BACKOFF, _LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 0.5, 8, 60
_DETAIL_LENGTH = 400
_SECONDS_BETWEEN_CHECKS = 0.05
_ADVICE = {
    401: " Check TKGQA_LLM_API_KEY.",
    404: " Check the model's name and the URL, which usually ends in /v1.",
}


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Requests run here because only an asynchronous one can be hung up, which is what stops a model."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-requests", daemon=True).start()
    return loop


class _Failure(NamedTuple):
    """A fault that may pass, so that the request is worth repeating."""

    error: ModelServerError
    retry_after: str = ""

    def pause(self, attempt: int) -> float:
        if self.retry_after.replace(".", "", 1).isdecimal():
            return min(float(self.retry_after), _LONGEST_RETRY_AFTER)
        return min(_FIRST_BACKOFF * 2.0 ** min(attempt, 10), _LONGEST_BACKOFF) * random.uniform(0.75, 1)


class Transport:
    """Thread-safe. Causes of errors are not chained, since a server may quote the key in its own."""

    def __init__(self, settings: Settings) -> None:
        if settings.llm_url is None:
            raise InputError("No model server is set. Give --llm-url or TKGQA_LLM_URL.")
        self._key = settings.llm_api_key.get_secret_value().strip() if settings.llm_api_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("TKGQA_LLM_API_KEY holds a character that cannot be sent in an HTTP header.")
        try:
            self._base = httpx2.URL(settings.llm_url.strip())
        except httpx2.InvalidURL as error:
            raise InputError(f"Bad setting llm_url (TKGQA_LLM_URL): {error}") from None
        self.path = self._base.path.rstrip("/").removesuffix("/chat/completions")
        """That of the base URL, such as /v1."""
        self.port = self._base.port
        self.name = f"The model server at {self._base.scheme}://{self._base.netloc.decode()}{self.path}"
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.llm_concurrency)
        self._loop = _loop()
        self._http = httpx2.AsyncClient(headers=self._headers(), timeout=None)

    def request(self, path: str, body: dict[str, Any] | None, check_stop: Callable[[], None]) -> Any:
        """A POST of the body, or a GET without one. If `check_stop` raises, the request is hung up."""
        reply = asyncio.run_coroutine_threadsafe(self._retried(path, body), self._loop)
        try:
            while not wait([reply], _SECONDS_BETWEEN_CHECKS).done:
                check_stop()
            data = reply.result()
        finally:
            reply.cancel()
        try:
            return json.loads(data)
        except (ValueError, RecursionError):
            raise self.wrong_format() from None

    def wrong_format(self) -> ModelServerError:
        return ModelServerError(f"{self.name} did not reply in the OpenAI format.")

    def harmless(self, text: str) -> str:
        """A server's words, fit for a terminal and a log."""
        text = text.replace(self._key, "***") if self._key else text
        return "".join(letter if letter.isprintable() else " " for letter in text[:_DETAIL_LENGTH])

    def _headers(self) -> dict[str, str]:
        headers = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "tkgqa"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
            if "api-version" in self._base.params:  # Azure's dated API reads a key from its own header.
                headers["api-key"] = self._key
        return headers

    async def _retried(self, path: str, body: dict[str, Any] | None) -> bytes:
        attempts = count()
        async with self._slots:
            while isinstance(outcome := await self._attempt(path, body), _Failure):
                if (attempt := next(attempts)) == self._settings.llm_retries:
                    raise outcome.error
                await asyncio.sleep(outcome.pause(attempt))
        return outcome

    async def _attempt(self, path: str, body: dict[str, Any] | None) -> bytes | _Failure:
        method, url, response = "GET" if body is None else "POST", self._base.copy_with(path=path), None
        content = None if body is None else json.dumps(body)
        try:
            async with (
                asyncio.timeout(self._settings.llm_timeout),
                self._http.stream(
                    method, url, content=content, headers={"Content-Type": "application/json"}
                ) as response,
            ):
                data = await self._read(response)
        except TimeoutError:
            late = ModelServerError(
                f"{self.name} did not reply within {self._settings.llm_timeout:g} s (TKGQA_LLM_TIMEOUT)."
            )
            if response is None:
                return _Failure(late)
            raise late from None  # The request arrived, and its reply would trickle again.
        except httpx2.HTTPError as error:
            cause = self.harmless(str(error) or type(error).__name__)
            return _Failure(ModelServerError(f"{self.name} cannot be reached: {cause}"))
        if response.is_success:
            return data
        status, complaint = response.status_code, self.harmless(data.decode(errors="replace"))
        refusal = ModelServerError(
            f"{self.name} replied {status}: {complaint}{_ADVICE.get(status, '')}", status, complaint
        )
        if status in _PASSING or response.is_server_error:
            return _Failure(refusal, response.headers.get("Retry-After", ""))
        raise refusal

    async def _read(self, response: httpx2.Response) -> bytes:
        megabytes, data = self._settings.max_reply_size, bytearray()
        length = response.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) <= megabytes * 2**20:
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > megabytes * 2**20:
                    break
            else:
                return bytes(data)
        raise ModelServerError(f"{self.name} sent a reply of over {megabytes:g} MB (TKGQA_MAX_REPLY_SIZE).")
