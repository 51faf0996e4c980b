"""What a user can say about how files are read."""

import re
from dataclasses import dataclass
from pathlib import Path

from indices.encoder import DEFAULT_ENCODER
from indices.errors import InputError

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

    def __post_init__(self) -> None:
        for tag in self.languages:
            if not _LANGUAGE_TAG.fullmatch(tag):
                raise InputError(f"--language {tag!r:.40} is not a language tag such as de or pt-BR.")
