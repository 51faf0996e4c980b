"""Work that another process can do, and what that process does with a batch of it."""

from __future__ import annotations

import pickle
import traceback
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from indices.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_started: dict[str, Callable[[Any], Any]] = {}


@dataclass(frozen=True)
class Job(Generic[Item, Result]):
    """`start` is pickled and called once in each worker. It gives the function that handles an item."""

    start: Callable[[], Callable[[Item], Result]] = field(repr=False)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass
class Outcome(Generic[Result]):
    """A batch's results, each with its warnings, up to the first item that raised `error`."""

    results: list[tuple[Result, list[tuple[str, type[Warning]]]]] = field(default_factory=list)
    error: Exception | None = None

    def replay(self) -> Iterator[Result]:
        """Gives, warns and raises here as the worker did."""
        for result, warned in self.results:
            for message, category in warned:
                warnings.warn(message, category, stacklevel=1)
            yield result
        if self.error:
            raise self.error


def perform(job: Job[Item, Result], batch: Sequence[Item]) -> Outcome[Result]:
    """Runs in a worker. Warnings from the start are dropped, since every worker would repeat them."""
    outcome: Outcome[Result] = Outcome()
    with warnings.catch_warnings(record=True) as caught:
        try:
            if job.name not in _started:
                _started.clear()
                _started[job.name] = job.start()
            for item in batch:
                caught.clear()
                result = _started[job.name](item)
                outcome.results.append((result, [(str(one.message), one.category) for one in caught]))
        except Exception as error:
            outcome.error = _portable(error)
            outcome.error.add_note(f"In a worker:\n{traceback.format_exc()}")
    return outcome


def _portable(error: Exception) -> Exception:
    """An exception whose constructor takes more than its message does not survive pickling."""
    try:
        if str(pickle.loads(pickle.dumps(error))) == str(error):
            return error
    except Exception:
        pass
    if isinstance(error, InputError):
        return InputError(str(error))
    return RuntimeError(f"{type(error).__name__}: {error}")
