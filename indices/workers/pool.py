"""Hands batches to workers, and gives their results in the order of the items."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

from indices.workers.jobs import Item, Job, Outcome, Result

_TRIES = 4
_AHEAD = 16
"""The batches for each worker that may be finished while an earlier one is not."""


class LostWorkerError(RuntimeError):
    """A worker died before it had finished its batch."""


class Pool(Protocol):
    @property
    def size(self) -> int:
        """The batches that can run at once."""

    def submit(self, job: Job[Item, Result], batch: Sequence[Item]) -> Future[Outcome[Result]]: ...

    def outcome(self, future: Future[Outcome[Result]]) -> Outcome[Result]:
        """Of a finished batch. Raises LostWorkerError if it should be tried again."""


@dataclass
class _Batch:
    items: Sequence[Any]
    future: Future[Outcome[Any]]
    outcome: Outcome[Any] | None = None
    tries: int = 1


def in_order(
    pool: Pool, job: Job[Item, Result], items: Iterable[Item], batch: int = 1, workers: int | None = None
) -> Iterator[Result]:
    """At most `workers` batches run at once. An item's error is raised after all the results before it."""
    most, left, failed = workers or pool.size, iter(items), False
    queue: deque[_Batch] = deque()
    while True:
        running = [one for one in queue if one.outcome is None]
        while not failed and len(running) < most and len(queue) < _AHEAD * most:
            if not (taken := list(islice(left, batch))):
                break
            running.append(_Batch(taken, pool.submit(job, taken)))
            queue.append(running[-1])
        if not queue:
            return
        if first := queue[0].outcome:
            queue.popleft()
            yield from first.replay()
            continue
        wait([one.future for one in running], return_when=FIRST_COMPLETED)
        for one in running:
            if one.future.done():
                _collect(pool, job, one)
                failed |= bool(one.outcome and one.outcome.error)


def _collect(pool: Pool, job: Job[Any, Any], batch: _Batch) -> None:
    try:
        batch.outcome = pool.outcome(batch.future)
    except LostWorkerError:
        if batch.tries < _TRIES:
            batch.future, batch.tries = pool.submit(job, batch.items), batch.tries + 1
        else:
            message = f"A worker died {_TRIES} times on the same work. It may have run out of memory."
            batch.outcome = Outcome(error=LostWorkerError(message))
