"""A file, a sheet or a frame that is ready to be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import silent
from indices.reading.problems import Problems
from indices.reading.sheets import Sheet


@dataclass(frozen=True)
class Table:
    name: str
    """How its rows are cited."""
    read: Callable[[], Iterator[Sheet]]
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def gather(
    inputs: Sequence[Any], options: BuildOptions, least: int, problems: Problems
) -> tuple[dict[str, Path], list[Table]]:
    """The RDF files by name, and every sheet for the fact reader, whatever its shape."""
    from indices.tables.finding.sources import find_sources

    # Naming the object makes a sheet one of facts.
    found = find_sources(
        inputs,
        replace(options, event=None, participants=(), relation=None, object="object"),
        problems,
        silent,
    )
    if found.tables:
        raise InputError(f"{found.tables[0].source} is a database's table, which has no facts.")
    return found.rdf, found.facts
