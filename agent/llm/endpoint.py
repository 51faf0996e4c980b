"""The calls of a model server's API: one chat completion, and the list of models."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agent.llm import ollama
from agent.llm.errors import ModelServerError
from agent.llm.messages import Reply, count_call
from agent.llm.parsing import read_message
from agent.llm.requests import is_cut
from agent.llm.transport import Transport
from agent.settings import Settings

NO_SUCH_CALL = (403, 404, 405, 501)


class Endpoint:
    """Speaks OpenAI's API, or Ollama's own to a server that turns out to be Ollama."""

    def __init__(self, settings: Settings) -> None:
        self.transport = Transport(settings)
        self._is_ollama = self.transport.port == ollama.PORT
        self._lacks_ollama_api = False
        self._context = 0

    def chat(self, body: dict[str, Any], has_tools: bool, check_stop: Callable[[], None]) -> Reply:
        """`has_tools` is whether the model may have written a call, even if the body offers no tools."""
        try:
            choice = self._completion(body, check_stop)["choices"][0]
            return read_message(choice["message"], choice.get("finish_reason") == "length", has_tools)
        except ModelServerError as error:
            if not is_cut(error):
                raise
            count_call(0, 0)
            return Reply("", is_cut=True)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise self.transport.wrong_format() from None

    def models(self, check_stop: Callable[[], None]) -> dict[str, str | None]:
        """Each name, with the model that it adapts if it is one of vLLM's adapters."""
        listing = self.transport.request(f"{self.transport.path}/models", None, check_stop)
        try:
            return {str(model["id"]): model.get("parent") for model in listing["data"] or ()}
        except (AttributeError, LookupError, TypeError):
            raise self.transport.wrong_format() from None

    def _completion(self, body: dict[str, Any], check_stop: Callable[[], None]) -> Any:
        was_ollama = self._is_ollama
        if was_ollama and (native := self._from_ollama(body, check_stop)):
            return native
        response = self.transport.request(f"{self.transport.path}/chat/completions", body, check_stop)
        prompt_tokens = _count(response)
        self._is_ollama = response.get("system_fingerprint") == ollama.FINGERPRINT
        if self._is_ollama and not was_ollama and (native := self._from_ollama(body, check_stop)):
            return native
        self._lacks_ollama_api |= self._is_ollama
        if self._is_ollama and ollama.has_cut(body, prompt_tokens):
            raise ModelServerError(
                f"{self.transport.name} read only {prompt_tokens:,} tokens of the prompt. "
                f"Start Ollama with OLLAMA_CONTEXT_LENGTH={ollama.context_for(body)}."
            )
        return response

    def _from_ollama(self, body: dict[str, Any], check_stop: Callable[[], None]) -> dict[str, Any] | None:
        """None if that API is not there, as behind some proxies. An unknown model is a 404 too."""
        if self._lacks_ollama_api:
            return None
        self._context = max(self._context, ollama.context_for(body))
        path = f"{self.transport.path.removesuffix('/v1')}/api/chat"
        try:
            response = self.transport.request(path, ollama.native_request(body, self._context), check_stop)
        except ModelServerError as error:
            if error.status not in NO_SUCH_CALL:
                raise
            return None
        if "message" not in response:
            return None
        _count(completion := ollama.as_completion(response))
        return completion


def _count(completion: dict[str, Any]) -> int:
    """Adds it to the meters, and gives the prompt's tokens."""
    usage = completion.get("usage") or {}
    prompt_tokens = int(usage.get("prompt_tokens") or 0)
    count_call(prompt_tokens, int(usage.get("completion_tokens") or 0))
    return prompt_tokens
