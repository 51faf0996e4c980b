"""Every declared node by its operator, and the sorts that nodes have."""

from __future__ import annotations

from functools import cache

from retriever.plan import expressions  # noqa: F401  # Importing it declares its nodes.
from retriever.plan import nodes as n
from retriever.plan.declaring import DECLARED, Declaration
from retriever.plan.rows import Expression, FromRows, Rows
from retriever.plan.walk import children

SORTS: dict[type[n.Plan], str] = {
    n.Facts: "facts",
    n.Terms: "terms",
    n.Times: "times",
    n.Number: "a number",
    n.Truth: "a truth value",
    n.Table: "a table",
    Rows: "rows",
    Expression: "an expression",
}


def sort_of(node: type[n.Plan]) -> type[n.Plan]:
    return next(sort for sort in SORTS if issubclass(node, sort))


@cache
def by_operator() -> dict[str, list[Declaration]]:
    """Where nodes share an operator, those over facts come first."""
    found: dict[str, list[Declaration]] = {}
    for declaration in DECLARED.values():
        for operator in declaration.operators:
            found.setdefault(operator, []).append(declaration)
    return found


def is_relational_node(node: type[n.Plan]) -> bool:
    return issubclass(node, Rows | Expression | FromRows)


def is_relational(plan: n.Plan) -> bool:
    """Whether any part of the plan is about rows."""
    return isinstance(plan, (Rows, Expression)) or any(map(is_relational, children(plan)))
