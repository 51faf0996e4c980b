"""Lets threads work one after another, since those that share the interpreter only slow each other down."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Turns:
    """A turn that lasts longer than `seconds` is joined by the next, so slow work holds up nobody."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._changed = threading.Condition()
        self._taken_until = 0.0

    def take(self, work: Callable[[], T]) -> T:
        with self._changed:
            while (left := self._taken_until - time.monotonic()) > 0:
                self._changed.wait(left)
            until = self._taken_until = time.monotonic() + self._seconds
        try:
            return work()
        finally:
            with self._changed:
                if self._taken_until == until:
                    self._taken_until = 0.0
                    self._changed.notify()
