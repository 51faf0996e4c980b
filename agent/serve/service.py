"""What every protocol of the server asks of the agent."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import count
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, FailFast, Field, StrictInt

from agent.answering.answer import Answer
from agent.answering.offers import is_offer
from agent.as_of import read_as_of
from agent.conversation import Conversation
from agent.dialogue.messages import intent_of
from agent.dialogue.replies import explanation
from agent.dialogue.stores import Store
from agent.dialogue.turns import Dialogue
from agent.flow.events import Answered, Event
from agent.limits import check_question
from agent.serve.catalog import Catalog
from agent.serve.metrics import Metrics
from agent.serve.runner import Runner, Watcher
from agent.serve.served import Served
from agent.serve.settings import ServerSettings
from agent.settings import Settings, read_routes
from indices.errors import InputError

MOST_PICKS = 100
_LONGEST_ID = 2000
_BUILDS_AT_ONCE = 2


def _several(given: object) -> object:
    return [] if given is None else [given] if isinstance(given, str) else given


def _routes(given: list[str]) -> list[str]:
    return list(read_routes(given)) if given else []


def _date(given: str) -> str:
    try:
        return given and str(read_as_of(given))
    except InputError as error:
        raise ValueError(str(error)) from None


def _pick(given: str) -> str:
    """A reading's id holds its query, which is held to the limit on plans when it is run."""
    if len(given) > _LONGEST_ID and not is_offer(given):
        raise ValueError(f"an id has at most {_LONGEST_ID:,} characters")
    return given


_ONE_OR_MORE = BeforeValidator(_several, json_schema_input_type=list[str] | str | None)

Texts = Annotated[list[str], FailFast(), _ONE_OR_MORE]
Pick = Annotated[str, AfterValidator(_pick)]
Picks = Annotated[list[Pick], Field(max_length=MOST_PICKS), _ONE_OR_MORE]
AsOf = Annotated[str, Field(max_length=100), AfterValidator(_date)]
KnownAt = Annotated[str, Field(max_length=100)] | StrictInt
Thread = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^#\x00-\x1f]+$")]


class Asking(BaseModel):
    """The fields that go with a question. Unknown ones are ignored."""

    model: str | None = Field(default=None, description="The graph. With a single one, any name or none.")
    as_of: AsOf | None = Field(default=None, description='The date that "now" means.')
    known_at: KnownAt | None = Field(
        default=None, description="A version or a time: the index as it was then."
    )
    route: Annotated[Texts, AfterValidator(_routes)] = Field(
        default=[], description="The routes to try, in order."
    )
    pick: Picks = Field(default=[], description="Ids from the `choices` of an answer.")
    thread_id: Thread | None = Field(
        default=None, description="A stored conversation, which then is the history."
    )


class Service:
    def __init__(self, catalog: Catalog, store: Store, settings: Settings, server: ServerSettings) -> None:
        self.catalog = catalog
        self.settings = settings
        self.max_upload_bytes = server.max_upload_bytes
        self.building = asyncio.Semaphore(_BUILDS_AT_ONCE)
        self.has_model = settings.llm_url is not None
        self.metrics = Metrics()
        self.runner = Runner(settings, server, self.metrics.pending)
        # Stored conversations queue apart, so that a stalled database holds up nothing else.
        self._storing = Runner(settings, server, self.metrics.pending)
        self._store = store
        self._shared = server.conversations is not None

    async def ask(
        self,
        question: str,
        history: Sequence[str],
        asking: Asking,
        waiting: Callable[[int], Awaitable[None]] | None = None,
    ) -> Answer:
        """While a model works, `waiting` is called with a number that grows."""
        numbers = count()
        watcher = (lambda line: waiting(next(numbers))) if waiting else None
        return (await self.answered(question, history, asking, watcher)).answer

    async def answered(
        self,
        question: str,
        history: Sequence[str],
        asking: Asking,
        watcher: Watcher | None = None,
        *,
        previous: Answer | str | None = None,
        served: Served | None = None,
    ) -> Answered:
        """A stored conversation takes the place of `history` and `previous`."""
        served = served or await self.catalog.current(asking.model)
        check_question(question, served.resources.settings)
        as_of, pick, route = asking.as_of, asking.pick, asking.route

        def start(stop: threading.Event) -> Iterator[Event]:
            if asking.thread_id is None and isinstance(previous, Answer) and intent_of(question) == "why":
                # As it was shown, although the data or the date may have changed since.
                return iter([Answered(explanation(question, previous), Dialogue((*history,), (*pick,)))])
            if asking.thread_id is None:
                return served.agent.stream(
                    question,
                    history=history,
                    as_of=as_of,
                    known_at=asking.known_at,
                    pick=pick,
                    route=route,
                    stop=stop,
                    previous=previous,
                )
            return self._conversation(served, asking.thread_id).stream(
                question, as_of=as_of, known_at=asking.known_at, pick=pick, route=route, stop=stop
            )

        answered = await (self._storing if asking.thread_id else self.runner).answer(start, watcher)
        self.metrics.answers.labels(served.name, answered.answer.status).inc()
        return answered

    async def forget(self, model: str | None, thread: str) -> None:
        served = await self.catalog.current(model)
        await self._storing.run(lambda stop: self._conversation(served, thread).forget())

    def _conversation(self, served: Served, thread: str) -> Conversation:
        """A shared store knows a graph by its name, since replicas keep it in different folders."""
        graph = served.name if self._shared else str(served.resources.index.path.resolve())
        return Conversation(served.agent, self._store, graph, thread)
