"""The record of each version of an index: when it was made, by what, and what is needed to go back."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from indices.storage.files import StoredFile
from indices.tables.stored import StoredTable


class Origin(BaseModel, frozen=True):
    """A file, folder, database or frame that a version was read from."""

    location: str | None
    """An absolute path, or a URL without its password. None for a data frame."""


class Version(BaseModel, frozen=True):
    number: int
    time: datetime | None = Field(default_factory=lambda: datetime.now(UTC))
    """None for the state in which a format 1 index was found."""
    action: str
    """The command: `index`, `add`, `remove` or `close`."""
    digest: str
    """The `version` that the manifest had."""
    sources: tuple[Origin, ...] = ()
    options: dict[str, Any] = {}
    """The flags with which the sources were read."""
    counts: dict[str, int] = {}
    next_fact: int
    """The facts that later versions add have this id or a higher one."""
    removed: StoredFile | None = None
    """The facts that it removed. Removed rows stay in their files, and their facts can be derived again."""
    replaced: tuple[StoredTable, ...] = ()
    """The tables that it changed, as they were before and without their pieces."""
    new_tables: tuple[int, ...] = ()
    """The ids of the tables that it brought."""
