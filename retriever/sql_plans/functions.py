"""DuckDB's functions of dates, texts and neighbouring rows, as far as plans have them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import cast, get_args

from sqlglot import exp

from indices.time.value import Precision
from retriever.plan import expressions as e
from retriever.plan import rows as r

Value = Callable[[exp.Expr], r.Operand]

_UNITS = {unit.name.lower(): unit for unit in Precision}


def function(node: exp.Expr, value: Value) -> r.Operand | None:
    """`value` converts the arguments. None if it is no such function."""
    match node:
        case exp.Year() | exp.Quarter() | exp.Month() | exp.Day():
            return e.Part(cast(e.CalendarPart, node.key), value(node.this))
        case exp.Extract() if (part := node.name.lower()) in get_args(e.CalendarPart):
            return e.Part(cast(e.CalendarPart, part), value(node.expression))
        case exp.Cast() if node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
            return value(node.this)
        case exp.DateDiff() if unit := _UNITS.get(node.text("unit").lower()):
            return e.Elapsed(value(node.expression), value(node.this), unit)
        case exp.DateTrunc() | exp.TimestampTrunc() if unit := _UNITS.get(node.text("unit").lower()):
            return e.Period(unit, time) if isinstance(time := value(node.this), e.Column) else None
        case exp.DPipe():
            parts = list(node.flatten())
            is_spaced = len(parts) % 2 and all(own.is_string and own.name == " " for own in parts[1::2])
            return e.Combination("concat", tuple(map(value, parts[::2]))) if is_spaced else None
        case exp.Lower() | exp.Upper() if isinstance(node.parent, exp.Predicate):
            return value(node.this)
        case exp.Filter() if isinstance(summary := value(node.this), e.Summary | e.Size):
            return replace(summary, where=(value(node.expression.this),))
        case exp.Window() if not node.args.get("spec"):
            return _windowed(node, value)
    return None


def _windowed(node: exp.Window, value: Value) -> r.Operand | None:
    by = tuple(map(value, node.args.get("partition_by") or ()))
    keys = node.args["order"].expressions if node.args.get("order") else ()
    order = tuple(e.Descending(value(key.this)) if key.args.get("desc") else value(key.this) for key in keys)
    match call := node.this:
        case exp.RowNumber():
            return e.RowNumber(by, order)
        case exp.Lag() | exp.Lead() if not call.args.get("offset") and not call.args.get("default"):
            return e.Sequential(
                "previous" if isinstance(call, exp.Lag) else "next", value(call.this), by, order
            )
        case exp.Rank() if len(order) == 1 and isinstance(highest := order[0], e.Descending):
            return e.Standing("rank", highest.value, by)
    return None
