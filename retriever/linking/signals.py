"""Signals are the names of binary features. Linking reports them; a planner's weights judge them."""

from __future__ import annotations

from bisect import bisect_right
from functools import cache

COSINES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
SHARES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.99)
COUNTS = (2, 4, 10, 30, 100, 1000)


def ladder(name: str, value: float, rungs: tuple[float, ...]) -> list[str]:
    """One signal for each rung that the value reaches, so that near values share most of their weight."""
    return _names(name, rungs)[: bisect_right(rungs, value)]


@cache
def _names(name: str, rungs: tuple[float, ...]) -> list[str]:
    return [f"{name}>{rung}" for rung in rungs]
