"""Sorts rows, and keeps those at one end of an order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.sparql.compiling.blocks import braced, column
from retriever.sparql.compiling.expressions import call
from retriever.sparql.compiling.subqueries import COUNT, aggregate
from retriever.sparql.relational import keys, texts
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import Relation, SortKey, ordering, sort_keys, subquery
from retriever.sparql.relational.values import Value, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler

_MOST_ROWS = 2**31 - 1


def sort(c: Compiler, rows: Relation, nodes: Sequence[n.Plan]) -> Relation:
    order: list[SortKey] = []
    for node in nodes:
        value = Expressions(c, rows).value(node.value if isinstance(node, e.Descending) else node)
        if (own := _order(c, rows, value, isinstance(node, e.Descending))) is None:
            raise unsaid(f"the order of {value.called}, which ignores accents and goes by names")
        order += own
    return replace(rows, sorting=(*order, *rows.sorting))


def _order(c: Compiler, rows: Relation, value: Value, descending: bool) -> list[SortKey] | None:
    has_labels = not c.graph.rdf.source.layouts
    exprs = texts.sort_keys(rows.block, value, has_labels) if value.usable().type == "text" else [value.expr]
    if exprs is None:
        return None
    return [key for expr in exprs for key in sort_keys(rows.block, value, expr, descending)]


def limit(c: Compiler, rows: Relation, count: int) -> Relation:
    """SPARQL has no order of the source, so the rows at the cut have to differ in their keys."""
    if not rows.sorting or rows.is_partly_sorted:
        raise unsaid("the first rows in the order of their source. Sort them first")
    count, order = min(count, _MOST_ROWS), ordering(rows.sorting)
    if count:
        subquery(pair := c.block(), rows.block, f"{order} OFFSET {count - 1} LIMIT 2")
        by = [Value(key.expr, "number").as_key(pair).expr for key in rows.sorting]
        (alike,) = aggregate(ties := c.block(), pair, {"count": COUNT}, by)
        c.check(Relation(ties).where(alike > 1), "The limit cuts a tie. Use (top ...), or sort by more.")
    subquery(block := c.block(), rows.block, f"{order} LIMIT {count}")
    return replace(rows, block=block)


def ranked(
    c: Compiler, rows: Relation, value: Value, highest: bool, count: int, by: Sequence[n.Plan]
) -> Relation:
    """The same pattern finds the bound in a subquery, so that ties stay together."""
    if value.usable().type not in ("number", "time") or (by and count > 1) or not count:
        raise unsaid("a ranking of text, or of several places in each group")
    c.repeat()
    groups, rank = [Expressions(c, rows).value(node) for node in by], rows.block.named("rank", value.expr)
    shared = [
        rows.block.named("group", keys.never_missing(own, keys.identity(rows.block, own))) for own in groups
    ]
    if rows.group_keys:
        rows = rows.where(reduce(or_, (key.is_known(rows.block) for key in rows.group_keys)))
    rows = rows.where(value.is_known(rows.block))
    inner, result = rows.block, rows.layered()
    if count > 1:
        tail = f"{ordering([SortKey(rank, highest)])} LIMIT {min(count, _MOST_ROWS)}"
        subquery(inner := c.block(), rows.block, tail)
    extreme, bound = call("MAX" if highest == (count == 1) else "MIN", rank), inner.variable("bound")
    grouped = " ".join(dict.fromkeys(key.text for key in shared))
    head, tail = f"{grouped} {column(extreme, bound)}".strip(), grouped and f"GROUP BY {grouped}"
    result.block.defer(lambda _: braced(inner.select(head, tail)))
    result = result.where(rank >= bound if highest else rank <= bound)
    orders = [_order(c, result, own, False) for own in groups]
    order = [key for own in orders for key in own or ()] + [SortKey(rank, highest)] * (count > 1)
    return replace(
        result, sorting=(*order, *rows.sorting), is_partly_sorted=rows.is_partly_sorted or None in orders
    )
