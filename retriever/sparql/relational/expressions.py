"""Compiles the expressions over one relation. SPARQL's errors follow the three-valued logic of SQL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import and_, or_
from typing import TYPE_CHECKING

from indices.time.value import Precision
from retriever.graph import NotExpressibleError
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.plan.phrases import units
from retriever.plan.printer import digits, to_text
from retriever.relational.amounts import OPERATOR_NAMES
from retriever.sparql.compiling.expressions import Expr, call, choose, of, text
from retriever.sparql.relational import subqueries, texts, times
from retriever.sparql.relational.relation import Field, Relation
from retriever.sparql.relational.values import Value, derived, infix, only_if, surely, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler

_MOST_PLACES = 15


class Expressions:
    def __init__(self, compiler: Compiler, rows: Relation) -> None:
        self.compiler, self.rows, self.block = compiler, rows, rows.block

    def field(self, node: n.Plan) -> Field:
        """As a column of new rows. A plain column keeps its table."""
        value, inner = self.value(node), node
        while isinstance(inner, e.Renamed):
            inner = inner.value
        own = self.rows.column(inner.name) if isinstance(inner, e.Column) else None
        return Field.of(value, own.qualifier if own and inner is node else "", own.base if own else None)

    def value(self, node: n.Plan) -> Value:
        value = self.rows.computed.get(node) or self._value(node)
        self.compiler.has_doubts |= value.type == "time" and not value.is_total and self._is_own_time(value)
        return value

    def _is_own_time(self, value: Value) -> bool:
        """Another date may be missing because there is none, as the day of death is for the living."""
        try:
            return self.rows.start is not None and self.rows.start.load().expr == value.expr
        except NotExpressibleError:
            return False

    def truth(self, node: n.Plan) -> Value:
        return self.value(node).need("truth")

    def number(self, node: n.Plan) -> Value:
        """A year serves as a number."""
        value = self.value(node)
        if value.type == "time" and value.clock.precisions == {Precision.YEAR}:
            return replace(times.part(self.block, value, "year"), name=value.name)
        return value.need("number")

    def _value(self, node: n.Plan) -> Value:
        block = self.block
        match node:
            case e.Column(name):
                return self.rows.column(name).load()
            case e.Renamed(name, inner):
                return replace(self.value(inner), name=name)
            case e.Text(words):
                return Value(text(words), "text", "text", words, is_total=True)
            case n.Constant(amount):
                return Value(of(amount), "number", constant=amount, is_total=True)
            case n.Date(time):
                return times.constant(time)
            case n.Now():
                return times.constant(self.compiler.facts.as_of)
            case e.Arithmetic(operator, left, right):
                return self._arithmetic(operator, self.number(left), self.number(right))
            case e.Function("abs", inner):
                value = self.number(inner)
                return derived(call("ABS", value.expr), "number", value, name=value.name)
            case e.Function("per-row", inner):
                return replace(self.value(inner), origins=frozenset())
            case e.Round(inner, places) if 0 <= places <= _MOST_PLACES:
                return self._rounded(self.number(inner), places)
            case e.Combination("coalesce", operands):
                options = self._options(operands)
                return _like(call("COALESCE", *(option.expr for option in options)), options)
            case e.Choice(condition, then, otherwise):
                test, options = self.truth(condition), self._options([then, otherwise])
                return _like(choose(surely(test.expr), options[0].expr, options[1].expr), options, test)
            case e.OwnTime(part) if part == "start" or self.rows.is_moment:
                return self.rows.timed()
            case e.Period(Precision() as unit, inner):
                return replace(times.coarse(block, self._time(inner), unit), name=units(unit, 1))
            case e.Part(name, inner):
                return times.part(block, self._time(inner), name)
            case e.Missing(inner):
                value = self.value(inner)
                return derived(~value.is_known(block), "truth", value, name=f"{value.name} is missing")
            case e.Value(rows):
                return subqueries.scalar(self, rows)
            case r.RowCount(rows):
                return subqueries.scalar(self, r.Grouping(rows, (), (e.Size(),)))
            case n.Number() if not is_relational(node):
                return subqueries.of_facts(self, node)
        return replace(self._condition(node), name="result")

    def _condition(self, node: n.Plan) -> Value:
        match node:
            case r.RowExists(rows):
                return subqueries.exists(self, rows)
            case n.Truth() if not is_relational(node):
                return subqueries.of_facts(self, node)
            case e.Comparison(operator, left, right) | n.Compare(left, operator, right):
                return self.compared(operator, self.value(left), self.value(right))
            case e.Connective(connective, operands) | n.Logic(connective, operands):
                tests = list(map(self.truth, operands))
                both = reduce(and_ if connective == "and" else or_, (test.expr for test in tests))
                return derived(both, "truth", *tests, is_total=all(test.is_total for test in tests))
            case e.Negation(inner) | n.Not(inner):
                test = self.truth(inner)
                return derived(~test.expr, "truth", test, is_total=test.is_total)
            case e.Among(inner, options):
                return subqueries.among(self, self.value(inner), options)
            case e.TextTest(name, inner, words):
                value = self.value(inner)
                return derived(texts.test(self.block, name, value, words), "truth", value)
        raise unsaid(f"{to_text(node):.100}")

    def _time(self, node: n.Plan) -> Value:
        return times.read_as_time(self.value(node))

    def compared(self, operator: n.Comparison, left: Value, right: Value) -> Value:
        if "time" in (left.usable().type, right.usable().type):
            test = times.compare(self.block, operator, left, right)
        elif left.type == "text" and operator in ("=", "!="):
            test = self._same_text(left, right.need("text"))
            test = test if operator == "=" else ~test
        else:
            check_units(left.need("number"), right.need("number"))
            test = left.expr.compare(operator, right.expr)
        return derived(test, "truth", left, right, is_total=left.is_total and right.is_total)

    def _same_text(self, left: Value, right: Value) -> Expr:
        for value, other in ((left, right), (right, left)):
            if isinstance(other.constant, str):
                return texts.equals(self.block, value, other.constant)
        texts.check_comparable(left, right)
        return call("sameTerm", left.expr, right.expr)

    def _arithmetic(self, operator: str, left: Value, right: Value) -> Value:
        block = self.block
        one, other = block.let("number", left.expr), block.let("number", right.expr)
        if operator != "*":
            check_units(left, right)
        if operator == "/":
            result = only_if(block, other.compare("!=", 0), infix(call("xsd:double", one), "/", other))
        elif operator == "*":
            # An engine's decimals hold more digits than its integers, and its doubles take what is left.
            widened = infix(Expr("1.0"), "*", one), call("xsd:double", one)
            result = call("COALESCE", *(infix(own, "*", other) for own in widened))
        else:
            result = infix(one, operator, other)
        names = [
            own.name or digits(own.constant) if isinstance(own.constant, int | float) else own.name
            for own in (left, right)
        ]
        value = derived(block.named("number", result), "number", left, right)
        return replace(value, name=f" {OPERATOR_NAMES[operator]} ".join(names))

    def _rounded(self, value: Value, places: int) -> Value:
        """SPARQL rounds a half upwards, and SQL away from zero."""
        number, factor = self.block.let("number", value.expr), Expr(f"{10**places}.0")
        size = infix(call("ROUND", infix(call("ABS", number), "*", factor)), "/", factor)
        # A number that is too large to be scaled has no digits to lose.
        size = self.block.let("size", call("COALESCE", size, call("ABS", number)))
        return derived(choose(number < 0, infix(of(0), "-", size), size), "number", value, name=value.name)

    def _options(self, nodes: Sequence[n.Plan]) -> list[Value]:
        options = list(map(self.value, nodes))
        if all(option.type == "text" and not option.is_node for option in options):
            return [option.usable() for option in options]
        return [option.need("number") for option in options]


def _like(expr: Expr, options: Sequence[Value], *others: Value) -> Value:
    model = next((option for option in options if option.constant is None), options[0])
    return derived(expr, model.type, *options, *others, name=model.name)


def check_units(one: Value, other: Value) -> None:
    if one.units and other.units and len(one.units | other.units) > 1:
        raise unsaid(f"a conversion between the units of {one.called} and {other.called}")
