"""Compiles the expressions over one relation. Windows and summaries were computed by an earlier step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.tables.sql import literal
from indices.time.value import Precision
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.plan.phrases import units
from retriever.plan.printer import to_text
from retriever.plan.walk import children
from retriever.relational import amounts, anchors, checks, comparing, subqueries, times
from retriever.relational.relation import Citation, Relation
from retriever.relational.statement import all_of, any_of, negated
from retriever.relational.values import Value, derived, folded_text, like, number, text

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_TEXT_TESTS = {"contains": "contains", "starts-with": "starts_with", "ends-with": "ends_with"}
_MOST_PLACES = 15


@dataclass(frozen=True, slots=True)
class Thing(r.Expression):
    """One of `Relation.things`. Users cannot write it."""

    position: int


def parts(node: n.Plan) -> Iterator[r.Expression]:
    """The expressions within one, each after its own parts. Those of a summary are over other rows."""
    if isinstance(node, r.Expression):
        for child in () if isinstance(node, e.GroupValue) else children(node):
            yield from parts(child)
        yield node


class Expressions:
    """Also gathers the other rows that the values rest on, and the units that have to agree."""

    def __init__(self, compiler: Compiler, rows: Relation) -> None:
        self.compiler, self.rows = compiler, rows
        self.citations: list[Citation] = []
        self._unit_pairs: list[amounts.UnitPair] = []
        self._compared: list[Value] = []

    @property
    def depends_on_units(self) -> bool:
        return bool(self._unit_pairs or self._compared)

    def unit_checks(self, rows: Relation) -> Iterator[checks.Check]:
        for pair in self._unit_pairs:
            yield checks.same_unit(rows, *pair)
        for value in self._compared:
            yield from checks.one_unit(rows, value)

    def value(self, node: n.Plan) -> Value:
        """It may be a column whose cells can be read in two ways, which can be shown but not used."""
        if (known := self.rows.computed.get(node)) is not None:
            return known
        match node:
            case e.Column(name):
                value = self.rows.column(name)
                self.compiler.read += [value.base] if value.base else []
                return value
            case Thing(position):
                return self.rows.things[position]
            case e.Renamed(name, inner):
                return replace(self.value(inner), name=name, qualifier="")
            case e.Function("written", inner):
                return comparing.as_written(self.value(inner))
            case e.Missing(inner):
                value = self.value(inner)
                return Value(
                    f"({value.sql} IS NULL)", "truth", f"{value.name} is missing", origins=value.origins
                )
            case e.Text(words):
                return replace(text(words), name="text")
            case e.GroupValue():
                raise InputError(
                    f"{to_text(node)[:80]} can only stand among the measures of (aggregate ...)."
                )
            case e.Descending():
                raise InputError("(desc ...) can only stand among the keys of an order.")
            case r.Expression():
                return self._computed(node)
        return self._of_plan(node)

    def usable(self, node: n.Plan) -> Value:
        value = self.value(node)
        if value.ambiguity:
            raise InputError(value.ambiguity)
        return value

    def truth(self, node: n.Plan) -> Value:
        return self.usable(node).need("truth", "This place")

    def _time(self, node: n.Plan, operator: str) -> Value:
        return comparing.read_as(self.usable(node), Value("", "time")).need("time", f"({operator} ...)")

    def _computed(self, node: r.Expression) -> Value:
        match node:
            case e.Value(rows):
                return subqueries.scalar(self, self.compiler.rows(rows))
            case e.Arithmetic(operator, left, right):
                return amounts.arithmetic(operator, self.usable(left), self.usable(right), self._unit_pairs)
            case e.Function(name, inner):
                return _function(name, self.usable(inner))
            case e.Round(inner, places):
                value, places = self.usable(inner).need("number", "(round ...)"), min(places, _MOST_PLACES)
                scale = None if value.scale is None else min(value.scale, max(places, 0))
                return replace(like(value, f"round({value.sql}, {max(places, -30)})"), scale=scale)
            case e.Combination("concat", operands):
                texts = [comparing.as_text(self.value(operand)) for operand in operands]
                sql = f"nullif(concat_ws(' ', {', '.join(own.sql for own in texts)}), '')"
                return derived(sql, "text", *texts, name=" ".join(own.name for own in texts))
            case e.Combination(_, operands):
                options = list(map(self.usable, operands))
                return self._chosen([f"{option.sql} IS NOT NULL" for option in options[:-1]], options)
            case e.Choice(condition, then, otherwise):
                test = self.truth(condition)
                chosen = self._chosen([test.sql], [self.usable(then), self.usable(otherwise)])
                return like(chosen, chosen.sql, test)
            case e.OwnTime(part):
                time = self.rows.timed(part)
                return time.start if part == "start" else time.last
            case e.Length(unit):
                time = self.rows.timed("length")
                if time.end is None:
                    raise InputError("(length) needs rows with a start and an end, and these have one time.")
                sql = times.whole_units(times.lo(time.start), time.stop(self.compiler.now), unit)
                return self._length(sql, unit, time.start, time.end)
            case e.Elapsed(first, second, unit):
                start, end = self._time(first, "elapsed"), self._time(second, "elapsed")
                times.check_comparable(start, end)
                return self._length(times.whole_units(times.lo(start), times.lo(end), unit), unit, start, end)
            case e.Period(grain, inner):
                heading = grain if isinstance(grain, str) else units(grain, 1)
                return replace(times.coarse(self._time(inner, "coarse"), grain), name=heading)
            case e.Shifted(inner, amount, unit):
                return times.shifted(self._time(inner, "shift"), amount, unit)
            case e.Part(name, inner):
                return replace(times.part(self._time(inner, "part"), name), name=name)
        return replace(self._condition(node), name="result")

    def _condition(self, node: r.Expression) -> Value:
        match node:
            case e.Comparison(operator, left, right):
                return self.compared(operator, self.usable(left), self.usable(right))
            case e.Connective(operator, conditions):
                return self._connected(operator, conditions)
            case e.Negation(inner):
                test = self.truth(inner)
                return derived(negated(test.sql), "truth", test)
            case e.Among(inner, options):
                return subqueries.among(self, self.usable(inner), options)
            case e.TextTest(name, inner, words):
                value = self.value(inner)
                value = value if value.type == "text" else comparing.as_written(value)
                sql = f"{_TEXT_TESTS[name]}({_lowered(value.sql)}, {_lowered(literal(words))})"
                return derived(sql, "truth", value)
        assert isinstance(node, e.Holds), node
        tested = anchors.time_test(self.compiler, self.rows, "during", node.times, "holds")
        self.citations += tested.citations
        return derived(tested.passes, "truth", self.rows.timed("holds").start)

    def compared(self, operator: str, left: Value, right: Value) -> Value:
        measured = [value for value in (left, right) if amounts.has_unit(value)]
        is_zero = any(value.constant == 0 for value in (left, right))
        if len(measured) == 1 and measured[0].unit_sql and not is_zero:
            self._compared += measured
        return derived(
            comparing.compare(self.compiler, operator, left, right, self._unit_pairs), "truth", left, right
        )

    def _connected(self, operator: str, conditions: Sequence[n.Plan]) -> Value:
        tests = list(map(self.truth, conditions))
        return derived((all_of if operator == "and" else any_of)(test.sql for test in tests), "truth", *tests)

    def _length(self, sql: str, unit: Precision, *ends: Value) -> Value:
        if coarse := [end.precision for end in ends if end.precision is not None and end.precision < unit]:
            self.compiler.notes.append(
                f"where only the {units(min(coarse), 1)} is known, its first day was taken"
            )
        return derived(sql, "number", *ends, name=units(unit), scale=0, unit=units(unit, 1))

    def _chosen(self, conditions: Sequence[str], options: Sequence[Value]) -> Value:
        """The first option whose condition holds, or else the last."""
        model = next((option for option in options if option.constant is None), options[0])
        options = [comparing.read_as(option, model) for option in options]
        if len({option.type for option in options}) > 1:
            options = list(map(comparing.as_text, options))
        elif model.type == "time":
            options = times.alike(options)

        def case(results: Sequence[str]) -> str:
            whens = " ".join(
                f"WHEN {test} THEN {sql}" for test, sql in zip(conditions, results, strict=False)
            )
            return f"(CASE {whens} ELSE {results[-1]} END)" if whens else results[-1]

        scales = [option.scale for option in options if option.scale is not None]
        chosen = replace(
            like(options[0], case([option.sql for option in options]), *options),
            name=model.name,
            scale=max(scales) if len(scales) == len(options) else None,
            is_level=any(option.is_level for option in options),
        )
        measured = [option for option in options if amounts.has_unit(option)] or [chosen]
        if len({(option.unit, option.unit_sql) for option in measured}) == 1:
            return replace(chosen, unit=measured[0].unit, unit_sql=measured[0].unit_sql)
        own_units = [
            option.unit_sql or (literal(option.unit) if option.unit else "NULL") for option in options
        ]
        return replace(chosen, unit=None, unit_sql=case(own_units))

    def _of_plan(self, node: n.Plan) -> Value:
        """A number, time or truth that is the same for every row."""
        compiler = self.compiler
        match node:
            case n.Constant(amount):
                return number(amount)
            case r.RowCount(rows):
                return self.value(e.Value(r.Grouping(rows, (), (e.Size(),))))
            case r.RowDuration(rows, unit):
                return self.value(e.Value(r.Grouping(rows, (), (e.Coverage(unit),))))
            case r.RowExists(rows):
                return subqueries.exists(self, rows)
            case n.Compare(left, operator, right) if is_relational(node):
                return self.value(e.Comparison(operator, left, right))
            case n.Not(operand) if is_relational(node):
                return self.value(e.Negation(operand))
            case n.Logic(operator, operands) if is_relational(node):
                return self.value(e.Connective(operator, operands))
            case n.Times():
                return anchors.as_value(self, node)
            case n.Number():
                compiler.graph_plans.append(node)
                return replace(number(compiler.evaluator.number(node)), name="number")
        assert isinstance(node, n.Truth), node
        compiler.graph_plans.append(node)
        truth = compiler.evaluator.truth(node)
        return Value("NULL::BOOLEAN" if truth is None else str(truth).upper(), "truth", "result")


def _lowered(sql: str) -> str:
    """Unlike `folded_text`, this keeps a space at either end, which may be meant."""
    return folded_text(sql).removeprefix("trim")


def _function(name: str, value: Value) -> Value:
    match name:
        case "abs":
            value = value.need("number", "(abs ...)")
            return like(value, f"abs({value.sql})")
        case "number" if value.type == "number":
            return replace(like(value, value.sql), unit=None, unit_sql=None)
        case "number":
            return amounts.first_number(comparing.as_written(value) if value.type != "text" else value)
        case "unit":
            sql = value.unit_sql or (literal(value.unit) if value.unit else "NULL::VARCHAR")
            return Value(sql, "text", "unit", origins=value.origins)
    return replace(value, origins=frozenset(), is_level=False)
