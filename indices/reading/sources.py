"""A file, a sheet or a frame that is ready to be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from indices.reading.sheets import Sheet


@dataclass(frozen=True)
class Table:
    name: str
    """How its rows are cited."""
    read: Callable[[], Iterator[Sheet]]
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
