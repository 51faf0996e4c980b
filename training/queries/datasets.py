"""Questions with their gold queries, and the names of what those queries refer to."""

from __future__ import annotations

import json
import random
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from agent.evaluation.questions import Question, read_questions
from agent.evaluation.records import read_text
from indices.errors import InputError
from indices.rdf import iris
from indices.text import identifier_name, relation_words
from retriever.sexpr.forms import Role

T = TypeVar("T")

_NAMED = re.compile(r"([\w.-]+)=(.+)", re.DOTALL)
_WIKIDATA_ID = re.compile(r"[qp]\d+")


@dataclass
class Dataset:
    """The questions of one graph. `labels` go by the id's local name."""

    questions: list[Question] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)

    def name(self, role: Role, id: str) -> str:
        local = local_id(id)
        if label := self.labels.get(local):
            return label
        spelled = iris.local_name(id) if iris.is_iri(id) else id
        return relation_words(spelled) if role == "relation" else identifier_name(spelled)

    def add_labels(self, labels: Iterable[tuple[object, object]]) -> None:
        for id, name in labels:
            if isinstance(id, str) and isinstance(name, str) and name.strip():
                self.labels.setdefault(local_id(id), " ".join(name.split()))

    def read(self, field: str, parse: Callable[[Question, str], T], limit: int | None, seed: int) -> list[T]:
        """A seeded sample of the questions that have the field. Those that cannot be read are reported."""
        having = [
            q for q in self.questions if isinstance(q.extra.get(field), str) and q.extra[field] != "null"
        ]
        random.Random(seed).shuffle(having)
        found, faults = [], []
        for question in having[:limit]:
            try:
                found.append(parse(question, question.extra[field]))
            except InputError as error:
                faults.append(f"Question {question.id}: {error}")
        if not found:
            raise InputError(f"No question has a readable {field!r} to learn from. {''.join(faults[:1])}")
        if faults:
            warnings.warn(
                f"Left out {len(faults):,} questions with a bad {field!r}. {faults[0]}", stacklevel=1
            )
        return found


def local_id(id: str) -> str:
    local = iris.split(id)[1] if iris.is_iri(id) else id
    return local.upper() if _WIKIDATA_ID.fullmatch(local) else local


def by_use(items: Iterable[T]) -> list[T]:
    return [item for item, _ in Counter(items).most_common()]


def read_datasets(data: Sequence[str], labels: Sequence[str] = ()) -> dict[str, Dataset]:
    """From `NAME=FILE` flags. Files that share a name belong to one graph."""
    datasets: dict[str, Dataset] = {}
    for name, path in map(_named, data):
        datasets.setdefault(name, Dataset()).questions += read_questions(path)
    for name, path in map(_named, labels):
        if name not in datasets:
            raise InputError(f"--labels {name}={path}: no --data is named {name}. Write NAME=FILE for both.")
        datasets[name].add_labels(_labels(path))
    for dataset in datasets.values():
        for question in dataset.questions:
            if isinstance(entities := question.extra.get("entities"), Mapping):
                dataset.add_labels(entities.items())
    return datasets


def _named(given: str) -> tuple[str, Path]:
    found = None if Path(given).exists() else _NAMED.fullmatch(given)
    return (found[1], Path(found[2])) if found else ("graph", Path(given))


def _labels(path: Path) -> Iterable[tuple[object, object]]:
    if ".json" not in path.name.lower():
        from indices.reading.cells import read_sheet
        from indices.reading.problems import Problems

        sheet = read_sheet(path, path.name, "utf-8", problems := Problems())
        problems.stop_if_any()
        return sheet.rows.select("0", "1").iter_rows()
    try:
        return dict(json.loads(read_text(path))).items()
    except (ValueError, TypeError) as error:
        cause = error if isinstance(error, InputError) else f"{path} is not a JSON object of ids and names."
        raise InputError(str(cause)) from None
