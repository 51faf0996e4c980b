"""Ways to bring the rows of an inner block into an outer one. Each gives the values as seen from outside."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, TypeVar

from retriever.sparql.compiling.blocks import Block, Lines, braced, column
from retriever.sparql.compiling.expressions import TRUE, Expr

T = TypeVar("T")
COUNT = Expr("COUNT(*)")


def distinct(block: Block, inner: Block, values: Sequence[Expr], tail: str = "") -> list[Expr]:
    outside = [inner.let("key", value) for value in values]
    head = dict.fromkeys(one.text for one in outside if one.is_variable) or [inner.named("found", TRUE).text]
    block.add(*braced(inner.select(f"DISTINCT {' '.join(head)}", tail)))
    return outside


def aggregate(
    block: Block, inner: Block, measures: Mapping[str, Expr], keys: Sequence[Expr] = (), always: bool = False
) -> list[Expr]:
    """One row for each key. With no keys there is one, but none for an empty block unless `always`."""
    if not keys and not always:
        # Virtuoso has no HAVING without GROUP BY.
        rows, *values = aggregate(block, inner, {"rows": COUNT, **measures}, always=True)
        block.filter(rows > 0)
        return values
    variables = [block.variable(name) for name in measures]
    grouped = " ".join(dict.fromkeys(key.text for key in keys if key.is_variable))
    head = " ".join([grouped, *map(column, measures.values(), variables)]).strip()
    block.add(*braced(inner.select(head, grouped and f"GROUP BY {grouped}")))
    return variables


def order_by(*keys: Expr | tuple[Expr]) -> str:
    """A key in a tuple sorts downwards."""
    written: dict[Expr, str] = {}
    for key in keys:
        value = key[0] if isinstance(key, tuple) else key
        if not value.is_constant:
            upwards = value.text if value.is_variable else f"ASC({value})"
            written.setdefault(value, f"DESC({value})" if isinstance(key, tuple) else upwards)
    return f"ORDER BY {' '.join(written.values())}" if written else ""


def pick(block: Block, inner: Block, item: T, order: str, skip: int = 0) -> T:
    """The item in one row, if there is one."""
    carried: list[Expr] = []

    def carry(name: str, values: tuple[Expr, ...]) -> Expr:
        carried.append(inner.let(name, values[0]))
        return carried[-1]

    def lines(used: Set[str]) -> Lines:
        head = dict.fromkeys(one.text for one in carried if one.text in used) or [found.text]
        tail = f"{order} LIMIT 1{f' OFFSET {skip}' * bool(skip)}"
        return braced(inner.select(" ".join(head), tail.strip()))

    outside, found = _merged([item], carry), inner.named("found", TRUE)
    block.defer(lines)
    return outside


def united(block: Block, branches: Sequence[tuple[Block, T]]) -> T:
    shared: dict[tuple[Expr, ...], Expr] = {}

    def carry(name: str, values: tuple[Expr, ...]) -> Expr:
        if len(set(values)) > 1 and values not in shared:
            shared[values] = block.variable(name)
            for (branch, _), value in zip(branches, values, strict=True):
                branch.bind(shared[values], value)
        return shared.get(values, values[0])

    outside = _merged([item for _, item in branches], carry)
    block.union([branch for branch, _ in branches])
    return outside


def _merged(items: Sequence[T], carry: Callable[[str, tuple[Expr, ...]], Expr], name: str = "") -> T:
    """Dataclasses are merged field by field. What is no expression tells what may occur, and adds up."""
    first: Any = items[0]
    merged: Any
    if isinstance(first, Expr):
        merged = carry(name or "value", tuple(items))  # type: ignore[arg-type]
    elif is_dataclass(first) and not isinstance(first, type):
        parts = {}
        for own in (field.name for field in fields(first)):
            inner = name + own.title() if name in ("start", "end", "value") else own
            parts[own] = _merged([getattr(item, own) for item in items], carry, inner)
        merged = replace(first, **parts)
    else:
        merged = reduce(or_, items)
    result: T = merged
    return result
