"""The steps that a question's SQL query stands for, with its values found among the question's words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import sqlglot
from sqlglot import exp

from agent.routes.planner.tables.actions import Action, Node, Steps, in_order, is_measure, tables_in
from agent.routes.planner.tables.catalog import Catalog, Field, Table
from agent.routes.planner.tables.joins import Joined, NoPlanError
from agent.routes.planner.tables.linking import Linked
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.wording import Wording
from indices.text import fold

_OPERATORS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_SUMMARIES = {exp.Sum: "sum", exp.Avg: "average", exp.Min: "min", exp.Max: "max"}
_ARITHMETIC = {exp.Sub: "minus", exp.Add: "plus", exp.Mul: "times", exp.Div: "ratio"}


def steps_from_sql(sql: str, catalog: Catalog, linked: Linked) -> Steps | None:
    """None if the actions cannot say it, or the question does not name one of its values."""
    try:
        return _whole(sqlglot.parse_one(sql, read="sqlite"), catalog, linked)
    except (NoPlanError, sqlglot.errors.SqlglotError):
        return None


def act(name: str, *args: Node) -> Action:
    return Action(name, args)


def _whole(query: Any, catalog: Catalog, linked: Linked) -> Steps:
    if not isinstance(query, exp.SetOperation):
        return _Select(query, catalog, linked).steps()
    left, right = (_Select(side, catalog, linked) for side in (query.this, query.expression))
    steps, tests = left.steps(), right.tests()
    if right.query.args.get("having") or right.scoped or left.scoped:
        raise NoPlanError
    if isinstance(query, exp.Except):
        return (*steps, act("lacking", right.finest(tables_in(steps)[:1])), *tests)
    is_alike = left.outputs() == right.outputs() and len(tests) == 1
    if isinstance(query, exp.Union):
        if not is_alike or len(left.tests()) != 1 or steps[-1] != left.tests()[0]:
            raise NoPlanError
        return (*steps, *_either([steps[-1], tests[0]])[1:])
    return (*steps, act("also"), *(tests or [act("with", right.finest(tables_in(steps)[:1]))]))


def _either(tests: Sequence[Action]) -> list[Action]:
    steps = [tests[0]]
    for test in tests[1:]:
        is_implied = (
            test.name == steps[-1].name == "where"
            and test.args[1:] == steps[-1].args[1:]
            and test.args[2] == act("=")
        )
        steps += [test] if is_implied else [act("or"), test]
    return steps


class _Select:
    def __init__(self, query: Any, catalog: Catalog, linked: Linked) -> None:
        query = query.unnest()
        if (
            not isinstance(query, exp.Select)
            or query.args.get("offset")
            or not (source := query.find(exp.From))
        ):
            raise NoPlanError
        self.query, self._catalog, self._linked = query, catalog, linked
        self.scoped: list[Action] = []
        self._ranks: list[Action] = []
        self._aliases: dict[str, Table] = {}
        for own in [source.this, *(join.this for join in query.args.get("joins") or ())]:
            table = next((one for one in catalog.tables if one.name.lower() == own.name.lower()), None)
            if table is None or table in self._aliases.values():
                raise NoPlanError
            self._aliases[own.alias_or_name.lower()] = table
        self.tables = list(self._aliases.values())

    def finest(self, avoided: Sequence[Table] = ()) -> Table:
        """The table whose rows the joined rows are."""
        tables = [own for own in self.tables if own not in avoided] or self.tables
        return min(
            tables, key=lambda own: sum(link.target is own and link.source in tables for link in own.links)
        )

    def _field(self, node: Any) -> Field | None:
        if not isinstance(node, exp.Column):
            return None
        tables = [self._aliases[node.table.lower()]] if node.table.lower() in self._aliases else self.tables
        found = (
            own
            for table in tables
            for own in table.fields
            if not own.parts and fold(own.name) == fold(node.name)
        )
        return next(found, None)

    def _term(self, node: Any) -> Node:
        node = node.unalias().unnest()
        if field := self._field(node):
            return field
        if isinstance(node, exp.Count):
            if isinstance(node.this, exp.Distinct):
                return act("distinct", self._term(node.this.expressions[0]))
            grouped = tables_in([self._referred(own) for own in self._groups()])
            named = [own for own in self.tables if own not in grouped and self._linked.strength(own) == 1]
            finest = self.finest(grouped)
            return act("count", named[0] if grouped and len(named) == 1 and finest not in named else finest)
        if type(node) in _SUMMARIES:
            return act(_SUMMARIES[type(node)], self._term(node.this))
        if type(node) in _ARITHMETIC:
            return act(_ARITHMETIC[type(node)], self._term(node.this), self._term(node.expression))
        raise NoPlanError

    def _groups(self) -> list[Node]:
        group = self.query.args.get("group")
        return [self._term(own) for own in group.expressions] if group else []

    def _referred(self, node: Node) -> Node:
        link = node.reference if isinstance(node, Field) else None
        return link.references[0] if link and link.target in self.tables else node

    def outputs(self) -> list[Action]:
        columns = self.query.expressions
        return [
            act("show-all", self.tables[0]) if own.is_star else act("show", self._term(own))
            for own in columns
        ]

    def steps(self) -> Steps:
        outputs, tests = self.outputs(), self.tests()
        steps = [*self._ranks, *self._order()]
        if having := self.query.args.get("having"):
            steps += [self._having(own) for own in _parts(having.this, exp.And)]
        shown = [step.args[0] for step in outputs]
        plain = [own for own in shown if isinstance(own, Field)]
        measures = [own for own in shown if isinstance(own, Action) and is_measure(own)]
        if plain and measures and not self._groups():
            if len(measures) > 1 or measures[0].name not in ("min", "max"):
                raise NoPlanError
            outputs = [act("show", own) for own in (*plain, *measures[0].args)]
            steps.append(act("top" if measures[0].name == "max" else "bottom", *measures[0].args))
        if any(map(is_measure, [*outputs, *steps])):
            for key in map(self._referred, self._groups()):
                is_thing = isinstance(key, Field) and (key in key.table.key or key.is_label)
                is_told = is_thing and any(
                    own.table is tables_in([key])[0] and _names_a_row(own) for own in plain
                )
                steps += [] if key in map(self._referred, plain) or is_told else [act("per", key)]
        steps = [*dict.fromkeys(outputs), *steps, *tests]
        joined = Joined(tables_in(steps), Wording()).tables
        for table in self.tables:
            if table not in joined and any(
                link.source is table and link.target in joined for link in table.links
            ):
                steps.append(act("with", table))
                joined.append(table)
        return (*in_order(steps), *self.scoped)

    def _order(self) -> Iterator[Action]:
        order, limit = self.query.args.get("order"), self.query.args.get("limit")
        keys = (
            [(self._term(own.this), bool(own.args.get("desc"))) for own in order.expressions] if order else []
        )
        if not limit:
            yield from (act("sort-down" if is_down else "sort-up", key) for key, is_down in keys)
            return
        if len(keys) != 1:
            raise NoPlanError
        yield _ranking(*keys[0])
        if limit.expression.name != "1":
            yield act("take", self._number(limit.expression.name))

    def _number(self, *texts: str) -> Mention:
        try:
            wanted = tuple(sorted(map(Decimal, texts)))
        except InvalidOperation:
            raise NoPlanError from None
        if found := [own for own in self._linked.mentions if own.numbers == wanted]:
            return found[0]
        raise NoPlanError

    def _having(self, node: Any) -> Action:
        if isinstance(node, exp.Between):
            return act(
                "having",
                self._number(node.args["low"].name, node.args["high"].name),
                self._term(node.this),
                act("="),
            )
        if type(node) not in _OPERATORS:
            raise NoPlanError
        return act(
            "having", self._number(node.expression.name), self._term(node.this), act(_OPERATORS[type(node)])
        )

    def tests(self) -> list[Action]:
        self.scoped, self._ranks, groups = [], [], []
        if where := self.query.args.get("where"):
            for part in _parts(where.this, exp.And):
                if tests := [test for own in _parts(part, exp.Or) for test in self._test(own)]:
                    groups.append(_either(sorted(tests, key=_place)))
        return [
            step
            for group in sorted(self._with_full_names(groups), key=lambda own: _place(own[0]))
            for step in group
        ]

    def _with_full_names(self, groups: list[list[Action]]) -> list[list[Action]]:
        for whole in (own for own in self._linked.mentions if own.name_parts):
            inside = [
                own
                for own in groups
                if len(own) == 1 and own[0].name == "where" and own[0].args[1] in whole.name_parts
            ]
            if len(inside) == 2 and (label := tables_in(inside[0])[0].label) in whole.cells:
                groups = [
                    *(own for own in groups if own not in inside),
                    [act("where", whole, label, act("="))],
                ]
        return groups

    def _test(self, node: Any) -> list[Action]:
        is_denied = isinstance(node, exp.Not) or bool(node.args.get("negate"))
        node = node.this.unnest() if isinstance(node, exp.Not) else node
        if (
            not isinstance(node, exp.Binary | exp.In | exp.Between)
            or (field := self._field(node.this)) is None
        ):
            raise NoPlanError
        if isinstance(node, exp.In) and (query := node.args.get("query")):
            inner = _Select(query, self._catalog, self._linked)
            tests, table = inner.tests(), inner.finest([field.table])
            if inner.query.args.get("group") or inner.query.args.get("limit") or inner.scoped:
                raise NoPlanError
            tests = tests or ([] if is_denied else [act("with", table)])
            self.scoped += [act("lacking", table), *tests] if is_denied else []
            return [] if is_denied else tests[:1] if len(tests) == 1 else self._fail()
        if isinstance(node, exp.Is) or (
            isinstance(node, exp.EQ | exp.NEQ) and node.expression.name.lower() == "null"
        ):
            return [act("present" if is_denied or isinstance(node, exp.NEQ) else "missing", field)]
        if is_denied:
            raise NoPlanError
        if isinstance(node, exp.Between):
            ranges = [
                own for own in self._linked.mentions if own.time and field.is_time and own.first < own.last
            ]
            return [
                act(
                    "where",
                    (ranges or [self._number(node.args["low"].name, node.args["high"].name)])[0],
                    field,
                    act("="),
                )
            ]
        if isinstance(node, exp.Like):
            pattern = node.expression.name
            by_ends = {(True, True): "contains", (False, True): "starts-with", (True, False): "ends-with"}
            return [
                self._compared(
                    field, pattern.strip("%"), by_ends.get((pattern[:1] == "%", pattern[-1:] == "%"), "=")
                )
            ]
        if type(node) not in _OPERATORS:
            raise NoPlanError
        operator, other = _OPERATORS[type(node)], node.expression
        if isinstance(other, exp.Subquery):
            return self._against_query(field, operator, _Select(other, self._catalog, self._linked))
        if second := self._field(other):
            return (
                [act("greater", *((field, second) if operator == ">" else (second, field)))]
                if operator in "<>"
                else self._fail()
            )
        return [self._compared(field, other.sql() if isinstance(other, exp.Neg) else other.name, operator)]

    def _fail(self) -> list[Action]:
        raise NoPlanError

    def _against_query(self, field: Field, operator: str, inner: _Select) -> list[Action]:
        asked, tests = inner.outputs()[0].args[0], inner.tests()
        kind = asked.name if isinstance(asked, Action) else ""
        if (
            inner.query.args.get("order")
            or (asked.args[0] if isinstance(asked, Action) else asked) is not field
        ):
            raise NoPlanError
        if kind == "average" and not tests and operator[0] in "<>":
            return [act("above-average" if operator[0] == ">" else "below-average", field)]
        if kind in ("min", "max") and operator == "=" and not tests:
            self._ranks.append(_ranking(field, kind == "max"))
            return []
        name = {
            ("", "="): "same",
            ("", ">"): "more",
            ("max", ">"): "more",
            ("", "<"): "less",
            ("min", "<"): "less",
        }
        if len(tests) == 1 and tests[0].args[2:] == (act("="),) and (kind, operator) in name:
            return [act(name[kind, operator], *tests[0].args[:2], field)]
        raise NoPlanError

    def _compared(self, field: Field, literal: str, operator: str) -> Action:
        def fit(own: Mention) -> float:
            cells = own.cells.get(field)
            if cells and fold(literal) in map(fold, cells.values):
                return 2 + cells.score + (own.last - own.first) / 100
            if fold(own.text) == fold(literal) and (cells or own.is_quoted or own.numbers):
                return 2
            if (
                len(own.numbers) == 1
                and field.column.type != "text"
                and literal == f"{own.numbers[0].normalize():f}"
            ):
                return 2
            return bool(field.is_time and own.time and literal[:4] in own.text)

        best = max(self._linked.mentions, key=fit, default=None)
        if field.truths and operator == "=" and literal.lower() in map(str.lower, field.truths):
            return act("yes" if literal.lower() == field.truths[0].lower() else "no", field)
        if best is None or not fit(best):
            raise NoPlanError
        return act("where", best, field, act(operator))


def _names_a_row(field: Field) -> bool:
    return field.is_label or field in field.table.key or field.name in field.table.schema.label


def _ranking(key: Node, is_down: bool) -> Action:
    if isinstance(key, Field) and key is key.table.time and not key.table.goes_by_position:
        return act("last" if is_down else "first", key.table)
    return act("top" if is_down else "bottom", key)


def _parts(node: Any, kind: type[exp.Connector]) -> list[Any]:
    node = node.unnest()
    return [*_parts(node.this, kind), *_parts(node.expression, kind)] if isinstance(node, kind) else [node]


def _place(step: Action) -> int:
    return step.args[0].first if isinstance(step.args[0], Mention) else 1000
