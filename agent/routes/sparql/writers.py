"""The tuned models that write for the route. Each offers drafts one by one, the likeliest first."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from agent.routes.sparql import logical_forms
from agent.routes.sparql.catalogs import Catalogs, resource_of
from agent.routes.sparql.parts import SERVED_NAME
from agent.routes.sparql.uniq_gen import GENERATOR, RANKER, Trained, UniQGen
from agent.understanding.turn import Turn
from indices.errors import InputError
from retriever.graph import Graph

if TYPE_CHECKING:
    from agent.llm.client import ModelClient
    from agent.routes.sparql import networks


CANDIDATES = 4
_FORM_TOKENS = 256
_TEMPERATURE = 0.7


class UnusableError(InputError):
    """An attached model cannot be loaded."""


class Writer(ABC):
    language: Literal["sparql", "form"]

    @abstractmethod
    def drafts(self, turn: Turn) -> Iterator[str]: ...

    def read(self, draft: str) -> str:
        """The query or form in a draft."""
        return draft

    @abstractmethod
    def prepare(self) -> None:
        """Does now what the first question would wait for. Raises UnusableError."""


class _InProcess(Writer):
    """It writes greedily, and pays for a beam search only when that draft is refused."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._loaded: Any = None
        self._lock = threading.Lock()

    @abstractmethod
    def _open(self, folder: Path) -> Any: ...

    def prepare(self) -> None:
        self.load()

    def load(self) -> Any:
        with self._lock:
            if self._loaded is None and self._folder:
                try:
                    self._loaded = self._open(self._folder)
                except (InputError, ImportError) as error:
                    raise UnusableError(f"The attached model cannot run. {error}") from None
            return self._loaded

    @staticmethod
    def _widening(write: Callable[[int], list[str]]) -> Iterator[str]:
        offered: set[str] = set()
        for beams in (1, CANDIDATES):
            for text in write(beams):
                if text not in offered:
                    offered.add(text)
                    yield text


class _Networks(NamedTuple):
    trained: Trained
    generator: networks.Generator
    ranker: networks.Ranker | None
    target: str


class QueryWriter(_InProcess):
    """UniQ-Gen."""

    language = "sparql"

    def __init__(self, graph: Graph, catalogs: Catalogs, folder: Path | None) -> None:
        super().__init__(folder)
        self._graph = graph
        self._catalogs = catalogs

    def _open(self, folder: Path) -> Any:
        from agent.routes.sparql import networks

        trained = Trained.read(folder)
        ranker = networks.Ranker.open(folder / RANKER) if trained.resources else None
        target = trained.closest(self._catalogs.vocabulary())
        return _Networks(trained, networks.Generator.open(folder / GENERATOR), ranker, target)

    def drafts(self, turn: Turn) -> Iterator[str]:
        trained, generator, ranker, target = self.load()
        vocabulary = self._catalogs.vocabulary(turn.links.hints.entities)
        model = UniQGen(trained, generator, ranker, target, vocabulary, self._catalogs.spell)
        questions, check_stop = [turn.text], turn.session.check_stop
        resources = model.extract(
            questions, [resource_of(self._graph, t) for t in turn.links.hints.named], check_stop
        )
        yield from self._widening(lambda beams: model.write(questions, resources, beams, check_stop)[0])


class FormWriter(_InProcess):
    """LLM4QA. It runs on the server that is told its name or lists it, and otherwise in this process."""

    language = "form"

    def __init__(self, folder: Path | None, client: ModelClient | None, model: str | None) -> None:
        super().__init__(folder)
        self._client = client
        self._model = model

    def _open(self, folder: Path) -> Any:
        from agent.routes.sparql import networks

        return networks.FormWriter.open(folder)

    def prepare(self) -> None:
        if self._client is None:
            self.load()

    def drafts(self, turn: Turn) -> Iterator[str]:
        client, check_stop = self._client, turn.session.check_stop
        prompt = logical_forms.prompt(turn.text)
        if not client or (self._folder and not self._model and not client.serves(SERVED_NAME, check_stop)):
            yield from self._widening(lambda beams: self.load().write([prompt], beams, check_stop)[0])
            return
        for attempt in range(CANDIDATES):
            yield client.complete(
                prompt,
                model=self._model or SERVED_NAME,
                max_tokens=_FORM_TOKENS,
                temperature=_TEMPERATURE if attempt else 0,
                seed=attempt,
                check_stop=check_stop,
            )

    def read(self, draft: str) -> str:
        return logical_forms.form_of(draft)
