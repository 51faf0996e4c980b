"""FROM and WHERE: the tables, joined along their keys where the SQL means those, and then filtered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from sqlglot import exp

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.sql_plans.choices import UnsupportedSqlError
from retriever.sql_plans.scope import Field, Pair, Scope, Source, equal_to

Translate = Callable[[Scope, exp.Expr], r.Operand]
_ALWAYS = e.Comparison("=", n.Constant(1), n.Constant(1))


class Joined(NamedTuple):
    rows: r.Rows
    scope: Scope
    conditions: list[exp.Expr]
    """Those that tie no tables, and are left for a filter."""
    pairs: list[Pair]
    """The columns that are equal in every row."""


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if isinstance(condition, exp.Where | exp.Having | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return conjuncts(condition.this) + conjuncts(condition.expression)
    return [] if condition is None or condition == exp.true() else [condition]


def all_of(conditions: Sequence[r.Operand]) -> r.Operand:
    parts = [
        part
        for own in conditions
        for part in (own.conditions if isinstance(own, e.Connective) and own.operator == "and" else [own])
    ]
    return parts[0] if len(parts) == 1 else e.Connective("and", tuple(parts))


def join_all(select: exp.Select, sources: list[Source], outer: Scope | None, translate: Translate) -> Joined:
    """Tables keep their order, except that one waits until a condition ties it to those before it."""
    _name_apart(sources)
    everything, pending = Scope(sources, outer), list[exp.Expr]()
    outer_joins: dict[Source, list[exp.Expr]] = {}
    for at, join in enumerate(select.args.get("joins") or (), 1):
        if join.side not in ("", "LEFT") or join.method:
            raise UnsupportedSqlError(f"Plans have no {join.side or join.method} JOIN.")
        conditions = conjuncts(join.args.get("on")) + list(_using(join, sources[:at], sources[at]))
        if join.side:
            sources[at].is_optional, outer_joins[sources[at]] = True, conditions
        else:
            pending += conditions
    pending += conjuncts(select.args.get("where"))

    def ties(source: Source, before: Sequence[Source]) -> list[exp.Expr]:
        if source.is_optional:
            return outer_joins[source]
        named = [(own, _sources_in(own, everything)) for own in pending]
        return [own for own, its in named if source in its and len(its) > 1 and its <= {*before, source}]

    rows, scope, waiting, pairs = sources[0].rows, Scope(sources[:1], outer), sources[1:], list[Pair]()
    while waiting:
        movable = waiting[:1] if outer_joins else waiting
        source = next((own for own in movable if ties(own, scope.sources)), waiting[0])
        conditions = ties(source, scope.sources)
        both = Scope([*scope.sources, source], outer, dict(scope.twins))
        equated = [pair for own in conditions if (pair := _equated(own, everything, source))]
        key = _meant_key(scope.sources, source, pairs, equated) if len(equated) == len(conditions) else None
        on = None if key else all_of([translate(both, own) for own in conditions] or [_ALWAYS])
        rows = r.Join("left-join" if source.is_optional else "join", rows, source.rows, on)
        both.twins |= {
            right: left
            for left, right in key or equated
            if left.name.lower() == right.name.lower() and (key or left.type == right.type != "time")
        }
        pairs += [] if source.is_optional else equated
        pending = [own for own in pending if own not in conditions]
        scope, waiting = both, [own for own in waiting if own is not source]
    return Joined(rows, scope, pending, pairs)


def _name_apart(sources: Sequence[Source]) -> None:
    """A table that is joined twice, or a subquery that is joined at all, is called "a", "b" and so on."""
    counts, letters = Counter(source.qualifier for source in sources), iter(ascii_lowercase)
    for source in sources if len(sources) > 1 else ():
        if counts[source.qualifier] > 1 or source.schema is None:
            source.qualifier = next((letter for letter in letters if letter not in counts), source.alias)
            source.rows = r.Alias(source.qualifier, source.rows)


def _using(join: exp.Join, before: Sequence[Source], source: Source) -> Iterator[exp.Expr]:
    for name in join.args.get("using") or ():
        left = Scope(before).find(exp.column(name.name))
        if left is None:
            raise UnsupportedSqlError(f"There is no column {name.name}.")
        yield exp.column(name.name, left.source.alias).eq(exp.column(name.name, source.alias))


def _sources_in(condition: exp.Expr, scope: Scope) -> set[Source]:
    nodes = condition.walk(prune=lambda node: isinstance(node, exp.Query))
    fields = (scope.find(node) for node in nodes if isinstance(node, exp.Column))
    return {own.source for own in fields if own}


def _equated(condition: exp.Expr, scope: Scope, right: Source) -> Pair | None:
    """An earlier column, and one of the source that the condition makes equal to it."""
    sides = [condition.this, condition.expression] if isinstance(condition, exp.EQ) else []
    fields = [own for side in sides if isinstance(side, exp.Column) and (own := scope.find(side))]
    if sorted(own.source is right for own in fields) != [False, True]:
        return None
    return (fields[0], fields[1]) if fields[1].source is right else (fields[1], fields[0])


def _keys(left: Sequence[Source], right: Source) -> Iterator[tuple[list[Pair], Source]]:
    """Each foreign key between the sides, with the table that it refers to."""
    for source in left:
        for referring, target in ((source, right), (right, source)):
            for key in referring.schema.foreign_keys if referring.schema and target.schema else ():
                if target.schema and key.table == target.schema.name:
                    mine = [Field(referring, name) for name in key.columns]
                    theirs = [Field(target, name) for name in key.references]
                    ends = (mine, theirs) if target is right else (theirs, mine)
                    yield list(zip(*ends, strict=True)), target


def _meant_key(
    left: Sequence[Source], right: Source, known: list[Pair], equated: list[Pair]
) -> list[Pair] | None:
    """The one foreign key between the sides, if it pairs the same rows as the SQL."""
    keys = list(_keys(left, right))
    if len(keys) != 1 or any(source.schema is None for source in left):
        return None
    key, target = keys[0]
    if target.schema and target.schema.key_repeats and target.schema.start and target.schema.end:
        # A plan would take one version of the row, and SQL takes them all.
        return None

    def follows(given: list[Pair], wanted: list[Pair]) -> bool:
        return all(one in equal_to(other, known + given) for one, other in wanted)

    return key if follows(key, equated) and follows(equated, key) else None
