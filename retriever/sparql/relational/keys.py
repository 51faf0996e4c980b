"""Values as single RDF terms, by which an engine can join or count them."""

from __future__ import annotations

from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import FALSE, Expr, call
from retriever.sparql.relational import texts
from retriever.sparql.relational.values import Value, as_decimal


def identity(block: Block, value: Value) -> Expr:
    """The same term just for the values that are one group."""
    key = value.as_key(block)
    return key.expr if key.precision.is_constant else block.named("key", key.expr * 10 + key.precision)


def shared(block: Block, one: Value, other_block: Block, other: Value) -> tuple[Expr, Expr] | None:
    """A term for each value, which is the same just where they are equal. None if there is no such."""
    if one.usable().type != other.usable().type or one.type == "truth" or len(one.units | other.units) > 1:
        return None
    if one.type == "text":
        texts.check_comparable(one, other)
    elif one.type == "time" and not (one.precision.is_constant and one.precision == other.precision):
        return None
    elif one.type == "number" and not (one.is_canonical and other.is_canonical):
        return as_decimal(block.let("number", one.expr)), as_decimal(other_block.let("number", other.expr))
    return one.expr, other.expr


def never_missing(value: Value, key: Expr, instead: Expr = FALSE) -> Expr:
    """An unbound variable would join with every row. Missing values meet only if `instead` is the same."""
    return key if value.is_total else call("COALESCE", key, instead)
