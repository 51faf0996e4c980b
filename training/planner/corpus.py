"""Folders of invented graphs, each with a `facts.csv` and a `questions.tsv` of questions and their plans."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from indices.building import build_index
from indices.errors import InputError
from indices.time.value import Time
from retriever.plan.parser import parse
from training.planner.example import Example

AS_OF = Time.of(2026, 1, 1)
"""The day on which the questions are asked."""


def domains(corpus: Path) -> list[Path]:
    if not (found := sorted(path.parent for path in corpus.glob("*/questions.tsv"))):
        raise InputError(f"{corpus} holds no folder with a questions.tsv.")
    return found


def read_domain(folder: Path, index: Path) -> Iterator[tuple[str, Example]]:
    """Indexes the graph, and gives each of its questions with its type."""
    build_index([folder / "facts.csv"], index)
    for line in (folder / "questions.tsv").read_text(encoding="utf-8").splitlines():
        kind, turns, plan = line.split("\t")
        *history, question = turns.split(" >> ")
        yield kind, Example(index, question, tuple(history), AS_OF, plan=None if plan == "-" else parse(plan))
