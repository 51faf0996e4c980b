"""Facts as text."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from indices.time.value import Precision, Time
from retriever.execution.rows import HAS_END, HAS_START, IS_DATED, FactRows
from retriever.result import Evidence

if TYPE_CHECKING:
    from indices.index import Index


@lru_cache(maxsize=8192)
def time_text(lo: int, precision: int) -> str:
    return str(Time(lo, Precision(precision)))


def interval_text(start: str | None, end: str | None) -> str:
    return start if start and start == end else f"{start or '..'}/{end or '..'}"


def _ends(facts: FactRows, at: int) -> tuple[str | None, str | None]:
    table = facts.table
    timing = table.timing.item(at)
    return (
        time_text(table.start.item(at), table.start_precision.item(at)) if HAS_START[timing] else None,
        time_text(table.end.item(at), table.end_precision.item(at)) if HAS_END[timing] else None,
    )


def held(facts: FactRows) -> list[str | None]:
    timing = facts.table.timing
    return [
        interval_text(*_ends(facts, at)) if IS_DATED[timing.item(at)] else None for at in facts.at.tolist()
    ]


def triples(facts: FactRows, term: Callable[[int], str], relation: Callable[[int], str]) -> list[str]:
    columns = zip(facts.subject.tolist(), facts.relation.tolist(), facts.object.tolist(), strict=True)
    return [f"{term(subject)} | {relation(link)} | {term(object_)}" for subject, link, object_ in columns]


def cite(index: Index, stored: FactRows) -> list[Evidence]:
    store, name = index.facts, index.terms.name
    return [
        Evidence(
            name(store.subject.item(row)),
            index.relations.name(store.relation.item(row)),
            name(store.object.item(row)),
            *_ends(stored, row),
            store.source(row),
            store.qualifiers(row),
        )
        for row in stored.at.tolist()
    ]
