"""Folders of invented graphs, each with a `facts.csv` and a `questions.tsv` of questions and their plans."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import polars as pl

from indices.building import build_index
from indices.errors import InputError
from indices.index import Index
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from training.planner.example import Example, vocabulary

AS_OF = Time.of(2026, 1, 1)
"""The day on which the questions are asked."""
_QUESTIONS_A_GAP = 8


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


def with_a_gap(folder: Path, examples: Sequence[Example], index: Path, random: Random) -> list[Example]:
    """Indexes the graph without one of its relations, and gives a few questions that need that relation.

    They teach the confidence what a question looks like when the graph has nothing of the kind.
    """
    graph = LocalGraph(Index.open(examples[0].index))
    answerable = [(e, e.plan, vocabulary(graph, e.plan)[1]) for e in examples if e.plan and not e.history]
    dropped = random.choice([relation for _, _, used in answerable for relation in sorted(used)])
    facts = pl.read_csv(folder / "facts.csv", infer_schema=False)
    kept = [name for name in facts["relation"].unique() if graph.relations.find(name) != dropped]
    facts.filter(pl.col("relation").is_in(kept)).write_csv(rest := index.with_suffix(".csv"))
    build_index([rest], index)
    needy = [(example, plan) for example, plan, used in answerable if dropped in used]
    return [
        replace(example, index=index, plan=None, answers=tuple(graph.session(AS_OF).answers(plan)))
        for example, plan in random.sample(needy, min(len(needy), _QUESTIONS_A_GAP))
    ]
