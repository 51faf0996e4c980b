"""Makes the lessons of each source. Indexes and lessons are kept, so a stopped run goes on where it was."""

from __future__ import annotations

import gzip
import json
import pickle
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from agent.routes.planner.tables.actions import Item, Steps, flattened
from agent.routes.planner.tables.linking import Linked, Tie
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.reader import Reader
from indices.building import build_index
from indices.encoder import Encoder, Vectors
from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.time.value import Time
from retriever.linking.tokens import tokenize
from training.table_planner.domains import Domain, read_domains, write_tables
from training.table_planner.from_answers import steps_from_answers
from training.table_planner.from_sql import steps_from_sql
from training.table_planner.lessons import Lesson, lesson_of
from training.table_planner.templates import Filled, Grammar, Source, Span, UnfitError, fill, read

NOW = Time.of(2025, 6, 15)
VARIANTS = 4
_HELD_OUT = 8
"""One source in so many is kept from the scorer, to fit the verifier on."""
_FROM_TEMPLATES = {"corpus": 80, "spider": 12, "wtq": 0}
_FROM_OWN_TEMPLATES = 3
_NEAR_MISSES = 0.14


@dataclass(frozen=True)
class Job:
    kind: str
    name: str
    files: tuple[Path, ...] = ()
    questions: tuple[dict[str, Any], ...] = ()
    domain: Domain | None = None
    variant: int = 0

    @property
    def is_held_out(self) -> bool:
        return self.domain.is_held_out if self.domain else zlib.crc32(self.name.encode()) % _HELD_OUT == 0


@dataclass
class _Words(Encoder):
    """Encodes words and headings many at a time, which is several times as fast."""

    known: dict[str, Vectors] = field(default_factory=dict)

    def __post_init__(self) -> None:
        Encoder.__init__(self)

    def learn(self, texts: Sequence[str]) -> None:
        new = sorted(set(texts) - self.known.keys())
        for first in range(0, len(new), 64):
            self.known |= zip(new[first : first + 64], self.encode(new[first : first + 64]), strict=True)

    def vector(self, text: str) -> Vectors:
        self.learn([] if text in self.known else [text])
        return self.known[text]


@cache
def _encoder() -> _Words:
    return _Words()


@cache
def grammar_of(corpus: Path) -> Grammar:
    return Grammar(corpus / "templates.txt")


def jobs(corpus: Path, data: Path) -> list[Job]:
    found = [
        Job("corpus", f"{domain.name}-{variant}", domain=domain, variant=variant)
        for domain in read_domains(corpus / "domains.txt")
        for variant in range(VARIANTS)
    ]
    for kind in ("spider", "wtq"):
        by_source = defaultdict(list)
        with gzip.open(data / kind / "train.jsonl.gz") as lines:
            for question in map(json.loads, lines):
                by_source[data / kind / question["source"]].append(question)
        found += [Job(kind, file.name, (file,), tuple(own)) for file, own in sorted(by_source.items())]
    return found


