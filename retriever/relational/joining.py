"""Pairs of rows, and which of their origins the pairing may repeat."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from indices.errors import InputError
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational import comparing, intervals, times
from retriever.relational.anchors import same_row
from retriever.relational.checks import Check
from retriever.relational.expressions import Expressions, parts
from retriever.relational.relation import Origin, Relation, SortKey, over
from retriever.relational.statement import TRUE, all_of, listed, negated, surely
from retriever.relational.values import Value

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

Pair = tuple[Value, Value]
"""A column of the left rows, and one of the right rows that equals it."""


class Link(NamedTuple):
    """A foreign key between the two sides."""

    pairs: tuple[Pair, ...]
    left_refers: bool
    target: Origin


def join(compiler: Compiler, plan: r.Join, left: Relation, right: Relation) -> Relation:
    if plan.kind == "left-join" or " JOIN " in right.source:
        right = right.sealed(compiler.statement, "joined")
    both = Relation("", (*left.fields, *right.fields), origins=(*left.origins, *right.origins))
    scope, link = Expressions(compiler, both), None
    if plan.condition is not None:
        if any(isinstance(part, e.Windowed) for part in parts(plan.condition)):
            raise InputError(
                "A join's condition cannot depend on other rows. Compute the value with extend first."
            )
        on, equated = scope.truth(plan.condition).sql, tuple(_equated(scope, plan.condition, left))
        pairs = tuple(pair for pair in equated if _is_exact(*pair))
    elif plan.kind == "concurrent":
        on, pairs, equated = TRUE, (), ()
    else:
        link = _only_link(left, right)
        pairs = equated = link.pairs
        on = all_of(comparing.compare_strictly(compiler, *pair) for pair in pairs)
    keys = {frozenset(own.pairs): own for own in _links(left, right)}
    is_right_main = (own := keys.get(frozenset(pairs))) is not None and not own.left_refers
    main = next((side for side in ([right, left] if is_right_main else [left, right]) if side.time), left)
    time = main.time
    if plan.kind == "concurrent":
        mine, theirs = left.timed(plan.kind), right.timed(plan.kind)
        on = all_of([on, intervals.overlaps(mine, theirs, compiler.now), negated(same_row(left, right))])
        time = intervals.shared(mine, theirs, compiler.now)
    is_versioned = link is not None and link.target.has_versions
    is_left_single = _is_unique(right, [pair[1] for pair in pairs]) or (is_versioned and not is_right_main)
    is_right_single = _is_unique(left, [pair[0] for pair in pairs]) or (is_versioned and is_right_main)
    rows = Relation(
        f"{left.source} {'LEFT JOIN' if plan.kind == 'left-join' else 'JOIN'} {right.source} ON {on}",
        (*left.fields, *(_shadowed(value, equated) for value in right.fields)),
        conditions=(*left.conditions, *right.conditions),
        origins=(*_origins(left, is_left_single), *_origins(right, is_right_single)),
        citations=(*left.partial().citations, *right.partial().citations, *scope.citations),
        time=time,
        things=main.things,
        sorting=left.sorting,
        natural=(*left.natural, *right.order),
        asked=main.asked if plan.kind == "join" else (None, None),
    )
    compiler.checks += scope.unit_checks(rows)
    if link and is_versioned:
        referring, versions = (left, right) if link.left_refers else (right, left)
        return _one_version(compiler, rows, referring, versions, link.target)
    return rows


def _origins(side: Relation, is_single: bool) -> Iterator[Origin]:
    return (origin if is_single else replace(origin, is_repeated=True) for origin in side.origins)


def _is_unique(side: Relation, columns: Sequence[Value]) -> bool:
    """Whether no two of its rows agree in those columns."""
    for origin in side.origins:
        own = [value for value in columns if value.origins == {origin.number}]
        if origin.table:
            names = {value.base.column.name for value in own if value.base}
        else:
            names = {key.name for key in side.group_keys if any(key.sql == value.sql for value in own)}
        if origin.unique is not None and origin.unique <= names and not origin.is_repeated:
            return True
    return False


def _shadowed(value: Value, pairs: Sequence[Pair]) -> Value:
    is_twin = any(theirs is value and mine.name.lower() == value.name.lower() for mine, theirs in pairs)
    return replace(value, is_shadowed=True) if is_twin else value


def _equated(scope: Expressions, condition: n.Plan, left: Relation) -> Iterator[Pair]:
    match condition:
        case e.Connective("and", conditions):
            for own in conditions:
                yield from _equated(scope, own, left)
        case e.Comparison("=", e.Column() as one, e.Column() as other):
            first, second = scope.value(one), scope.value(other)
            is_left = [any(value is field for field in left.fields) for value in (first, second)]
            is_alike = first.type == second.type and comparing.equality_keys(first, second) is not None
            if is_left[0] != is_left[1] and is_alike:
                yield (first, second) if is_left[0] else (second, first)


def _is_exact(one: Value, other: Value) -> bool:
    """Names are equal in several spellings, so one may have several partners even in a key."""
    return comparing.equality_keys(one, other) in ((one.sql, other.sql), (one.key, other.key))


def _stored_columns(side: Relation, origin: Origin) -> dict[str, Value]:
    return {
        value.base.column.name: value
        for value in side.fields
        if value.base and value.origins == {origin.number}
    }


def _tables(side: Relation) -> Iterator[tuple[Origin, str, dict[str, Value]]]:
    """A grouping by a table's columns still stands for that table."""
    for origin in side.origins:
        by_table: dict[str, dict[str, Value]] = {}
        for value in side.fields:
            if value.base and value.origins == {origin.number}:
                by_table.setdefault(value.base.table.name, {})[value.base.column.name] = value
        yield from ((origin, table, columns) for table, columns in by_table.items())


