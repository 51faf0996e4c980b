"""What a user can say about how files are read."""

from dataclasses import dataclass
from pathlib import Path

from indices.encoder import DEFAULT_ENCODER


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
