"""A file of traces: JSON Lines, with a line for every question that was tried."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from indices.errors import InputError


class Trace(BaseModel, frozen=True):
    run: str
    """A digest of the index, teacher and settings."""
    position: int
    question: str
    prompt: list[dict[str, str]]
    completion: str | None
    """None unless the teacher was right."""
    answers: list[str] | None
    """The right answers that the prompt's facts hold, as it spells them. None for a summary."""
    facts: list[list[str]]
    """What each numbered fact can back: its names and times. Empty for one that only dates the anchor."""
    query: str = ""
    """The text that was searched for."""
    positives: list[int] = []
    """Rows of the index that the right answer rests on."""
    distractors: list[int] = []
    """Rows that were retrieved and are of another relation."""
    timed: bool = False

    @property
    def is_scorable(self) -> bool:
        """Whether it is known what a reply should answer: something among the facts, or rightly nothing."""
        return bool(self.answers) or (self.answers == [] and (self.completion or "").endswith("[]</answer>"))


def read_traces(paths: Iterable[Path]) -> list[Trace]:
    traces = []
    for path in paths:
        try:
            lines = path.read_bytes().splitlines()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        for number, line in enumerate(lines, 1):
            try:
                traces += [Trace.model_validate_json(line)] if line.strip() else []
            except ValidationError:
                raise InputError(f"{path}:{number} is not a trace from `tkgqa train distill`.") from None
    return traces
