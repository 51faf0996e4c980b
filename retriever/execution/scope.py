"""What every step of a plan runs against: the index, the time that is "now", and the clock."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import CancelledError
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from indices.time.value import Time
from retriever.execution.time_values import TimeValues
from retriever.graph import TimeLimitError

if TYPE_CHECKING:
    from indices.index import Index

T = TypeVar("T")

_ITEMS_PER_CHECK = 4096


class Scope:
    def __init__(
        self, index: Index, time_values: TimeValues, as_of: Time, time_limit: float, stop: Event | None = None
    ) -> None:
        self.index = index
        self.time_values = time_values
        self.as_of = as_of
        self._time_limit = time_limit
        self._deadline = 0.0
        self._stop = stop

    def check_stop(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError("The question was stopped.")

    def _now(self) -> float:
        return monotonic() - self.index.seconds_deriving

    def start_clock(self) -> None:
        self.check_stop()
        self._deadline = self._now() + self._time_limit

    def paced(self, items: list[T]) -> Iterator[T]:
        """For the loops that turn results into text, which may be as long as the graph."""
        for first in range(0, len(items), _ITEMS_PER_CHECK):
            self.check_clock()
            yield from items[first : first + _ITEMS_PER_CHECK]

    def check_clock(self) -> None:
        """Called before each step. No step does more than sort the facts, so the work stops soon after."""
        self.check_stop()
        if self._now() >= self._deadline:
            raise TimeLimitError(f"The plan was stopped at the time limit of {self._time_limit:g} s.")
