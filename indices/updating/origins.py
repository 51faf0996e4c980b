"""The record of where an index's facts and rows came from, which is what `sync` reads again."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.reading.frames import is_frame
from indices.storage.history import BUILD, Origin
from indices.tables.encoding import SOURCE
from indices.tables.finding.databases.urls import is_url, without_password
from indices.tables.finding.files import named_files
from indices.tables.pieces import rows_of
from indices.tables.stored import StoredTable

FRAME = "frame"


def location_of(source: Any) -> str | None:
    if is_frame(source):
        return None
    if not isinstance(source, str | PathLike):
        raise InputError(f"A {type(source).__name__} is neither a path nor a Polars or pandas frame.")
    return without_password(str(source)) if is_url(source) else str(Path(source).absolute())


def file_name(cited: str) -> str:
    """Of the file behind a cited source such as `data/book.xlsx[Staff]`. A database is named likewise."""
    name = re.split(r"[/\\]", re.sub(r"\[.*\]$", "", cited))[-1]
    return FRAME if re.fullmatch(rf"{FRAME} [0-9]+", name) else name


def files_in(source: Any, options: BuildOptions) -> tuple[str, ...]:
    """The names of the files that a source holds now."""
    if is_frame(source):
        return (FRAME,)
    if is_url(source):
        return (PurePosixPath(without_password(source).rpartition("@")[2]).name,)
    # Reading them has given the warnings.
    with warnings.catch_warnings(action="ignore"), suppress(InputError):
        return tuple(sorted({file.name for file in named_files([Path(source)], options).values()}))
    return ()


def origins_of(inputs: Sequence[Any], options: BuildOptions, reading: int = BUILD) -> tuple[Origin, ...]:
    return tuple(
        Origin(
            location=location_of(one), reading=reading, options=options.chosen, files=files_in(one, options)
        )
        for one in inputs
    )


def covers(origin: Origin, other: Origin) -> bool:
    """Whether the other is the same place, or lies in this folder."""
    if not origin.location or not other.location or is_url(origin.location) or is_url(other.location):
        return origin.location is not None and origin.location == other.location
    return Path(other.location).resolve().is_relative_to(Path(origin.location).resolve())


def with_added(known: Sequence[Origin], read: Sequence[Origin], repeats_any: bool) -> tuple[Origin, ...]:
    """The sources after an `add`. `repeats_any` tells whether it repeated or replaced anything held.

    A file that comes again with nothing but new rows is a feed. It does not state its earlier rows, so it is
    never compared with them.
    """
    sources = list(known)
    for new in read:
        at = next((at for at, old in enumerate(sources) if covers(old, new)), None)
        if at is None:
            is_feed = new.location and any(not old.location and old.files == new.files for old in known)
            sources.append(new.model_copy(update={"location": None}) if is_feed and not repeats_any else new)
        elif (
            not repeats_any
            and sources[at].location == new.location
            and set(new.files) <= set(sources[at].files)
        ):
            sources[at] = sources[at].model_copy(update={"location": None})
        else:
            sources[at] = sources[at].model_copy(
                update={"files": tuple(sorted({*sources[at].files, *new.files}))}
            )
    return tuple(sources)


def rows_by_source(index: Index, table: StoredTable) -> dict[str, int]:
    with index.tables.cursor() as cursor:
        return dict(cursor.execute(f"SELECT {SOURCE}, count(*) FROM {rows_of(table)} GROUP BY 1").fetchall())


def facts_by_source(index: Index) -> dict[str, int]:
    """Of those that files stated."""
    facts, found = index.stored_graph.facts, dict[str, int]()
    positions, names, _ = facts.places()
    for name, count in zip(names, np.bincount(positions[~facts.derived]).tolist(), strict=False):
        found |= {name: found.get(name, 0) + count} if count else {}
    return found
