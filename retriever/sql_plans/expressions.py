"""The values and conditions of one SELECT."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.sql_plans.choices import Choices, UnsupportedSqlError
from retriever.sql_plans.functions import function
from retriever.sql_plans.joins import all_of
from retriever.sql_plans.scope import Field, Pair, Scope

_COMPARISONS: dict[type[exp.Expr], n.Comparison] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_SUMMARIES: dict[type[exp.Expr], e.SummaryKind] = {
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Median: "median",
    exp.Min: "min",
    exp.Max: "max",
    exp.Count: "count",
}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_PATTERN = re.compile(r"(%*)([^%_]*)(%*)")


def unsupported(node: exp.Expr) -> UnsupportedSqlError:
    return UnsupportedSqlError(f"Plans have nothing for {node.sql('sqlite')[:80]}.")


@dataclass(frozen=True, slots=True)
class Expressions:
    scope: Scope
    choices: Choices
    subquery: Callable[[exp.Expr, Scope], r.Rows]
    pairs: Sequence[Pair] = ()
    aliases: Mapping[str, r.Operand] = field(default_factory=dict)
    """The named results of the SELECT, by their names in lower case."""
    _summaries: dict[exp.Expr, r.Operand] = field(default_factory=dict)

    def value(self, node: exp.Expr) -> r.Operand:
        match node:
            case exp.Paren() | exp.Alias():
                return self.value(node.this)
            case exp.Column():
                return self._column(node)
            case exp.Literal():
                return e.Text(node.name) if node.is_string else n.Constant(float(node.name))
            case exp.Boolean():
                return n.Constant(int(node.this))
            case exp.Neg():
                value = self.value(node.this)
                if isinstance(value, n.Constant):
                    return n.Constant(-value.value)
                return e.Arithmetic("-", n.Constant(0), value)
            case exp.Add():
                return e.Arithmetic("+", *self._sides(node))
            case exp.Sub():
                return e.Arithmetic("-", *self._sides(node))
            case exp.Mul():
                return e.Arithmetic("*", *self._sides(node))
            case exp.Div():
                return e.Arithmetic("/", *self._sides(node))
            case exp.Abs():
                return e.Function("abs", self.value(node.this))
            case exp.Round() if (places := node.args.get("decimals")) is None or places.is_int:
                return e.Round(self.value(node.this), int(places.to_py()) if places else 0)
            case exp.Cast() if node.to.is_type(*exp.DataType.NUMERIC_TYPES):
                return self._number(node.this)
            case exp.Coalesce():
                return e.Combination("coalesce", tuple(map(self.value, [node.this, *node.expressions])))
            case exp.Case() if node.args.get("default"):
                return self._case(node)
            case exp.Subquery():
                return self._scalar(node)
            case _ if type(node) in _SUMMARIES and not node.expressions:
                if node not in self._summaries:
                    self._summaries[node] = self._summary(node)
                return self._summaries[node]
        return function(node, self.value) or self._condition(node)

    def _condition(self, node: exp.Expr) -> r.Operand:
        match node:
            case exp.And():
                return all_of(self._sides(node))
            case exp.Or():
                return e.Connective("or", tuple(map(self.value, node.flatten())))
            case exp.Not():
                return e.Negation(self.value(node.this))
            case exp.Between():
                low, high = (self._beside(node.args[end], node.this) for end in ("low", "high"))
                value = self.value(node.this)
                return all_of([e.Comparison(">=", value, low), e.Comparison("<=", value, high)])
            case exp.Is() if isinstance(node.expression, exp.Null):
                return _negated(e.Missing(self.value(node.this)), node)
            case exp.Like() | exp.ILike():
                return _negated(self._like(node), node)
            case exp.In():
                return self._among(node)
            case exp.Exists():
                return r.RowExists(self.subquery(node.this, self.scope))
            case _ if type(node) in _COMPARISONS:
                left, right = node.this, node.expression
                return e.Comparison(
                    _COMPARISONS[type(node)], self._beside(left, right), self._beside(right, left)
                )
        raise unsupported(node)

    def _sides(self, node: exp.Expr) -> tuple[r.Operand, r.Operand]:
        return self.value(node.this), self.value(node.expression)

    def _field(self, node: exp.Expr) -> Field | None:
        return self.scope.find(node) if isinstance(node, exp.Column) else None

    def _column(self, node: exp.Column) -> r.Operand:
        if found := self.scope.find(node):
            return self.scope.column(found)
        if not node.table and node.name.lower() in self.aliases:
            return self.aliases[node.name.lower()]
        if not node.table and node.this.args.get("quoted"):
            return e.Text(node.name)
        raise UnsupportedSqlError(f"There is no column {node.sql('sqlite')}.")

    def _beside(self, node: exp.Expr, other: exp.Expr) -> r.Operand:
        """A number is written as one, even if the SQL quotes it."""
        value, column = self.value(node), self._field(other)
        is_number = isinstance(other, exp.Count) or (column and column.type == "number")
        if is_number and isinstance(value, e.Text) and _NUMBER.fullmatch(value.value):
            return n.Constant(float(value.value))
        return value

    def _number(self, node: exp.Expr) -> r.Operand:
        value, column = self.value(node), self._field(node)
        return e.Function("number", value) if column and column.type == "text" else value

    def _case(self, node: exp.Case) -> r.Operand:
        value = self.value(node.args["default"])
        for branch in reversed(node.args["ifs"]):
            test = node.this.eq(branch.this) if node.this else branch.this
            value = e.Choice(self.value(test), self.value(branch.args["true"]), value)
        return value

    def _scalar(self, node: exp.Subquery) -> r.Operand:
        """SQLite takes the first of several rows, which a plan has to say."""
        match rows := self.subquery(node, self.scope):
            case r.Grouping(counted, (), (e.Size(),)):
                return r.RowCount(counted)
            case r.Grouping(_, ()):
                return e.Value(rows)
        return e.Value(r.Limit(rows, 1) if self.choices.is_literal() else rows)

    def _summary(self, node: exp.Expr) -> r.Operand:
        kind, operand = _SUMMARIES[type(node)], node.this
        if isinstance(operand, exp.Distinct):
            if len(operand.expressions) > 1 or kind not in ("count", "min", "max"):
                raise unsupported(node)
            kind, operand = "count-distinct" if kind == "count" else kind, operand.expressions[0]
        if kind == "count" and self._is_never_empty(operand):
            return e.Size()
        value = self._number(operand) if kind in ("sum", "average", "median") else self.value(operand)
        may_repeat = len(self.scope.sources) > 1 and kind in ("sum", "average", "median", "count")
        return e.Summary(
            kind, e.Function("per-row", value) if may_repeat and self.choices.is_literal() else value
        )

    def _is_never_empty(self, node: exp.Expr | None) -> bool:
        if node is None or node.is_star or isinstance(node, exp.Literal):
            return True
        if (column := self._field(node)) is None or column.source.is_optional:
            return False
        is_key = column.source.schema is not None and column.name in column.source.schema.key
        return is_key or any(column in pair for pair in self.pairs)

    def _like(self, node: exp.Like | exp.ILike) -> r.Operand:
        value, pattern = self._sides(node)
        if isinstance(pattern, n.Constant):
            return e.Comparison("=", value, pattern)
        if not isinstance(pattern, e.Text) or not (parts := _PATTERN.fullmatch(pattern.value)):
            raise unsupported(node)
        before, words, after = parts.groups()
        if before:
            return e.TextTest("contains" if after or not words else "ends-with", value, words)
        return e.TextTest("starts-with", value, words) if after else e.Comparison("=", value, pattern)

    def _among(self, node: exp.In) -> r.Operand:
        value = self.value(node.this)
        if query := node.args.get("query"):
            return e.Among(value, self.subquery(query, self.scope))
        options = [self._beside(option, node.this) for option in node.expressions]
        names = [n.Term(option.value) for option in options if isinstance(option, e.Text)]
        if len(names) == len(options) > 1:
            return e.Among(value, n.TermSet("or", tuple(names)))
        tests = tuple(e.Comparison("=", value, option) for option in options)
        if not tests:
            raise unsupported(node)
        return e.Connective("or", tests) if len(tests) > 1 else tests[0]


def _negated(condition: r.Operand, node: exp.Expr) -> r.Operand:
    return e.Negation(condition) if node.args.get("negate") else condition
