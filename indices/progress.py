"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the work done in it and, if known, the work in all."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Reports nothing."""
