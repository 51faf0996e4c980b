"""What the manifest records of an index's sources and of each of its versions."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from indices.storage.files import StoredFile

BUILD = 1
"""The number of the version that a build makes."""


class Origin(BaseModel, frozen=True):
    """A file, folder, database or frame that the index was read from."""

    location: str | None
    """An absolute path, or a URL without its password. None for what cannot be read again."""
    reading: int = BUILD
    """The version that first read it. Sources with one number are read together."""
    options: dict[str, Any] = {}
    """The flags with which it is read."""
    files: tuple[str, ...] = ()
    """The names of the files that it held, without their folders."""
    table: str | None = None
    """The table that it is the source of, if it took the place of a file with another name."""


class Version(BaseModel, frozen=True):
    number: int
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    action: str
    """The command that made it."""
    digest: str
    """The `version` that the manifest had."""
    sources: tuple[Origin, ...] = ()
    """Those that the command read."""
    counts: dict[str, int] = {}
    """Of the facts and rows `added`, `corrected` and `removed`."""
    next_fact: int
    """The facts that later versions add have this id or a higher one."""
    before: StoredFile | None = None
    """The way back to the version before it."""
    changes_facts: bool = False
    """Whether `before` refers to terms and facts by their ids."""
    restores: int | None = None
    """For an undo, the version that it brought back."""
