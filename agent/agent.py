"""The agent: one index and its settings, with no state from any question."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from agent.answering.answer import Answer
from agent.as_of import read_as_of
from agent.fitness.examiner import Examiner
from agent.flow.events import Event, outcome
from agent.flow.routes import Routes
from agent.limits import check_question, recent_history
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from indices.history.moments import KnownAt, version_at
from indices.index import Index
from indices.progress import Progress
from indices.summary import described_tables
from indices.time.value import Time
from retriever.local import local

if TYPE_CHECKING:
    from agent.conversation import Conversation
    from agent.routes.planner.route import PlannerRoute
    from agent.routes.read.retrieved import Retrieved
    from agent.tools.toolbox import Toolbox


When = str | date | Time | None
_EARLIER_KEPT = 4


class Agent:
    """Answers questions over one index. Any number of threads may share it."""

    # LangGraph and the plan parser are imported by the methods that use them, because each
    # command's start-up time is mostly imports.

    def __init__(self, resources: Resources, planner: PlannerRoute | None = None) -> None:
        self._routes = Routes(resources, _judge(resources), planner)
        self._folder: Path | None = None
        self._earlier: dict[tuple[str, int], Self] = {}
        self._recalling = threading.Lock()

    @property
    def _resources(self) -> Resources:
        return self._routes.resources

    @_resources.setter
    def _resources(self, resources: Resources) -> None:
        self._routes = Routes(resources, _judge(resources))

    def load(self) -> None:
        """Does now what the first question would have to wait for."""
        from agent.flow.graph import agent_graph

        agent_graph()
        self._routes.load()

    def routes(self) -> tuple[str, ...]:
        """The routes that a question is put to by default. One that is set and cannot run is an error."""
        return self._routes.names()

    @classmethod
    def open(cls, directory: Path | str, **settings: Any) -> Self:
        loaded = Settings.load(**settings)
        agent = cls(Resources(Index.open(Path(directory), loaded.encoder).at(loaded.known_at), loaded))
        agent._folder = Path(directory).absolute()
        return agent

    def refresh(self) -> bool:
        """Go over to the index as it is now, and tell whether it had changed.

        Questions in progress finish on the old version, which also stays if the new one raises an error.
        """
        resources = self._resources
        index = Index.open(self._folder or resources.index.path, resources.settings.encoder)
        index = index.at(resources.settings.known_at)
        if changed := index.parts.revision != resources.index.parts.revision:
            fresh = Agent(resources.over(index))
            fresh.load()
            self._routes = fresh._routes
        return changed

    def at(self, known_at: KnownAt | None) -> Self:
        """An agent over the index as it was at a version or a time. The last few stay loaded."""
        resources = self._resources
        index = resources.index
        if (
            known_at is None
            or (version := version_at(index.versions, known_at, index.timezone)) == index.versions[-1]
        ):
            return self
        with self._recalling:
            if (agent := self._earlier.pop(key := (index.parts.revision, version.number), None)) is None:
                earlier = resources.over(index.at(version.number))
                earlier.settings = resources.settings.model_copy(update={"known_at": str(version.number)})
                agent = type(self)(earlier)
                agent._folder = self._folder
            kept = [own for own in self._earlier.items() if own[0][0] == key[0]]
            self._earlier = dict([*kept, (key, agent)][-_EARLIER_KEPT:])
            return agent

    def ask(
        self,
        question: str,
        *,
        history: Sequence[str] = (),
        as_of: When = None,
        known_at: KnownAt | None = None,
        pick: Sequence[str] = (),
        route: Sequence[str] = (),
    ) -> Answer:
        """Answer a question.

        `history` holds the user's earlier messages, oldest first. `as_of` is the date that "now" means.
        `known_at` is a version or a time, at which the index is taken as it was then.
        `pick` is the id of a choice of an `ambiguous` answer, or several ids. `route` overrides the routes
        that are set.
        """
        return outcome(
            self.at(known_at).stream(question, history=history, as_of=as_of, pick=pick, route=route)
        ).answer

    def stream(
        self,
        question: str,
        *,
        history: Sequence[str] = (),
        as_of: When = None,
        known_at: KnownAt | None = None,
        pick: Sequence[str] = (),
        route: Sequence[str] = (),
        stop: threading.Event | None = None,
        previous: Answer | str | None = None,
    ) -> Iterator[Event]:
        """The steps of `ask` as they happen. The last event holds the `answer`.

        `previous` is the last answer that the user saw, or its text, for a follow-up to refer to.
        Setting `stop` from another thread ends the work with `concurrent.futures.CancelledError`.
        """
        routes, now = self.at(known_at)._routes, self._now(as_of)
        resources = routes.resources
        check_question(question, resources.settings)
        itinerary = routes.itinerary(route)

        from agent.dialogue.previous import shown
        from agent.flow.graph import run
        from agent.flow.state import Context, Request

        earlier = recent_history(_several(history), resources.settings)
        session = resources.graph.session(now, resources.settings.time_limit, stop)
        return run(
            Request(message=question, history=earlier, picks=_several(pick), previous=shown(previous)),
            Context(routes, itinerary, session, now, stop),
        )

    def query(
        self,
        plan: str,
        *,
        language: Literal["plan", "sexpr", "sparql", "sql"] = "plan",
        as_of: When = None,
        known_at: KnownAt | None = None,
        stop: threading.Event | None = None,
    ) -> Answer:
        """Run a plan in its text form or, as `language` says, an S-expression, SPARQL or SQL."""
        from agent.querying import run_query

        return run_query(plan, language, self.at(known_at)._resources, self._now(as_of), stop)

    def export(
        self,
        file: Path | str,
        *,
        labels: Path | str | None = None,
        table: str | None = None,
        known_at: KnownAt | None = None,
    ) -> int:
        """Write the facts, or one `table`, as .csv, .parquet or .xlsx, and give the number of rows.

        The facts may also be .ttl or .nt. `labels` is a CSV file for the names of their ids.
        """
        from indices.exporting import export

        return export(
            self.at(known_at)._resources.index, Path(file), None if labels is None else Path(labels), table
        )

    def check_output(self, file: Path | str) -> None:
        """Raises InputError if an answer cannot be saved there, or would replace a source of the index."""
        from indices.writing.files import check_format
        from indices.writing.targets import check_target

        check_format(Path(file))
        check_target(self._resources.index, Path(file))

    def embed(
        self,
        *,
        device: str = "auto",
        work_dir: Path | str | None = None,
        progress: Progress | None = None,
        ray: str | None = None,
    ) -> None:
        """Embed the facts for `search` and the `read` route, unless that is done. A stopped run goes on.

        After a change of facts, only new wordings are encoded. `ray` is the address of a cluster to do it.
        """
        from indices.groups.embedding import embed_facts
        from indices.groups.store import PART

        resources = self._resources
        resources.index.need_latest("Embedding the facts")
        if PART not in resources.index.parts.cards() or resources.groups is None:
            work = Path(work_dir or resources.settings.work)
            self._resources = resources.over(embed_facts(resources.index, work, device, progress, ray))

    def search(
        self,
        question: str,
        *,
        top_k: int | None = None,
        plain: bool = False,
        as_of: When = None,
        known_at: KnownAt | None = None,
        stop: threading.Event | None = None,
    ) -> Retrieved:
        """The groups of facts that the `read` route retrieves. With `plain`, just the nearest to the text."""
        from agent.routes.read.retrieved import retrieve

        routes, now = self.at(known_at)._routes, self._now(as_of)
        resources = routes.resources
        check_question(question, resources.settings)
        k = resources.settings.top_k if top_k is None else Settings.load(top_k=top_k).top_k
        session = resources.graph.session(now, resources.settings.time_limit, stop)
        return retrieve(routes.finder, question, now, local(session), k, plain)

    def tools(
        self, as_of: When = None, stop: threading.Event | None = None, known_at: KnownAt | None = None
    ) -> Toolbox:
        """The tools that the model and MCP clients call."""
        return self.at(known_at)._routes.toolbox(self._now(as_of), stop)

    def info(self) -> dict[str, Any]:
        """The index's counts, time span, sources, tables and trained parts."""
        return self._resources.index.summary()

    def tables(self) -> dict[str, dict[str, Any]]:
        """By name, each table's numbers of `rows` and `columns`, and its `description` in plain lines."""
        return described_tables(self._resources.index)

    def schema(self) -> list[dict[str, Any]]:
        """What each table means, with the fields of docs/tables.md. It is empty if there are only facts."""
        return [table.meaning.model_dump(mode="json") for table in self._resources.index.tables]

    def teach(
        self,
        words: str | None = None,
        meaning: str | None = None,
        *,
        kind: str | None = None,
        forget: bool = False,
    ) -> list[dict[str, str]]:
        """Store with the index what some words mean, or `forget` it, and give all that it has been taught.

        `words` alone may be a sentence: "margin is profit over sales". With no words, nothing changes.
        """
        from agent.teaching import entry_for
        from agent.understanding.taught import line_of
        from indices.glossary import change_glossary, with_entry, without_entry

        resources = self._resources
        if words is None and (forget or meaning or kind):
            raise InputError("Give the words to teach or to forget.")
        if words is not None:
            entry = None if forget else entry_for(resources, words, meaning, kind, self._now(None))
            change = partial(with_entry, entry) if entry else partial(without_entry, words)
            self._resources = resources = resources.over(change_glossary(resources.index, change))
        return [
            {"kind": own.kind, "words": own.words, "meaning": own.meaning, "text": line_of(own)}
            for own in resources.glossary
        ]

    def examples(self, count: int = 6) -> list[str]:
        """Questions about this graph that the agent answers."""
        return self._routes.planner.examples(count)

    @contextmanager
    def chat(self, thread: str | None = None) -> Iterator[Conversation]:
        """A conversation. One that is given a name is saved, and goes on when that name is given again."""
        from agent.conversation import Conversation
        from agent.dialogue.stores import sqlite_store

        file = None if thread is None else self._resources.settings.chats
        with sqlite_store(file) as store:
            yield Conversation(self, store, str(self._resources.index.path.resolve()), thread)

    def _now(self, as_of: When) -> Time:
        return read_as_of(as_of or self._resources.settings.as_of or Time.today())


def _judge(resources: Resources) -> Examiner | None:
    settings = resources.settings
    if settings.llm_url is None or settings.llm_trust:
        return None
    return Examiner(settings, lambda: resources.client)


def _several(texts: Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
