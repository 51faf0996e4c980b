"""Runs the agent's blocking work off the event loop, within a bound, and stops it when its caller leaves."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from prometheus_client import Gauge

from agent.flow.events import Answered, Event
from agent.serve.errors import unavailable
from agent.serve.settings import ServerSettings
from agent.serve.turns import Turns
from agent.settings import Settings
from agent.terminal.progress import WAITING as WAITING
from agent.terminal.progress import progress_line

T = TypeVar("T")

Work = Callable[[threading.Event], T]
"""Takes the event that tells it to stop."""
Watcher = Callable[[str | None], Awaitable[None]]
"""Called while a model works: with a line for each step, and with None after some seconds without one."""

_SECONDS_BETWEEN_REPORTS = 5
_SECONDS_ALONE = 0.25


class Runner:
    """Used from one event loop. Questions that wait for a model have threads of their own."""

    def __init__(self, settings: Settings, server: ServerSettings, gauge: Gauge) -> None:
        self._pending = 0
        self._gauge = gauge
        self._most = server.max_pending
        self._local = ThreadPoolExecutor(server.threads, "question")
        self._turns = Turns(_SECONDS_ALONE)
        self._with_model = ThreadPoolExecutor(settings.llm_concurrency, "model")

    async def run(self, work: Work[T]) -> T:
        with self._admitted() as stop:
            return await asyncio.wrap_future(self._local.submit(work, stop))

    async def answer(self, start: Work[Iterator[Event]], watcher: Watcher | None = None) -> Answered:
        with self._admitted() as stop:
            reports = _reports(start, stop)
            first = await asyncio.wrap_future(self._local.submit(self._turns.take, partial(next, reports)))
            return first if isinstance(first, Answered) else await self._consult(first, reports, watcher)

    async def _consult(
        self, first: str, reports: Iterator[str | Answered], watcher: Watcher | None
    ) -> Answered:
        """The question keeps one thread to its end, so that it does not queue again between its steps."""
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

        def finish() -> Answered:
            while isinstance(report := next(reports), str):
                loop.call_soon_threadsafe(lines.put_nowait, report)
            return report

        lines.put_nowait(first)
        work = asyncio.wrap_future(self._with_model.submit(finish))
        work.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            while watcher:
                try:
                    async with asyncio.timeout(_SECONDS_BETWEEN_REPORTS):
                        if (line := await lines.get()) is None:
                            break
                except TimeoutError:
                    line = None
                await watcher(line)
            return await work
        finally:
            work.cancel()

    @contextmanager
    def _admitted(self) -> Iterator[threading.Event]:
        if self._pending >= self._most:
            message = (
                f"The server is full: its limit is {self._most:,} questions at once (TKGQA_MAX_PENDING)."
            )
            raise unavailable("overloaded", message, 1)
        stop = threading.Event()
        self._count(1)
        try:
            yield stop
        finally:
            stop.set()
            self._count(-1)

    def _count(self, change: int) -> None:
        self._pending += change
        self._gauge.inc(change)


def _reports(start: Work[Iterator[Event]], stop: threading.Event) -> Iterator[str | Answered]:
    """Lines of progress, of which the first comes just before a model is asked, and then the answer."""
    for event in start(stop):
        if isinstance(event, Answered):
            yield event
        elif line := progress_line(event):
            yield line
