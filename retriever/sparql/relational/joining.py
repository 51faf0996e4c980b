"""Pairs of rows. Equal columns become a shared variable, so that an engine need not try every pair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational.compiler import conjuncts
from retriever.relational.expressions import parts
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import TRUE
from retriever.sparql.relational import keys
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import Field, Relation, nest
from retriever.sparql.relational.values import Value, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler

Pair = tuple[Field, Field]
"""A column of the left rows, and one of the right rows that equals it."""


class Link(NamedTuple):
    pairs: tuple[Pair, ...]
    left_refers: bool


def join(c: Compiler, plan: r.Join) -> Relation:
    first = c.next_origin()
    left, middle = c.rows(plan.left).layered(), c.next_origin()
    right, last = c.rows(plan.right).layered(), c.next_origin()
    is_outer, links = plan.kind == "left-join", list(_links(left, right))
    pairs, others = _conditions(plan.condition, left, right, links)
    if is_outer:
        right, others = _narrowed(c, left, right, others), []
    for mine, theirs in pairs:
        shared = keys.shared(left.block, mine.load(), right.block, theirs.load())
        assert shared is not None
        key = left.block.variable("key")
        left.block.bind(key, keys.never_missing(mine.load(), shared[0]))
        right.block.add(f"BIND({keys.never_missing(theirs.load(), shared[1], instead=TRUE)} AS {key})")
    nest(block := c.block(), left.block)
    nest(block, right.block, "OPTIONAL " * is_outer)
    is_left_single, is_right_single = (any(pair[side].load().is_unique for pair in pairs) for side in (1, 0))
    twins = [theirs for mine, theirs in pairs if mine.name.lower() == theirs.name.lower()]
    moved = {field: _joined(field, is_left_single) for field in (*left.fields, left.start) if field}
    for field in filter(None, (*right.fields, right.start)):
        joined = _joined(field, is_right_single, right.block if is_outer else None)
        moved[field] = replace(joined, is_shadowed=field.is_shadowed or field in twins)
    exact = {pair for pair in pairs if plan.condition is None or _is_exact(*pair)}
    is_right_main = any(set(link.pairs) == exact and not link.left_refers for link in links)
    main = next((side for side in ([right, left] if is_right_main else [left, right]) if side.start), left)
    repeated = [*range(first, middle)] * (not is_left_single) + [*range(middle, last)] * (not is_right_single)
    rows = Relation(
        block,
        tuple(moved[field] for field in (*left.fields, *right.fields)),
        repeated=left.repeated | right.repeated | frozenset(repeated),
        start=moved[main.start] if main.start else None,
        is_moment=main.is_moment,
        tests=() if is_outer else main.tests,
        sorting=left.sorting,
        is_partly_sorted=left.is_partly_sorted,
    )
    for condition in others:
        rows = rows.where(Expressions(c, rows).truth(condition).expr)
    return rows


def _conditions(
    condition: n.Plan | None, left: Relation, right: Relation, links: Sequence[Link]
) -> tuple[list[Pair], list[n.Plan]]:
    """The pairs of columns that can share a variable, and the other conditions."""

    def can_share(mine: Field, theirs: Field) -> bool:
        return keys.shared(left.block, mine.load(), right.block, theirs.load()) is not None

    if condition is None:
        if len({link.pairs for link in links}) != 1 or not all(can_share(*pair) for pair in links[0].pairs):
            raise unsaid("this join without a condition, such as (= [a.id] [b.id])")
        if any(own.base and own.base.table.meaning.key_repeats for pair in links[0].pairs for own in pair):
            raise unsaid("a join along a key that has several versions")
        return list(links[0].pairs), []
    both, pairs, others = replace(left, fields=(*left.fields, *right.fields)), [], []
    for node in conjuncts(condition):
        match node:
            case e.Comparison("=", e.Column(one), e.Column(other)):
                mine, theirs = sorted(map(both.column, (one, other)), key=right.fields.__contains__)
                if mine in left.fields and theirs in right.fields and can_share(mine, theirs):
                    pairs.append((mine, theirs))
                    continue
        others.append(node)
    return pairs, others


def _narrowed(c: Compiler, left: Relation, right: Relation, conditions: Sequence[n.Plan]) -> Relation:
    """The right rows of a left join that meet the conditions."""
    both = replace(left, fields=(*left.fields, *right.fields))
    for condition in conditions:
        for part in parts(condition):
            if isinstance(part, e.Column) and both.column(part.name) not in right.fields:
                raise unsaid("a left join whose sides are compared otherwise than by equal columns")
        right = right.where(Expressions(c, replace(right, computed={}, start=None)).truth(condition).expr)
    return right


def _joined(field: Field, is_single: bool, optional: Block | None = None) -> Field:
    """A value is computed within an `optional` block, so that a row without a partner lacks it."""

    def load() -> Value:
        value = field.load()
        if optional is not None:
            value = replace(value, expr=optional.named("value", value.expr), constant=None, is_total=False)
        return replace(value, is_unique=value.is_unique and is_single)

    return replace(field, load=load)


def _is_exact(mine: Field, theirs: Field) -> bool:
    """Whether the exact back end compares them as they are, and not without case or accents."""
    one, other = mine.load(), theirs.load()
    is_same = mine.base is not None and theirs.base is not None and mine.base[:2] == theirs.base[:2]
    return one.type != "text" or is_same or (one.is_term and other.is_term) or one.is_id or other.is_id


def _tables(side: Relation) -> Iterator[dict[str, Field]]:
    """The stored columns of each scan, by their headings."""
    found: dict[tuple[int, str], dict[str, Field]] = {}
    for field in side.fields:
        if field.base:
            found.setdefault((field.base.origin, field.base.table.name), {})[field.base.column] = field
    yield from found.values()


def _links(left: Relation, right: Relation) -> Iterator[Link]:
    for left_refers, (referring, referred) in ((True, (left, right)), (False, (right, left))):
        for columns in _tables(referring):
            base = next(iter(columns.values())).base
            for key in base.table.meaning.foreign_keys if base else ():
                for theirs in _tables(referred):
                    target = next(iter(theirs.values())).base
                    has_all = set(key.columns) <= set(columns) and set(key.references) <= set(theirs)
                    if has_all and target and target.table.name == key.table:
                        ends = (
                            [columns[name] for name in key.columns],
                            [theirs[name] for name in key.references],
                        )
                        yield Link(
                            tuple(zip(*(ends if left_refers else ends[::-1]), strict=True)), left_refers
                        )
