"""What a user can say about how files are read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from indices.encoder import DEFAULT_ENCODER
from indices.errors import InputError

COLUMN_OPTIONS = ("subject", "relation", "object", "time", "start", "end", "event", "participants", "ignore")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")


@dataclass(frozen=True)
class BuildOptions:
    """Where a field is None, the file decides, or a message asks for it."""

    labels: Path | None = None
    subject: str | None = None
    relation: str | None = None
    object: str | None = None
    time: str | None = None
    start: str | None = None
    end: str | None = None
    open_end: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    encoder: str = DEFAULT_ENCODER
    timezone: str = "UTC"
    header: bool | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encoding: str = "utf-8"
    languages: tuple[str, ...] = ()
    event: str | None = None
    participants: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    schema: Path | None = None
    table: str | None = None
    """For an update, the table that the rows are for."""

    def __post_init__(self) -> None:
        for tag in self.languages:
            if not _LANGUAGE_TAG.fullmatch(tag):
                raise InputError(f"--language {tag!r:.40} is not a language tag such as de or pt-BR.")
        for name in COLUMN_OPTIONS:
            if isinstance(value := getattr(self, name), str) and not value.strip():
                raise InputError(f"--{name} is empty.")
        if self.participants and not self.event:
            raise InputError("--participant goes with --event, which says what a row is: --event meeting")
        if self.event and self.object:
            raise InputError("--event and --object do not go together: each column of an event is an object.")

    @classmethod
    def given(cls, options: Mapping[str, Any], for_update: bool = False) -> BuildOptions:
        """From a caller's keywords. None is the default, and a list may be one string or a mapping."""
        defaults = {field.name: field.default for field in fields(cls)}
        known = [
            name for name in defaults if name not in (("encoder", "timezone") if for_update else ("table",))
        ]
        if unknown := sorted(options.keys() - known):
            raise InputError(f"There is no option {unknown[0]}. There are: {', '.join(known)}.")
        values = {name: value for name, value in options.items() if value is not None}
        for name, value in values.items():
            if name in ("labels", "schema"):
                values[name] = Path(value)
            elif defaults[name] == () and isinstance(value, Mapping):
                values[name] = tuple(f"{relation}={kind}" for relation, kind in value.items())
            elif defaults[name] == ():
                values[name] = tuple(map(str, [value] if isinstance(value, str | int) else value))
        return cls(**values)

    @property
    def chosen(self) -> dict[str, Any]:
        """The reading options that are not the default, as JSON holds them and `given` takes them."""
        values = {
            one.name: value for one in fields(self) if (value := getattr(self, one.name)) != one.default
        }
        values |= {name: list(value) for name, value in values.items() if isinstance(value, tuple)}
        return {
            name: str(value.absolute()) if isinstance(value, Path) else value
            for name, value in values.items()
            if name not in ("encoder", "timezone")
        }

    @property
    def column_flags(self) -> dict[str, str | tuple[str, ...]]:
        return {name: value for name in COLUMN_OPTIONS if (value := getattr(self, name))}