def _links(left: Relation, right: Relation) -> Iterator[Link]:
    for left_refers, (referring, referred) in ((True, (left, right)), (False, (right, left))):
        for _, _, columns in _tables(referring):
            base = next(iter(columns.values())).base
            for key in base.table.meaning.foreign_keys if base else ():
                for target, table, theirs in _tables(referred):
                    if (
                        table == key.table
                        and set(key.columns) <= set(columns)
                        and set(key.references) <= set(theirs)
                    ):
                        ends = (
                            [columns[name] for name in key.columns],
                            [theirs[name] for name in key.references],
                        )
                        pairs = zip(*(ends if left_refers else ends[::-1]), strict=True)
                        yield Link(tuple(pairs), left_refers, target)


def _only_link(left: Relation, right: Relation) -> Link:
    links = list({link.pairs: link for link in reversed(list(_links(left, right)))}.values())
    if len(links) == 1:
        return links[0]
    if not links:
        raise InputError(
            "No foreign key ties these rows. Give the join a condition, such as (= [a.id] [b.id])."
        )
    options = " or ".join(
        f"(= [{mine.qualifier}.{mine.name}] [{theirs.qualifier}.{theirs.name}])"
        for mine, theirs in (link.pairs[0] for link in reversed(links))
    )
    raise InputError(f"Several foreign keys tie these rows. Give the join a condition: {options}.")


def _one_version(
    compiler: Compiler, rows: Relation, referring: Relation, versions: Relation, target: Origin
) -> Relation:
    """The version that held when the referring row began, or else the last one."""
    assert target.table is not None
    columns, order = _stored_columns(versions, target), list[SortKey]()
    start = columns.get(target.table.meaning.start or "")
    if start is not None and start.type == "time":
        if referring.time is not None and referring.time.start.type == "time":
            is_later = surely(negated(times.starts_before(start, referring.time.start, "end")))
            order += [SortKey(is_later), SortKey(f"CASE WHEN {is_later} THEN {times.lo(start)} END")]
        order.append(SortKey(times.lo(start), descending=True))
    order.append(SortKey(target.identity[0], descending=True))
    row = [key.sql for key in referring.natural]
    dates = [start, referring.time and referring.time.start]
    if ambiguity := next((date.ambiguity for date in dates if date and date.ambiguity), None):
        several = f"GROUP BY {listed(row) or '()'} HAVING count(DISTINCT {target.identity[0]}) > 1 LIMIT 1"
        compiler.checks.append(Check(f"SELECT 1 {rows.clauses} {several}", lambda _: ambiguity, refuses=True))
    is_unmatched = f"{row[-1]} IS NULL OR " if row else ""
    return rows.sealed(
        compiler.statement, "versioned", f"QUALIFY {is_unmatched}dense_rank() {over(row, order)} = 1"
    )
