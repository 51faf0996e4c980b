"""Facts as text."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from indices.time.value import Precision, Time
from retriever.execution.rows import HAS_END, HAS_START, IS_DATED, IS_ONGOING, FactRows
from retriever.execution.scope import Scope
from retriever.result import Evidence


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


def held(scope: Scope, facts: FactRows) -> list[str | None]:
    timing = facts.table.timing
    return [
        interval_text(*_ends(facts, at)) if IS_DATED[timing.item(at)] else None
        for at in scope.paced(facts.at.tolist())
    ]


def triples(
    scope: Scope, facts: FactRows, term: Callable[[int], str], relation: Callable[[int], str]
) -> list[str]:
    subject, link, object_ = facts.table.subject.item, facts.table.relation.item, facts.table.object.item
    return [
        f"{term(subject(at))} | {relation(link(at))} | {term(object_(at))}"
        for at in scope.paced(facts.at.tolist())
    ]


def cite(scope: Scope, stored: FactRows) -> list[Evidence]:
    store, name = scope.index.facts, scope.index.terms.name
    return [
        Evidence(
            name(store.subject.item(row)),
            scope.index.relations.name(store.relation.item(row)),
            name(store.object.item(row)),
            *_ends(stored, row),
            store.source(row),
            store.qualifiers(row),
            bool(IS_ONGOING[store.timing.item(row)]),
        )
        for row in scope.paced(stored.at.tolist())
    ]
