"""Rows once they are compiled: a pattern with one solution for each row, and their columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from indices.tables.stored import StoredTable
from retriever.plan import nodes as n
from retriever.relational import relation as exact
from retriever.relational import values as exact_values
from retriever.sparql.compiling.blocks import Block, Lines, braced
from retriever.sparql.compiling.expressions import VARIABLE, Expr, choose
from retriever.sparql.compiling.subqueries import order_by
from retriever.sparql.relational.values import Value, unsaid


class Base(NamedTuple):
    """The stored column whose values these are, and the scan or grouping that gives them."""

    table: StoredTable
    column: str
    origin: int


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """It is loaded when it is used, so a column that SPARQL cannot give hinders no other."""

    name: str
    load: Callable[[], Value]
    qualifier: str = ""
    is_shadowed: bool = False
    base: Base | None = None

    @classmethod
    def of(cls, value: Value, qualifier: str = "", base: Base | None = None) -> Field:
        return cls(value.name, lambda: value, qualifier, base=base)

    @classmethod
    def refused(cls, name: str, qualifier: str, what: str) -> Field:
        def load() -> Value:
            raise unsaid(what)

        return cls(name, load, qualifier)

    def outline(self, position: int) -> exact_values.Value:
        """As much of it as the exact back end needs for finding and heading columns."""
        return exact_values.Value(str(position), "text", self.name, self.qualifier, self.is_shadowed)


class SortKey(NamedTuple):
    expr: Expr
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Relation:
    """Values may be added to the block. Whatever drops rows gets a new block, since others may reuse this."""

    block: Block
    fields: tuple[Field, ...] = ()
    computed: Mapping[n.Plan, Value] = field(default_factory=dict)
    """The keys and measures of a grouping, by their node."""
    group_keys: tuple[Value, ...] = ()
    repeated: frozenset[int] = frozenset()
    """The origins whose rows a join may have repeated."""
    start: Field | None = None
    """Of the rows' time."""
    is_moment: bool = False
    tests: tuple[tuple[n.TimeTest, n.Times], ...] = ()
    """The time tests that the rows have passed."""
    sorting: tuple[SortKey, ...] = ()
    """The order that the plan asked for."""
    is_partly_sorted: bool = False
    """Whether `sorting` lacks a key that SPARQL cannot say."""
    natural: tuple[SortKey, ...] = ()

    @property
    def shown(self) -> list[Field]:
        return [own for own in self.fields if not own.is_shadowed]

    def column(self, name: str) -> Field:
        outlines = tuple(own.outline(at) for at, own in enumerate(self.fields))
        return self.fields[int(exact.Relation("", outlines).column(name).sql)]

    def timed(self) -> Value:
        if self.start is None:
            raise unsaid("the time of rows that have none")
        return self.start.load().need("time")

    def layered(self) -> Relation:
        block = self.block.child()
        block.union([self.block])
        return replace(self, block=block)

    def where(self, condition: Expr) -> Relation:
        rows = self.layered()
        rows.block.filter(condition)
        return rows


def sort_keys(block: Block, value: Value, expr: Expr, descending: bool) -> list[SortKey]:
    """Missing values come last, in both directions."""
    key = SortKey(block.let("order", expr), descending)
    if value.is_total:
        return [key]
    return [SortKey(block.let("isMissing", choose(value.is_known(block), 0, 1))), key]


def ordering(keys: Sequence[SortKey]) -> str:
    return order_by(*((key.expr,) if key.descending else key.expr for key in keys))


def nest(block: Block, inner: Block, opening: str = "") -> None:
    """Adds the inner block as a group of its own."""
    block.defer(lambda used: braced(inner.lines(used), opening))


def subquery(block: Block, inner: Block, tail: str, opening: str = "") -> None:
    """Adds a subquery that gives whichever of its variables are used."""

    def lines(used: Set[str]) -> Lines:
        body = inner.lines([*used, *VARIABLE.findall(tail)])
        head = [name for name in dict.fromkeys(VARIABLE.findall(" ".join(body))) if name in used]
        return braced([*braced(body, f"SELECT {' '.join(head) or '*'} WHERE "), tail], opening)

    block.defer(lines)


def distinct(
    block: Block, inner: Block, keys: Sequence[Expr], offered: Sequence[Expr] = (), opening: str = ""
) -> None:
    """Adds a row for each combination of the keys. The `offered` variables have to follow from those."""
    wanted = [inner.named("key", key) for key in keys if not key.is_constant] or [inner.named("key", keys[0])]

    def lines(used: Set[str]) -> Lines:
        head = dict.fromkeys(one.text for one in (*wanted, *(own for own in offered if own.text in used)))
        return braced(inner.select(f"DISTINCT {' '.join(head)}"), opening)

    block.defer(lines)
