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

from agent.answering.answer import Answer
from agent.flow.events import Answered, Event, Routed
from agent.serve.errors import unavailable
from agent.serve.settings import ServerSettings
from agent.serve.turns import Turns
from agent.settings import Settings

T = TypeVar("T")

Work = Callable[[threading.Event], T]
"""Takes the event that tells it to stop."""
Waiting = Callable[[int], Awaitable[None]]
"""Called again and again while a model works, with the seconds so far."""

WAITING = "Asking the language model to read the question."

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

    async def answer(self, start: Work[Iterator[Event]], waiting: Waiting | None = None) -> Answer:
        with self._admitted() as stop:
            events = _lazily(start, stop)
            answer = await asyncio.wrap_future(
                self._local.submit(self._turns.take, partial(_advance, events))
            )
            while answer is None:
                answer = await self._consult(events, waiting)
            return answer

    async def _consult(self, events: Iterator[Event], waiting: Waiting | None) -> Answer | None:
        step, seconds = asyncio.wrap_future(self._with_model.submit(_advance, events)), 0
        try:
            while waiting and not step.done():
                await waiting(seconds)
                await asyncio.wait([step], timeout=_SECONDS_BETWEEN_REPORTS)
                seconds += _SECONDS_BETWEEN_REPORTS
            return await step
        finally:
            step.cancel()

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


def _lazily(start: Work[Iterator[Event]], stop: threading.Event) -> Iterator[Event]:
    yield from start(stop)


def _advance(events: Iterator[Event]) -> Answer | None:
    """Up to the answer, or None just before a model is asked."""
    for event in events:
        match event:
            case Answered():
                return event.answer
            case Routed(planner="model"):
                return None
    raise AssertionError("A run ends with its answer.")
