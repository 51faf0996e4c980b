"""The measures of a grouping. One missing value makes SPARQL's aggregates fail, so each is made up for."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import and_

from retriever.plan import expressions as e
from retriever.plan.printer import to_text
from retriever.relational.summaries import heading
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import FOREVER
from retriever.sparql.compiling.expressions import TRUE, ZERO, Expr, call, of, text
from retriever.sparql.compiling.subqueries import COUNT
from retriever.sparql.relational import keys
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import nest
from retriever.sparql.relational.subqueries import check_one_value
from retriever.sparql.relational.values import Value, derived, infix, only_if, unsaid


class Summaries:
    """The measures' values are over the block that `finished` gives."""

    def __init__(self, scope: Expressions, by: list[Expr], is_real: Expr) -> None:
        self._scope, self._by, self._is_real = scope, by, is_real
        self._rows, self._groups, self._block = scope.block, scope.block.child(), scope.block.child()
        self._aggregates: dict[Expr, Expr] = {}
        # Oxigraph drops the row of an aggregate over a pattern that it can tell is empty.
        nest(self._block, self._groups, "" if by else "OPTIONAL ")

    def finished(self) -> Block:
        grouped = " ".join(dict.fromkeys(key.text for key in self._by))
        aggregates = self._aggregates or {COUNT: self._rows.variable("rows")}
        head = " ".join([grouped, *(f"({own} AS {variable})" for own, variable in aggregates.items())])
        self._groups.defer(lambda _: self._rows.select(head.strip(), grouped and f"GROUP BY {grouped}"))
        return self._block

    def measure(self, node: e.GroupValue) -> Value:
        if isinstance(node, e.Percent):
            test = self._scope.truth(node.condition).expr
            known = self._count(self._where(self._is_real, test))
            passed = self._count(self._where(self._is_real & test, TRUE))
            share = infix(call("xsd:double", passed * 100), "/", known)
            return self._result(only_if(self._block, known > 0, share), "percent", units=frozenset("%"))
        if not isinstance(node, e.Size | e.Summary) or getattr(node, "kind", "") == "median":
            raise unsaid(f"{to_text(node):.100}")
        test = reduce(and_, (self._scope.truth(own).expr for own in node.where), self._is_real)
        if isinstance(node, e.Size):
            return self._counted(self._count(self._where(test, TRUE)), "count")
        value = (
            self._scope.number(node.value)
            if node.kind in ("sum", "average")
            else self._scope.value(node.value)
        )
        is_repeated = value.origins and value.origins <= self._scope.rows.repeated
        if is_repeated and node.kind in ("sum", "average", "count"):
            raise unsaid(f"the {node.kind} of {value.called}, which a join may repeat")
        if node.kind == "only":
            value = value.showable().as_key(self._rows)
        name = value.name if node.kind == "only" else heading(node.kind, value.name, value.type == "time")
        if node.kind == "count-distinct":
            different = f"DISTINCT {self._where(test, keys.identity(self._rows, value))}"
            return self._counted(self._count(Expr(different)), name)
        own = self._where(test, value.expr)
        if node.kind == "count":
            return self._counted(self._count(own), name)
        if node.kind in ("sum", "average"):
            return self._total(node.kind, replace(value, expr=own), name)
        if node.kind == "only":
            check_one_value(self._scope, self._scope.rows, replace(value, expr=own), self._by)
        return self._extreme(node.kind, replace(value.usable(), expr=own), name)

    def _total(self, kind: str, value: Value, name: str) -> Value:
        block, count = self._block, self._count(value.expr)
        total = self._aggregate("sum", call("SUM", call("COALESCE", value.expr, 0)))
        is_known = count > 0
        if kind == "average":
            # Divided as decimals, so that equal averages stay equal.
            total = call("xsd:double", infix(total, "/", count))
        elif self._is_real != TRUE:
            if value.has_level:
                raise unsaid(f"the total of a level, such as {value.called}, for each period")
            is_known |= self._count(self._where(self._is_real, TRUE)).equals(ZERO)
        return self._result(only_if(block, is_known, total), name, value)

    def _extreme(self, kind: str, value: Value, name: str) -> Value:
        """What stands in for a missing value never wins. A node comes before any literal."""
        is_highest = kind == "max" or (value.type == "text" and not value.is_node)
        if value.type == "text" and kind == "only":
            last = text("")
        elif value.type == "number":
            last = Expr("-1e308" if is_highest else "1e308")
        elif value.type == "time" and value.precision.is_constant:
            last = of(-FOREVER if is_highest else FOREVER)
        else:
            raise unsaid(f"({kind} ...) of {value.called}")
        found = self._aggregate(
            kind, call("MAX" if is_highest else "MIN", call("COALESCE", value.expr, last))
        )
        expr = self._block.named("value", only_if(self._block, self._count(value.expr) > 0, found))
        return replace(
            value, expr=expr, name=name, constant=None, is_total=False, is_unique=False, never_shown=""
        )

    def _where(self, test: Expr, value: Expr) -> Expr:
        """A variable that has the value in the rows that pass."""
        return self._rows.named("value", only_if(self._rows, test, value))

    def _count(self, counted: Expr) -> Expr:
        count = self._aggregate("count", call("COUNT", counted))
        return count if self._by else call("COALESCE", count, 0)

    def _aggregate(self, name: str, value: Expr) -> Expr:
        if value not in self._aggregates:
            self._aggregates[value] = self._rows.variable(name)
        return self._aggregates[value]

    def _counted(self, count: Expr, name: str) -> Value:
        return self._result(count, name, is_total=True, is_canonical=True)

    def _result(self, expr: Expr, name: str, *parts: Value, **known: object) -> Value:
        return derived(self._block.named("value", expr), "number", *parts, name=name, **known)
