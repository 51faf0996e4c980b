"""The expressions that actions stand for: values of a row, tests of a row, and measures of a group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from agent.routes.planner.tables.actions import CONTRASTS, MEASURES, PERIODS, Action, Node, is_measure
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.joins import Joined, NoPlanError, all_of, any_of, filtered
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.wording import Wording
from indices.text import fold
from indices.time.value import DAY, Precision
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.timex.cycles import Cycle

_MOST_LISTED_CELLS = 6
_OPERATORS = {"minus": "-", "plus": "+", "times": "*", "ratio": "/"}
_BY_PREPOSITION = {"before": "<", "after": ">", "since": ">=", "until": "<="}
_TEXT_TESTS = ("contains", "starts-with", "ends-with")
_YEAR = 366 * DAY
_HUNDRED = n.Constant(100)


def operator_of(step: Action) -> str:
    """Of a `where`. A sign or a preposition of time says it outright."""
    value, tested, chosen = step.args
    assert isinstance(value, Mention) and isinstance(chosen, Action)
    is_time = isinstance(tested, Table) or (isinstance(tested, Field) and tested.is_time)
    by_word = _BY_PREPOSITION.get(value.time.relation or "") if value.time and is_time else None
    return value.symbol or by_word or chosen.name


def is_time(node: Node) -> bool:
    if isinstance(node, Action):
        return node.name in ("min", "max") and is_time(node.args[0])
    return isinstance(node, Field) and node.is_time


class Terms:
    def __init__(self, joined: Joined, wording: Wording) -> None:
        self.joined, self.wording = joined, wording
        self.part: Sequence[r.Operand] = ()
        """The tests that choose the part of a share."""
        self.sides: Sequence[r.Operand] = ()
        """The two tests that a contrast compares."""

    # Values of a row

    def value(self, node: Node) -> r.Operand:
        if isinstance(node, Field):
            column = self.joined.column(node)
            return e.Renamed(node.name, column) if node.parts else column
        assert isinstance(node, Action)
        name, args = node.name, cast(Any, node.args)
        if name in MEASURES or name in CONTRASTS:
            return self.measure(node)
        if name in PERIODS:
            return self._period(name, args[0])
        match name:
            case "name-of":
                return self.joined.name_of(args[0])
            case "length":
                return e.Length(self.unit(args[0].time))
            case "elapsed":
                return e.Elapsed(self.value(args[0]), self.value(args[1]), self.unit(*args))
            case "age":
                return e.Elapsed(self.value(args[0]), n.Now(), self.wording.unit or Precision.YEAR)
            case "gap":
                time = self.value(args[0])
                return e.Elapsed(e.Sequential("previous", time, (), (time,)), time, self.unit(*args))
        if args[0] is args[1]:
            raise NoPlanError
        return self._arithmetic(name, *map(self.amount, args))

    def _arithmetic(self, name: str, left: r.Operand, right: r.Operand) -> r.Operand:
        is_percent = name == "ratio" and self.wording.lemmas & {"margin", "percent", "percentag", "%", "rate"}
        left = e.Arithmetic("*", _HUNDRED, left) if is_percent else left
        return e.Arithmetic(cast(Any, _OPERATORS[name]), left, right)

    def amount(self, node: Node) -> r.Operand:
        """As `value`, but of a text the number in it."""
        is_text = isinstance(node, Field) and node.column.type == "text" and node.is_numeric
        return e.Function("number", self.value(node)) if is_text else self.value(node)

    def unit(self, *times: Field) -> Precision:
        precisions = [own.encoding.precision for own in times if not own.encoding.yearless]
        is_coarse = any(own is None or own <= Precision.YEAR for own in precisions)
        return self.wording.unit or (Precision.YEAR if is_coarse else Precision.DAY)

    def _period(self, name: str, field: Field) -> r.Operand:
        column = self.joined.column(field)
        if name in ("weekday", "hour") or field.encoding.yearless:
            if name == "decade":
                raise NoPlanError
            part = e.Part(cast(Any, name), column)
            return e.Function("written", part) if name in ("month", "weekday") else part
        if name == "year" and field.encoding.precision == Precision.YEAR:
            return column
        return e.Period("week" if name == "week" else Precision[name.upper()], column)

    # Tests of a row

    def test(self, step: Action) -> r.Operand:
        name, args = step.name, cast(Any, step.args)
        match name:
            case "where" if isinstance(args[1], Field) and self.is_either_side(args[1]):
                sides = [own for own in args[1].sides if own in args[0].cells] or [args[1]]
                tests = [self.compared(args[0], own, operator_of(step)) for own in sides]
                return all_of(tests) if operator_of(step) == "!=" else any_of(tests)
            case "where":
                return self.compared(args[0], args[1], operator_of(step))
            case "missing":
                return e.Missing(self.value(args[0]))
            case "present":
                return e.Negation(e.Missing(self.value(args[0])))
            case "yes" | "no":
                return e.Comparison("=", self.value(args[0]), e.Text(args[0].truths[name == "no"]))
            case "negative" | "positive":
                return e.Comparison("<" if name == "negative" else ">", self.amount(args[0]), n.Constant(0))
            case "greater":
                if args[0] == args[1] or is_time(args[0]) != is_time(args[1]):
                    raise NoPlanError
                return e.Comparison(">", self.amount(args[0]), self.amount(args[1]))
            case "above-average" | "below-average":
                value = self.amount(args[0])
                mean = r.Grouping(self.joined.rows(), (), (e.Summary("average", value),))
                return e.Comparison(">" if name == "above-average" else "<", value, e.Value(mean))
        return self._beside_other_rows(name, *args)

    def is_either_side(self, field: Field) -> bool:
        """Whether a participant may stand in any of the columns, since the question names none of them."""
        shared = set.intersection(*(set(own.words) for own in field.sides)) if field.sides else set()
        return bool(field.sides) and not any(
            self.wording.share_of(list(set(own.words) - shared)) for own in field.sides
        )

    def _beside_other_rows(self, name: str, value: Mention, holder: Field, field: Field) -> r.Operand:
        if holder is field:
            raise NoPlanError
        other = Terms(Joined([holder.table, field.table], self.wording), self.wording)
        rows = r.Filter(other.joined.rows(), other.compared(value, holder, "="))
        if name == "same":
            shared = e.Among(self.value(field), r.Project("select", rows, (other.value(field),)))
            return all_of([shared, self.compared(value, holder, "!=")])
        theirs = r.Grouping(rows, (), (e.Summary("max" if name == "more" else "min", other.amount(field)),))
        return e.Comparison(">" if name == "more" else "<", self.amount(field), e.Value(theirs))

    def compared(self, value: Mention, tested: Node, operator: str) -> r.Operand:
        if isinstance(tested, Table):
            assert value.time
            if operator in ("<", "<=", ">"):
                return e.Comparison(cast(Any, operator), e.OwnTime("start"), value.time.times)
            held = e.Holds(n.Range(value.time.times, None) if operator == ">=" else value.time.times)
            return e.Negation(held) if operator == "!=" else held
        if operator == "!=":
            same = self.compared(value, tested, "=")
            is_plain = isinstance(same, e.Comparison) and same.operator == "="
            return replace(cast(e.Comparison, same), operator="!=") if is_plain else e.Negation(same)
        if isinstance(tested, Field):
            cells = value.cells.get(tested)
            if operator in _TEXT_TESTS:
                return e.TextTest(cast(Any, operator), self.value(tested), _shared_text(value, tested))
            if cells and operator == "=" and (cells.score == 1 or not value.numbers):
                return self._named(value, tested)
            if tested.is_time and value.is_time:
                return self._at_time(value, tested, operator)
            if (
                tested.reference
                and not value.numbers
                and (label := tested.reference.target.label) in value.cells
            ):
                return self._refers_to(value, tested, label)
            if not value.numbers or not (tested.is_numeric or tested.is_time):
                if operator != "=":
                    raise NoPlanError
                return (
                    self._named(value, tested)
                    if cells
                    else e.Comparison("=", self.value(tested), e.Text(value.text))
                )
        return self.against_number(self.amount(tested), value, operator)

    def against_number(self, amount: r.Operand, value: Mention, operator: str) -> r.Operand:
        if operator in _TEXT_TESTS or not value.numbers or (len(value.numbers) > 1 and operator != "="):
            raise NoPlanError
        low, high = (n.Constant(float(own)) for own in (value.numbers[0], value.numbers[-1]))
        if low != high:
            return all_of([e.Comparison(">=", amount, low), e.Comparison("<=", amount, high)])
        return e.Comparison(cast(Any, value.symbol or operator), amount, low)

    def _named(self, value: Mention, field: Field) -> r.Operand:
        if field.parts:
            parts = [own for own in field.parts if own in value.name_parts]
            return all_of(
                [e.Comparison("=", self.value(own), e.Text(value.name_parts[own])) for own in parts]
            )
        column, cells = self.value(field), value.cells[field]
        column = e.Function("written", column) if field.is_time else column
        if len(cells.values) <= _MOST_LISTED_CELLS and (len(cells.values) == 1 or cells.likeness != "part"):
            return any_of([e.Comparison("=", column, e.Text(own)) for own in cells.values])
        text = _shared_text(value, field)
        if all(own.lower().startswith(text.lower()) for own in cells.values):
            return e.TextTest("starts-with", column, text)
        if all(text.lower() in own.lower() for own in cells.values):
            return e.TextTest("contains", column, text)
        return any_of([e.Comparison("=", column, e.Text(own)) for own in cells.values])

    def _refers_to(self, value: Mention, field: Field, label: Field) -> r.Operand:
        assert field.reference
        other = Terms(Joined([label.table], self.wording), self.wording)
        rows = filtered(other.joined.rows(), [other.compared(value, label, "=")])
        return e.Among(
            self.value(field), r.Project("select", rows, (other.value(field.reference.references[0]),))
        )

    def _at_time(self, value: Mention, field: Field, operator: Any) -> r.Operand:
        column = self.value(field)
        if value.time:
            return e.Comparison(operator, column, value.time.times)
        assert value.recurring
        if isinstance(value.recurring, Cycle):
            return value.recurring.condition(column)
        if field.bounds and field.bounds[1] - field.bounds[0] > _YEAR:
            self.joined.guesses.append(f'takes "{value.text}" of every year')

        def test(part: Any, comparison: Any) -> r.Operand:
            return e.Comparison(comparison, e.Part(part, column), n.Constant(getattr(value.recurring, part)))

        if value.recurring.day is None:
            return test("month", operator)
        within = all_of([test("month", "="), test("day", operator)])
        return within if operator == "=" else any_of([test("month", operator[0]), within])

    # Measures of a group

    def measure(self, node: Node, where: tuple[r.Operand, ...] = ()) -> r.Operand:
        if not is_measure(node):
            return e.Summary("only", self.amount(node), where)
        assert isinstance(node, Action)
        name, inner = node.name, cast(Any, node.args[0])
        if name in CONTRASTS:
            return self._contrast(name, inner)
        if name == "share":
            return self._share(inner, where)
        if name == "streak" or is_measure(inner):
            raise NoPlanError
        if name == "count":
            return self._count(inner, where)
        if name == "distinct":
            return e.Summary("count-distinct", self.value(inner), where)
        if name == "spread":
            low, high = (e.Summary(kind, self.amount(inner), where) for kind in ("min", "max"))
            return e.Elapsed(low, high, self.unit(inner)) if is_time(inner) else e.Arithmetic("-", high, low)
        if name == "sum" and isinstance(inner, Action) and inner.name == "length" and not where:
            return e.Coverage(self.unit(cast(Any, inner.args[0]).time))
        if name == "sum" and isinstance(inner, Action) and inner.name == "ratio":
            left, right = (e.Summary("sum", self.amount(own), where) for own in inner.args)
            return self._arithmetic("ratio", left, right)
        return e.Summary(cast(Any, name), self.amount(inner), where)

    def _count(self, table: Table, where: tuple[r.Operand, ...]) -> r.Operand:
        """Several rows of one order, or of one country, are one thing if the question calls them so."""
        is_thing = (
            table.schema.key_repeats and not table.has_intervals and self.wording.share_of(table.noun) == 1
        )
        is_thing = is_thing and len(table.key) == 1 and table.key[0].words[:1] == table.noun[:1]
        if len(table.key) == 1 and (is_thing or self.joined.is_repeated(table)):
            return e.Summary("count-distinct", self.value(table.key[0]), where)
        return e.Size(where)

    def _share(self, inner: Action, where: tuple[r.Operand, ...]) -> r.Operand:
        if inner.name not in ("count", "distinct", "sum"):
            raise NoPlanError
        whole = self.measure(inner, where)
        if not self.part:
            return e.Standing("share", whole)
        if whole == e.Size() and not isinstance(self.part[0], e.Comparison | e.Connective | e.TextTest):
            return e.Percent(all_of(self.part))
        part = self.measure(inner, (*where, *self.part))
        return e.Renamed("percent", e.Arithmetic("/", e.Arithmetic("*", _HUNDRED, part), whole))

    def _contrast(self, name: str, inner: Node) -> r.Operand:
        if not self.sides:
            raise NoPlanError
        if is_time(inner) and isinstance(inner, Field):
            inner = Action("min", (inner,))
        first, second = (self.measure(inner, (side,)) for side in self.sides)
        if name in ("exceeds", "trails"):
            return e.Comparison(">" if name == "exceeds" else "<", first, second)
        if name == "excess":
            first, second = second, first
        if is_time(inner):
            return e.Function("abs", e.Elapsed(first, second, self.unit(cast(Any, inner).args[0])))
        change = e.Arithmetic("-", second, first)
        if name == "growth":
            return e.Renamed("percent change", e.Arithmetic("/", e.Arithmetic("*", _HUNDRED, change), first))
        heading = "change" if name == "change" else "difference"
        return e.Renamed(heading, e.Function("abs", change) if name == "difference" else change)


def _shared_text(value: Mention, field: Field) -> str:
    """The words as the question has them or, where it inflects or misspells them, as the cells do."""
    cells = value.cells.get(field)
    if value.is_quoted or cells is None or all(value.text.lower() in own.lower() for own in cells.values):
        return value.text.strip("%")
    shared = [
        word
        for word in fold(cells.values[0]).split()
        if all(word in fold(own).split() for own in cells.values)
    ]
    return " ".join(shared) or value.text
