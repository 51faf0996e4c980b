"""The one client through which every route reaches a model server."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import wait
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import openai

from agent.llm.errors import ModelServerError
from agent.llm.quoting import Message
from agent.settings import Settings
from indices.errors import InputError

T = TypeVar("T")

_TRANSPORT_HEADERS = ("host", "content-length")
_REJECTED = (400, 422)
_NO_LIST = (403, 404, 405, 501)
_LONGEST_BACKOFF = 60
_DETAIL_LENGTH = 300
_SECONDS_BETWEEN_CHECKS = 0.05


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Requests run here because only an asynchronous one can be hung up, which is what stops a model."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-requests", daemon=True).start()
    return loop


class ModelClient:
    """Thread-safe. At most `llm_concurrency` requests are in flight, so routes should share one client."""

    def __init__(self, settings: Settings) -> None:
        if settings.llm_url is None:
            raise InputError("No model server is set. Give --llm-url or TKGQA_LLM_URL.")
        self._key = settings.llm_api_key.get_secret_value().strip() if settings.llm_api_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("TKGQA_LLM_API_KEY holds a character that cannot be sent in an HTTP header.")
        url = urlsplit(settings.llm_url)
        self._server = f"The model server at {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        self._timeout = settings.llm_timeout
        # The library's timeout is for each read, which a server that trickles its reply never reaches.
        self._deadline = self._timeout + settings.llm_retries * (self._timeout + _LONGEST_BACKOFF)
        self._default_model = settings.llm_model
        self._slots = asyncio.Semaphore(settings.llm_concurrency)
        self._loop = _loop()
        self._takes_grammar = True
        self._names: list[str] | None = None
        self._api = openai.AsyncOpenAI(
            base_url=settings.llm_url,
            api_key="set-by-the-request-hook",
            timeout=settings.llm_timeout,
            max_retries=settings.llm_retries,
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._set_headers]}
            ),
        )

    def complete(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        model: str | None = None,
        preferred: str | None = None,
        grammar: str | None = None,
        temperature: float = 0,
        seed: int | None = None,
        check_stop: Callable[[], None] = lambda: None,
    ) -> str:
        """The model's reply. `grammar` is GBNF; a server may ignore it, so validate the reply.

        With no `model`, the `preferred` one is asked if the server lists it, and otherwise the default.
        `check_stop` is called during the wait. If it raises, the request is hung up.
        """
        sampling = {"max_tokens": max_tokens, "temperature": temperature}
        sampling |= {} if seed is None else {"seed": seed}
        return self._awaited(self._complete(messages, sampling, model, preferred, grammar), check_stop)

    def serves(self, model: str, check_stop: Callable[[], None] = lambda: None) -> bool:
        return model in self._awaited(self._listed(), check_stop)

    def _awaited(self, work: Coroutine[Any, Any, T], check_stop: Callable[[], None]) -> T:
        reply = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not wait([reply], _SECONDS_BETWEEN_CHECKS).done:
                check_stop()
            return reply.result()
        finally:
            reply.cancel()

    async def _complete(
        self,
        messages: Sequence[Message],
        sampling: dict[str, Any],
        model: str | None,
        preferred: str | None,
        grammar: str | None,
    ) -> str:
        if model is None and preferred and preferred in await self._listed():
            model = preferred
        model = model or self._default_model or await self._only_model()
        if grammar is None or not self._takes_grammar:
            return await self._chat(messages, model, sampling)
        try:
            # vLLM reads the first field and llama.cpp the second.
            fields = {"structured_outputs": {"grammar": grammar}, "grammar": grammar}
            return await self._chat(messages, model, sampling | fields)
        except ModelServerError as error:
            if error.status not in _REJECTED:
                raise
        reply = await self._chat(messages, model, sampling)
        self._takes_grammar = False
        return reply

    async def _chat(self, messages: Sequence[Message], model: str, fields: dict[str, Any]) -> str:
        async with self._request():
            response = await self._api.chat.completions.create(
                model=model, messages=cast(Any, messages), extra_body=fields
            )
            content: Any = response.choices[0].message.content or ""
            return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    async def _models(self) -> list[Any]:
        async with self._request():
            return list((await self._api.models.list()).data)

    async def _listed(self) -> list[str]:
        if self._names is None:
            try:
                self._names = [str(getattr(model, "id", "")) for model in await self._models()]
            except ModelServerError as error:
                if error.status not in _NO_LIST:
                    raise
                self._names = []
        return self._names

    async def _only_model(self) -> str:
        """vLLM also lists each adapter, with the model that it adapts as its `parent`."""
        names = [str(getattr(m, "id", "")) for m in await self._models() if not getattr(m, "parent", None)]
        if len(names) != 1:
            offered = self._harmless(", ".join(names)) or "none"
            raise InputError(f"{self._server} offers these models: {offered}. Name one with --llm-model.")
        self._default_model = names[0]
        return names[0]

    async def _set_headers(self, request: Any) -> None:
        """`openai` fills headers from OPENAI_* variables, which are meant for another server."""
        for name in set(request.headers) - set(_TRANSPORT_HEADERS):
            del request.headers[name]
        request.headers.update(
            {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "tkgqa"}
        )
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    @asynccontextmanager
    async def _request(self) -> AsyncIterator[None]:
        """Holds a slot. Causes are not chained, since a server may quote the key in its error."""
        try:
            async with self._slots, asyncio.timeout(self._deadline):
                yield
        except (openai.APITimeoutError, TimeoutError):
            raise ModelServerError(
                f"{self._server} did not reply within {self._timeout:g} s (TKGQA_LLM_TIMEOUT)."
            ) from None
        except openai.APIConnectionError as error:
            cause = self._harmless(str(error.__cause__ or error))
            raise ModelServerError(f"{self._server} cannot be reached: {cause}") from None
        except openai.APIStatusError as error:
            status = error.status_code
            advice = {
                401: " Check TKGQA_LLM_API_KEY.",
                404: " Check the model's name and the URL, which usually ends in /v1.",
            }.get(status, "")
            detail = self._harmless(error.response.text)
            raise ModelServerError(f"{self._server} replied {status}: {detail}{advice}", status) from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            raise ModelServerError(f"{self._server} did not reply in the OpenAI format.") from None

    def _harmless(self, text: str) -> str:
        text = text.replace(self._key, "***") if self._key else text
        return "".join(letter if letter.isprintable() else " " for letter in text[:_DETAIL_LENGTH])
