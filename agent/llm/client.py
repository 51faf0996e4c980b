"""The one client through which every route reaches a model server."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.llm.endpoint import NO_SUCH_CALL, Endpoint
from agent.llm.errors import ModelServerError
from agent.llm.messages import Reply
from agent.llm.requests import Request, is_overflow, rejected_part
from agent.settings import Settings
from indices.errors import InputError

_ROOM_GROWTH, _ROOM_TO_THINK = 4, 2048


def _never_stop() -> None:
    pass


@dataclass(slots=True)
class _Habits:
    """What earlier requests have shown of one model."""

    rejected: frozenset[str] = frozenset()
    has_taken_tools: bool = False
    room: int = 0
    """The tokens that it had to be given to finish a reply."""


class ModelClient:
    """Thread-safe. At most `llm_concurrency` requests are in flight, so routes should share one client."""

    def __init__(self, settings: Settings) -> None:
        self._endpoint = Endpoint(settings)
        # Azure's URL of a deployment names its model, and has no list of models.
        deployment = self._endpoint.transport.path.partition("/openai/deployments/")[2]
        self._default_model = settings.llm_model or deployment
        self._most_tokens = settings.llm_max_tokens
        self._habits: defaultdict[str, _Habits] = defaultdict(_Habits)
        self._names: list[str] | None = None

    def chat(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        tools: Sequence[Mapping[str, Any]] = (),
        max_tokens: int,
        model: str | None = None,
        preferred: str | None = None,
        grammar: str | None = None,
        temperature: float = 0,
        seed: int | None = None,
        check_stop: Callable[[], None] = _never_stop,
    ) -> Reply:
        """The model's reply. One that is cut off is asked for again with more room than `max_tokens`.

        `tools` are OpenAI function tools. `grammar` is GBNF, and is sent only if no tools are. A server may
        ignore either, so validate the reply.
        With no `model`, the `preferred` one is asked if the server lists it, and otherwise the default.
        `check_stop` is called during the wait. If it raises, the request is hung up.
        """
        if model is None and preferred and self.serves(preferred, check_stop):
            model = preferred
        name = self.model_name(model, check_stop)
        request = Request(name, messages, max_tokens, tools, grammar, temperature, seed)
        habits, reply = self._habits[name], None
        room = max(max_tokens, habits.room)
        while True:
            try:
                reply = self._adapted(replace(request, max_tokens=room), check_stop)
            except ModelServerError as error:
                if room == max_tokens or not is_overflow(error):
                    raise
                return reply or self._adapted(request, check_stop)
            if not reply.is_cut and room > max_tokens:
                habits.room = room
            if not reply.is_cut or room >= self._most_tokens:
                return reply
            room = min(max(_ROOM_GROWTH * room, _ROOM_TO_THINK), self._most_tokens)

    def complete(self, messages: Sequence[Mapping[str, Any]], **options: Any) -> str:
        """The content of `chat`'s reply: without thinking, and empty if it was cut off."""
        return self.chat(messages, **options).content

    def model_name(self, model: str | None = None, check_stop: Callable[[], None] = _never_stop) -> str:
        """The name that a request for `model` would use."""
        return model or self._default_model or self._only_model(check_stop)

    def serves(self, model: str, check_stop: Callable[[], None] = _never_stop) -> bool:
        if self._names is None:
            try:
                self._names = list(self._endpoint.models(check_stop))
            except ModelServerError as error:
                if error.status not in NO_SUCH_CALL:
                    raise
                self._names = []
        return model in self._names

    def _adapted(self, request: Request, check_stop: Callable[[], None]) -> Reply:
        """Leaves out each part that the server rejects. That is remembered only if it leads to a reply."""
        habits = self._habits[request.model]
        rejected = habits.rejected
        while True:
            body = request.body(rejected)
            try:
                reply = self._endpoint.chat(body, bool(request.tools), check_stop)
            except ModelServerError as error:
                if (part := rejected_part(error, body)) is None:
                    raise
                rejected |= {part}
            else:
                habits.has_taken_tools |= "tools" in body
                # A server that takes tools may still fail on one malformed call.
                habits.rejected |= rejected - {"tools"} if habits.has_taken_tools else rejected
                return reply

    def _only_model(self, check_stop: Callable[[], None]) -> str:
        transport = self._endpoint.transport
        try:
            names = [name for name, parent in self._endpoint.models(check_stop).items() if not parent]
        except ModelServerError as error:
            if error.status not in NO_SUCH_CALL:
                raise
            raise ModelServerError(
                f"{error} If it lists no models, give --llm-model.", error.status
            ) from None
        if len(names) != 1:
            offered = transport.harmless(", ".join(names)) or "none"
            raise InputError(f"{transport.name} offers these models: {offered}. Name one with --llm-model.")
        self._default_model = names[0]
        return names[0]
