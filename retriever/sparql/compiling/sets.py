"""And, or and except on facts, and leaving out anchors: all ask whether a row is among another plan's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from retriever.plan import nodes as n
from retriever.sparql.compiling.blocks import Block, braced
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, bound, choose
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.subqueries import united

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler
    from retriever.sparql.compiling.facts import Ends

Key = Callable[[Row], tuple[list[Expr], Expr]]
"""What is compared, beginning with the two ends, and whether those may be swapped."""


def _same_fact(row: Row) -> tuple[list[Expr], Expr]:
    return row.view, row.linked


def _same_view(row: Row) -> tuple[list[Expr], Expr]:
    return row.view, FALSE


def _same_triple(row: Row) -> tuple[list[Expr], Expr]:
    return row.triple, row.either


def combined(c: Compiler, block: Block, plan: n.FactSet, ends: Ends) -> Row:
    if plan.operator == "or":
        return _union(c, block, plan.operands)
    row = c.facts(block, plan.operands[0], ends)
    for operand in plan.operands[1:]:
        inner = block.child()
        _meet(
            block, row, inner, c.facts(inner, operand), _same_fact, "" if plan.operator == "and" else "MINUS "
        )
    return row


def without(block: Block, row: Row, inner: Block, other: Row) -> None:
    """Leaves out the rows that `inner` has too, seen the same way round."""
    _meet(block, row, inner, other, _same_view, "MINUS ")


def without_anchors(block: Block, row: Row, inner: Block, anchor: Row) -> None:
    """The block must already demand that there is an anchor."""
    if not all(part.is_constant for part in (*anchor.triple, anchor.either)):
        _meet(block, row, inner, anchor, _same_triple, "MINUS ")
        return
    straight, turned = (
        row.subject.same(one.subject) & row.object.same(one.object) for one in (anchor, anchor.turned())
    )
    block.filter(~(row.relation.same(anchor.relation) & (straight | ((row.either | anchor.either) & turned))))


def _union(c: Compiler, block: Block, operands: tuple[n.Facts, ...]) -> Row:
    """A fact that several operands see differently is seen as the first one sees it."""
    branches: list[tuple[Block, Row]] = []
    earlier: dict[tuple[Expr, Expr], list[n.Facts]] = {}
    for operand in operands:
        branch = block.child()
        row = c.facts(branch, operand)
        sight = row.either, row.dated
        for other in (one for seen, plans in earlier.items() if seen != sight for one in plans):
            inner = block.child()
            without(branch, row, inner, c.facts(inner, other))
        earlier.setdefault(sight, []).append(operand)
        branches.append((branch, row))
    row = united(block, branches)
    if row.linked.is_constant:
        return row
    inner = block.child()
    twins = united(inner, [(one := block.child(), c.facts(one, operand)) for operand in operands])
    inner.filter(twins.linked)
    found = _meet(
        block, replace(row, linked=FALSE), inner, replace(twins, linked=TRUE), _same_fact, "OPTIONAL "
    )
    return replace(row, linked=row.linked | found)


def _meet(
    block: Block, row: Row, inner: Block, other: Row, key: Key, how: Literal["", "MINUS ", "OPTIONAL "]
) -> Expr:
    """Joins the block to the rows of `inner` that have its key. Gives whether an optional join found one."""
    (mine, i_swap), (theirs, they_swap) = key(row), key(other)
    if (i_swap | they_swap) != FALSE:
        turned, allowed = inner.variable("turned"), i_swap
        inner.values(turned, (FALSE, TRUE))
        if not i_swap.is_constant:
            inner.values(allowed := inner.variable("allowed"), (FALSE, TRUE))
            mine, theirs = [*mine, i_swap], [*theirs, allowed]
        inner.filter(~turned | allowed | they_swap)
        theirs = [choose(turned, theirs[1], theirs[0]), choose(turned, theirs[0], theirs[1]), *theirs[2:]]
    columns: dict[Expr, Expr] = {}
    for one, their in zip(mine, theirs, strict=True):
        if one.is_constant:
            inner.filter(their.same(one))
        elif (first := columns.setdefault(block.named("key", one), their)) != their:
            inner.filter(their.same(first))
    if how and inner.is_empty:
        return FALSE
    found = block.variable("found")
    columns = columns or {block.named("key", TRUE): TRUE}
    columns |= {found: TRUE} if how == "OPTIONAL " else {}
    head = " ".join(f"({value} AS {variable})" for variable, value in columns.items())
    lines = braced(inner.select(f"DISTINCT {head}"), how)
    if how == "OPTIONAL ":
        return bound(block.offer(found, *lines))
    block.add(*lines)
    return TRUE
