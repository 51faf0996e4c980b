"""From a plan's tree to the text that parses back to it."""

from __future__ import annotations

from typing import Any

import numpy as np

from retriever.plan import nodes as n
from retriever.plan.declaring import DECLARED, Clause, Several, Shape, SubPlan, Whole, Word
from retriever.plan.expressions import Column, Text
from retriever.plan.rows import Expression
from retriever.plan.syntax import quote


def to_text(plan: n.Plan) -> str:
    return _plan(plan, (n.Terms,))


def digits(value: float) -> str:
    """A number in full, with no exponent and no needless fraction."""
    return np.format_float_positional(value + 0.0, trim="-")


def _plan(plan: n.Plan, sorts: tuple[type[n.Plan], ...]) -> str:
    """`sorts` are those that may stand in its place, which decide what a bare string would be read as."""
    match plan:
        case n.Term():
            return quote(plan.ref)
        case n.Constant():
            return digits(plan.value)
        case n.Date() if n.Terms not in sorts and Expression not in sorts:
            return quote(str(plan.time))
        case Text():
            return quote(plan.value)
        case Column(name) if name.isprintable() and "[" not in name and "]" not in name:
            return f"[{name}]"
    declaration = DECLARED[type(plan)]
    parts: list[str] = []
    is_needed = False
    # From the end, since an argument that has its default can be left out only if those after it are.
    for parameter in reversed(declaration.parameters):
        value = getattr(plan, parameter.name)
        if isinstance(parameter.shape, Clause):
            parts += [_argument(value, parameter.shape)] if value else []
        elif is_needed := is_needed or value != parameter.default or _is_measure(plan, parameter.name):
            parts.append(_argument(value, parameter.shape))
    return f"({' '.join([declaration.operator_of(plan), *reversed(parts)])})"


def _is_measure(plan: n.Plan, name: str) -> bool:
    """`(group F year count)` is clearer than `(group F year)`."""
    return isinstance(plan, n.Group) and name == "measure"


def _argument(value: Any, shape: Shape) -> str:
    match shape:
        case SubPlan(sorts):
            return "_" if value is None else _plan(value, sorts)
        case Several(item):
            return " ".join(_plan(part, item.sorts) for part in value)
        case Clause(keyword, item):
            return f"({keyword} {_argument(value, Several(item))})"
        case Word(choices):
            return next(word for word, meant in choices.items() if meant == value)
        case Whole():
            return str(value)
        case "number":
            return digits(value)
        case "string" | "date":
            return quote(str(value))
        case "relations":
            names = " ".join(map(quote, value))
            return f"({names})" if len(value) > 1 else names or "_"
