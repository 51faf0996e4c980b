"""From a plan's text to its tree, with every sort checked."""

from __future__ import annotations

import math
from difflib import get_close_matches
from typing import Any, NoReturn

from indices.errors import InputError
from indices.time.parsing import parse_time
from indices.time.value import Time
from retriever.plan import nodes as n
from retriever.plan.declaring import Clause, Declaration, Several, Shape, SubPlan, Whole, Word
from retriever.plan.expressions import Column, Text
from retriever.plan.operators import SORTS, by_operator, sort_of
from retriever.plan.rows import Expression
from retriever.plan.syntax import Form, PlanError, read

MAX_DEPTH = 32

Sorts = tuple[type[n.Plan], ...]


def parse(text: str, max_depth: int = MAX_DEPTH) -> n.Plan:
    """Raises PlanError, an InputError that shows the position and what was expected there."""
    try:
        return _Arguments(_Parser(text), [read(text, max_depth)], len(text)).plan((n.Plan,))
    except RecursionError:
        raise PlanError("the plan is nested too deeply to be read", text, 0) from None


def _operator(form: Form) -> str:
    is_named = form.kind == "bracket" and form.items and form.items[0].kind == "word"
    return form.items[0].value.lower() if is_named else ""


class _Parser:
    """Each bracket is tried once as each node that has its operator, so shared operators cost little."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tried: dict[tuple[int, type], n.Plan | PlanError] = {}

    def node(self, form: Form, sorts: Sorts) -> n.Plan:
        """A node of one of the sorts if the bracket can be one, and otherwise a node of any sort."""
        declarations = by_operator().get(operator := _operator(form))
        if not declarations:
            head = form.items[0] if form.items else Form("word", form.close, ")")
            near = get_close_matches(operator[:40], by_operator())
            hint = f"; did you mean {' or '.join(near)}?" if near else ""
            raise PlanError(
                f"expected an operator such as facts, found {head}{hint}", self.text, head.position
            )
        errors = []
        for declaration in sorted(declarations, key=lambda own: not issubclass(own.node, sorts)):
            key = form.position, declaration.node
            if key not in self._tried:
                try:
                    self._tried[key] = self._as(declaration, operator, form)
                except PlanError as error:
                    self._tried[key] = error
            if not isinstance(outcome := self._tried[key], PlanError):
                return outcome
            errors.append(outcome)
        # The node that was read furthest is most likely the one that was meant.
        raise max(errors, key=lambda error: error.position)

    def _as(self, declaration: Declaration, operator: str, form: Form) -> n.Plan:
        arguments = _Arguments(self, form.items[1:], form.close)
        values = {declaration.chosen: declaration.operators[operator]} if declaration.chosen else {}
        keywords = [own.shape.keyword for own in declaration.parameters if isinstance(own.shape, Clause)]
        for parameter in declaration.parameters:
            is_left_out = parameter.is_optional and (not arguments or arguments.next_operator in keywords)
            if isinstance(parameter.shape, Clause) or not is_left_out:
                values[parameter.name] = arguments.take(parameter.shape)
        plan: n.Plan = declaration.node(**values)
        if expected := plan.fault():
            arguments.refuse(expected)
        arguments.finish()
        return plan


class _Arguments:
    """The items of one bracket that are not yet taken."""

    def __init__(self, parser: _Parser, items: list[Form], close: int) -> None:
        self._parser = parser
        self._items = items[::-1]
        self._close = close
        self._last: Form | None = None

    def __bool__(self) -> bool:
        return bool(self._items)

    @property
    def next_operator(self) -> str:
        return _operator(self._items[-1]) if self._items else ""

    def refuse(self, expected: str, remark: str = "") -> NoReturn:
        """Blames the item taken last."""
        position = self._last.position if self._last else self._close
        raise PlanError(
            f"expected {expected}, found {self._last or ')'}{remark}", self._parser.text, position
        )

    def finish(self) -> None:
        if self._items:
            self._next(")")

    def take(self, shape: Shape) -> Any:
        match shape:
            case SubPlan(sorts, may_be_open):
                return None if may_be_open and self._skip_open() else self.plan(sorts)
            case Several(item):
                return tuple(self.plan(item.sorts) for _ in range(max(len(self._items), 1)))
            case Clause(keyword, item):
                if self.next_operator != keyword:
                    return ()
                form = self._items.pop()
                inner = _Arguments(self._parser, form.items[1:], form.close)
                return inner.take(Several(item)) if inner else ()
            case Word(choices):
                expected = "one of " + " ".join(choices)
                word = self._next(expected, "word").value.lower()
                return choices[word] if word in choices else self.refuse(expected)
            case Whole(expected, fits):
                value = float(self._next(expected, "number").value)
                return int(value) if value.is_integer() and fits(value) else self.refuse(expected)
            case "string":
                return self._next("a name in double quotes", "string").value
            case "number":
                return self._finite(self._next("a number", "number"))
            case "date":
                return self._date(self._next("a date in double quotes", "string"))
            case "relations":
                return self._relations()

    def plan(self, sorts: Sorts) -> n.Plan:
        """A bare string is a name where one fits, text in an expression, and otherwise a date."""
        expected = (
            "an expression" if Expression in sorts else " or ".join(SORTS.get(s, "a plan") for s in sorts)
        )
        form = self._next(expected, "bracket", "string", "number", "word")
        plan: n.Plan
        remark = ""
        if form.kind == "bracket":
            plan = self._parser.node(form, sorts)
            remark = f", which gives {SORTS[sort_of(type(plan))]}"
        elif form.kind == "number":
            plan, remark = n.Constant(self._finite(form)), " (names and dates go in double quotes)"
        elif form.kind == "word":
            if not (form.value.startswith("[") and form.value.endswith("]")):
                self.refuse(expected, " (a column goes in square brackets)" * (Expression in sorts))
            plan = Column(form.value[1:-1])
        elif Expression in sorts:
            plan = Text(form.value)
        elif n.Times in sorts and n.Terms not in sorts:
            plan = n.Date(self._date(form))
        else:
            plan = n.Term(form.value)
        return plan if isinstance(plan, sorts) else self.refuse(expected, remark)

    def _next(self, expected: str, *kinds: str) -> Form:
        self._last = self._items.pop() if self._items else None
        if self._last is None or self._last.kind not in kinds:
            self.refuse(expected)
        return self._last

    def _skip_open(self) -> bool:
        if self._items and (self._items[-1].kind, self._items[-1].value) == ("word", "_"):
            self._items.pop()
            return True
        return False

    def _relations(self) -> tuple[str, ...]:
        if self._skip_open():
            return ()
        form = self._next('"a relation", a list of them or _', "string", "bracket")
        if form.kind == "string":
            return (form.value,)
        inner = _Arguments(self._parser, form.items, form.close)
        return tuple(inner.take("string") for _ in range(max(len(form.items), 1)))

    def _date(self, form: Form) -> Time:
        try:
            return parse_time(form.value)
        except InputError:
            self.refuse('a date such as "2010", "2010-03" or "2010-03-05"')

    def _finite(self, form: Form) -> float:
        if not math.isfinite(float(form.value)):
            self.refuse("a finite number")
        return float(form.value)
