"""The expressions of a plan over rows in plain English."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from indices.errors import InputError
from indices.time.parsing import parse_time
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.glossary import Glossary
from retriever.plan.phrases import AMOUNTS, MOMENTS, listed, units

_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_SUMMARIES = {
    "sum": "total {}",
    "average": "average {}",
    "median": "median {}",
    "count": "number of values of {}",
    "count-distinct": "number of different values of {}",
    "only": "{}",
}
_FUNCTIONS = {
    "abs": "absolute value of {}",
    "number": "number in {}",
    "unit": "unit of {}",
    "written": "{} as written",
    "per-row": "{} (once for each row)",
}
_SEQUENTIAL = {"previous": "previous {}", "next": "next {}", "running-sum": "running total of {}"}
_CLAIMS = e.Comparison | e.Connective | e.Negation | e.Missing | e.Among | e.TextTest | e.Holds | n.Truth


class FactReader(Protocol):
    """Reads the parts of a plan that are about facts."""

    def phrase(self, plan: n.Plan) -> str: ...

    def time_test(self, test: n.TimeTest, times: n.Times) -> str: ...


def _fixed_times(node: n.Plan) -> n.Times | None:
    """Beside a time, a text may be a date."""
    if isinstance(node, e.Text):
        with suppress(InputError):
            return n.Date(parse_time(node.value))
    return node if isinstance(node, n.Date | n.Range) else None


class ExpressionReader(ABC):
    def __init__(self, glossary: Glossary, facts: FactReader) -> None:
        self.glossary, self.facts = glossary, facts

    @abstractmethod
    def rows(self, plan: r.Rows) -> str:
        """In brackets, unless it is short."""

    def is_claim(self, node: n.Plan) -> bool:
        return isinstance(node, _CLAIMS)

    def is_time(self, node: n.Plan) -> bool:
        match node:
            case e.Column(name):
                return self.glossary.is_time(name)
            case e.Summary("min" | "max" | "only", value) | e.Sequential("previous" | "next", value):
                return self.is_time(value)
        return isinstance(node, n.Times | e.OwnTime | e.Period | e.Shifted)

    def extreme(self, is_highest: bool, value: n.Plan) -> str:
        return (("earliest", "latest") if self.is_time(value) else ("lowest", "highest"))[is_highest]

    def noun(self, node: n.Plan) -> str:
        name = self.name(node)
        return name if isinstance(node, e.Value | e.Arithmetic | e.Text | e.Round) else f"the {name}"

    def names(self, nodes: Sequence[n.Plan]) -> str:
        return listed(list(map(self.name, nodes)), "and")

    def defined(self, node: n.Plan) -> str:
        """For where a column is made, and its name is first heard."""
        return (
            f'{self.name(node.value)} (called "{node.name}")'
            if isinstance(node, e.Renamed)
            else self.name(node)
        )

    def order(self, keys: Sequence[n.Plan]) -> str:
        return ", then ".join(map(self.name, keys))

    def name(self, node: n.Plan) -> str:
        """With no article."""
        match node:
            case e.Column(name):
                table, _, heading = name.partition(".")
                noun = heading and self.glossary.noun(table)
                return f"{noun}'s {heading}" if noun else name
            case e.Renamed(name):
                return name
            case e.Text(words):
                return f'"{words}"'
            case e.Value(rows):
                return self.rows(rows)
            case e.Descending(value):
                return f"{self.name(value)} ({self.extreme(True, value)} first)"
            case e.Arithmetic(operator, left, right):
                return f"{self._operand(left)} {_OPERATIONS[operator]} {self._operand(right)}"
            case e.Function("abs", e.Elapsed(first, second, unit)):
                return f"{units(unit)} between {self._operand(first)} and {self._operand(second)}"
            case e.Function("written", e.Part("month" | "weekday" as part, value)):
                return f"{part} of {self.name(value)}"
            case e.Function(name, value):
                return _FUNCTIONS[name].format(self._operand(value))
            case e.Round(value, places):
                return f"{self._operand(value)} rounded" + f" to {places} places" * bool(places)
            case e.Combination(name, values):
                return (" followed by " if name == "concat" else ", or else ").join(
                    map(self._operand, values)
                )
            case e.Choice(condition, then, otherwise):
                return f"{self._operand(then)} if {self.claim(condition)}, or else {self._operand(otherwise)}"
            case e.GroupValue() | e.Windowed():
                return self._over_rows(node)
            case _ if self.is_claim(node):
                return f"answer to whether {self.claim(node)}"
            case r.Expression():
                return self._time(node)
        return self.facts.phrase(node)

    def _operand(self, node: n.Plan) -> str:
        is_compound = isinstance(node, e.Arithmetic | e.Choice | e.Combination | e.Round) or self.is_claim(
            node
        )
        is_long = isinstance(node, e.Value | r.RowCount | r.RowDuration) and not self.name(node).startswith(
            "("
        )
        return f"({self.name(node)})" if is_compound or is_long else self.name(node)

    def _time(self, node: r.Expression) -> str:
        match node:
            case e.OwnTime(part):
                return part
            case e.Length(unit):
                return f"length in {units(unit)}"
            case e.Period(unit, value):
                period = unit if isinstance(unit, str) else units(unit, 1)
                return period if value == e.OwnTime("start") else f"{period} of {self._operand(value)}"
            case e.Shifted(value, amount, unit):
                length = f"{abs(amount)} {units(unit, abs(amount))}"
                return f"{self._operand(value)} {'minus' if amount < 0 else 'plus'} {length}"
            case e.Part(part, value):
                return f"{part} number of {self._operand(value)}"
        assert isinstance(node, e.Elapsed), node
        return f"{units(node.unit)} from {self._operand(node.first)} to {self._operand(node.second)}"

    def _over_rows(self, node: r.Expression) -> str:
        match node:
            case e.Summary("min" | "max" as kind, value, where):
                return f"{self.extreme(kind == 'max', value)} {self._operand(value)}{self._where(where)}"
            case e.Summary("sum", e.Column(name), where) if name.lower().startswith("total"):
                return f"sum of {name}{self._where(where)}"
            case e.Summary(kind, value, where):
                return _SUMMARIES[kind].format(self._operand(value)) + self._where(where)
            case e.Size(where):
                return "count" + self._where(where)
            case e.Percent(condition):
                return f"percentage (where {self.claim(condition)})"
            case e.Coverage(unit):
                return f"{units(unit)} covered"
            case e.Sequential(kind, value, by, order):
                return _SEQUENTIAL[kind].format(self._operand(value)) + self._window(by, order)
            case e.Standing(kind, value, by):
                measure = "rank by {}" if kind == "rank" else "percentage share of {}"
                return measure.format(self._operand(value)) + self._window(by, ())
        assert isinstance(node, e.RowNumber), node
        return "position" + self._window(node.by, node.order)

    def _where(self, conditions: Sequence[n.Plan]) -> str:
        return f" (where {' and '.join(self.claim(own, True) for own in conditions)})" if conditions else ""

    def _window(self, by: Sequence[n.Plan], order: Sequence[n.Plan]) -> str:
        parts = [f"within each {self.names(by)}"] if by else []
        parts += [f"in order of {self.order(order)}"] if order else []
        return f" ({', '.join(parts)})" if parts else ""

    def claim(self, node: n.Plan, is_nested: bool = False) -> str:
        match node:
            case e.Comparison("=", left, right) if self.is_time(left) and (times := _fixed_times(right)):
                return f"{self._operand(left)} is {self.facts.time_test('during', times)}"
            case e.Comparison(operator, left, right):
                is_time = self.is_time(left) or self.is_time(right)
                is_time |= operator != "=" and isinstance(right, e.Text) and right.value[:4].isdigit()
                words = {"=": "", "!=": "not "}.get(
                    operator, f"{(MOMENTS if is_time else AMOUNTS)[operator]} "
                )
                return f"{self._operand(left)} is {words}{self._operand(right)}"
            case e.Connective(operator, conditions):
                text = f" {operator} ".join(self.claim(own, True) for own in conditions)
                return f"({text})" if is_nested and len(conditions) > 1 else text
            case e.Negation(e.Missing(value)):
                return f"{self._operand(value)} is given"
            case e.Negation(e.Among(value, options)):
                return f"{self._operand(value)} is not {self._options(options)}"
            case e.Negation(condition):
                return f"it is untrue that {self.claim(condition, True)}"
            case e.Missing(value):
                return f"{self._operand(value)} is missing"
            case e.Among(value, options):
                return f"{self._operand(value)} is {self._options(options)}"
            case e.TextTest(test, value, words):
                return f'{self._operand(value)} {test.replace("-", " ")} "{words}"'
            case e.Holds(times):
                return f"it holds {self.facts.time_test('during', times)}"
            case n.Truth():
                return self.facts.phrase(node).removeprefix("whether ")
        return f"{self.name(node)} holds"

    def _options(self, options: r.Rows | n.Terms) -> str:
        if isinstance(options, r.Rows):
            text = self.rows(options)
            return f"among {text if text.startswith('(') else f'({text})'}"
        spelled = (
            options.operands if isinstance(options, n.TermSet) and options.operator == "or" else (options,)
        )
        if all(isinstance(term, n.Term) for term in spelled):
            return listed([f'"{term.ref}"' for term in spelled if isinstance(term, n.Term)], "or")
        return f"among ({self.facts.phrase(options)})"