class Classroom:
    """One source, opened."""

    def __init__(self, job: Job, corpus: Path, work: Path) -> None:
        self.job, self.grammar, self.random = job, grammar_of(corpus), Random(job.name)
        folder, files = work / job.kind / job.name, list(job.files)
        if job.domain:
            files = write_tables(job.domain, job.variant, self.grammar.macros, work / "files" / job.name)
        if not folder.exists():
            with warnings.catch_warnings(action="ignore"):
                build_index(files, folder, BuildOptions.given({}))
        self.index = Index.open(folder)
        if not len(self.index.tables):
            raise InputError(f"{job.name} holds no table.")
        self.reader = Reader(self.index, encoder=_encoder())
        self.source = Source(self.reader.catalog, job.domain)
        words = [token.word for own in job.questions for token in tokenize(own["question"]) if token.content]
        _encoder().learn(
            [*filter(str.isalpha, words), *(" ".join(own.words) for own in self.reader.catalog.fields)]
        )

    def link(self, text: str) -> Linked | None:
        try:
            return self.reader.link(text, NOW)
        except InputError:
            return None

    def written(self, generic: int, own: int) -> Iterator[Filled]:
        """So many questions from the general templates, and so many from each of the domain's."""
        templates = self.job.domain.templates if self.job.domain else []
        wanted = [(template, True) for template in templates for _ in range(own)]
        wanted += [(self.random.choice(self.grammar.templates), False) for _ in range(12 * generic)]
        seen = set()
        for template, is_own in wanted:
            for _ in range(3 if is_own or generic else 0):
                try:
                    filled = fill(self.grammar, template, self.source, self.random, is_own)
                except UnfitError:
                    continue
                if filled.text.lower() not in seen:
                    seen.add(filled.text.lower())
                    generic -= not is_own
                    yield filled
                break

    def near_miss(self, linked: Linked, steps: Steps) -> Filled | None:
        """The question with words put in that ask for something further."""
        items = list(flattened(steps))
        claims = linked.claims[[linked.places[own] for own in items if not isinstance(own, str)]].max(axis=0)
        heads = [
            token.start
            for at, token in enumerate(linked.tokens)
            if at and claims[at] and not claims[at - 1] and token.word.isalpha()
        ]
        is_modifier = heads and self.random.random() < 0.5
        at = self.random.choice(heads) if is_modifier else len(linked.text.rstrip("?. "))
        macro = "@modifier" if is_modifier else "@further"
        inner = [
            token.end
            for token, after in pairwise(linked.tokens)
            if token.content and after.word in ("in", "for", "by", "of")
        ]
        at = self.random.choice(inner) if inner and not is_modifier and self.random.random() < 0.5 else at
        words = self.grammar.expanded(macro, self.random)[0]
        words = f"{words} " if is_modifier else f" {words}"

        def moved(own: Mention) -> tuple[int, int]:
            start, end = linked.tokens[own.first].start, linked.tokens[own.last].end
            return start + len(words) * (start >= at), end + len(words) * (start >= at)

        placed: list[Item | Span] = [moved(own) if isinstance(own, Mention) else own for own in items]
        return Filled(linked.text[:at] + words + linked.text[at:], placed, {}, [(at, at + len(words))])

    def lesson(self, filled: Filled, shared: dict[bytes, Any]) -> tuple[Linked, Steps, Lesson] | None:
        if (linked := self.link(filled.text)) is None or (found := read(filled, linked)) is None:
            return None
        foreign = [
            at
            for at in found.foreign
            if not linked.claims[:, at].any() and linked.ties[:, at, Tie.MEANING].max() < 0.75
        ]
        if filled.foreign and (not foreign or len(foreign) < len(found.foreign) / 2):
            return None
        lesson = lesson_of(linked, [found.steps], shared, foreign, found.spoken)
        return (linked, found.steps, lesson) if lesson else None

    def lessons(self) -> list[Lesson]:
        job, lessons, shared = self.job, [], dict[bytes, np.ndarray[Any, Any]]()
        answerable = []
        for question in job.questions:
            if (linked := self.link(question["question"])) is None:
                continue
            if job.kind == "spider":
                readings = list(filter(None, [steps_from_sql(question["sql"], self.reader.catalog, linked)]))
            else:
                readings = steps_from_answers(question["answers"], self.reader.catalog.tables[0], linked)
            if lesson := lesson_of(linked, readings, shared):
                lessons.append(lesson)
                answerable.append((linked, readings[0]))
        for filled in self.written(_FROM_TEMPLATES[job.kind], _FROM_OWN_TEMPLATES):
            if made := self.lesson(filled, shared):
                lessons.append(made[2])
                answerable += [] if filled.foreign else [made[:2]]
        for linked, steps in answerable:
            is_chosen = self.random.random() < _NEAR_MISSES * (0.4 if job.kind == "wtq" else 1)
            if (
                is_chosen
                and (changed := self.near_miss(linked, steps))
                and (made := self.lesson(changed, shared))
            ):
                lessons.append(made[2])
        return lessons


def lessons_file(job: Job, work: Path) -> Path:
    return work / "lessons" / f"{job.kind}-{job.name}.pickle"


def prepare(job: Job, corpus: Path, work: Path) -> None:
    if (file := lessons_file(job, work)).exists():
        return
    try:
        lessons = Classroom(job, corpus, work).lessons()
    except InputError:
        lessons = []
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_suffix(".part").write_bytes(pickle.dumps(lessons))
    file.with_suffix(".part").rename(file)
