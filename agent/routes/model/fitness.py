"""What the route needs to know of a model's fitness."""

from __future__ import annotations

from threading import Event
from typing import Protocol


class Judge(Protocol):
    def known(self) -> bool | None:
        """Whether the model may lead, or None if it has yet to be tried."""

    def is_fit(self, stop: Event | None) -> bool:
        """Tries the model if that has not been done."""
