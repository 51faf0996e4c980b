"""Takes an operator's arguments one by one, and says what was expected when one does not fit."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import NoReturn, TypeVar, get_args

from indices.errors import InputError
from indices.time.parsing import parse_time
from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.syntax import Form, PlanError

P = TypeVar("P", bound=n.Plan)
T = TypeVar("T")

UNITS = {unit.name.lower(): unit for unit in Precision}
_COMPARISONS: dict[str, n.Comparison] = {sign: sign for sign in get_args(n.Comparison)}
_SORTS: dict[type[n.Plan], str] = {
    n.Facts: "facts",
    n.Terms: "terms",
    n.Times: "times",
    n.Number: "a number",
    n.Truth: "a truth value",
    n.Table: "a table",
}


def sort_of(plan: n.Plan) -> type[n.Plan]:
    return next(sort for sort in _SORTS if isinstance(plan, sort))


class Arguments:
    """The items of one bracket that are not yet taken. `build` makes the node for a bracket among them."""

    def __init__(self, text: str, items: list[Form], close: int, build: Callable[[Form], n.Plan]) -> None:
        self._text = text
        self._items = items[::-1]
        self._close = close
        self._build = build
        self._last: Form | None = None

    def __bool__(self) -> bool:
        return bool(self._items)

    def refuse(self, expected: str, remark: str = "") -> NoReturn:
        """Blames the item taken last."""
        position = self._last.position if self._last else self._close
        raise PlanError(f"expected {expected}, found {self._last or ')'}{remark}", self._text, position)

    def _take(self, expected: str, *kinds: str) -> Form:
        self._last = self._items.pop() if self._items else None
        if self._last is None or self._last.kind not in kinds:
            self.refuse(expected)
        return self._last

    def _skip_open(self) -> bool:
        if self._items and (self._items[-1].kind, self._items[-1].value) == ("word", "_"):
            self._items.pop()
            return True
        return False

    def finish(self) -> None:
        if self._items:
            self._take(")")

    def plan(self, *sorts: type[P]) -> P:
        """A sub-plan of one of the sorts. A bare string is a name where one fits, and otherwise a date."""
        expected = " or ".join(_SORTS.get(sort, "a plan") for sort in sorts)
        form = self._take(expected, "bracket", "string", "number")
        plan: n.Plan
        if form.kind == "bracket":
            plan = self._build(form)
            if not isinstance(plan, sorts):
                self.refuse(expected, f", which gives {_SORTS[sort_of(plan)]}")
        elif form.kind == "number":
            plan = n.Constant(self._finite(form))
        elif n.Times in sorts and n.Terms not in sorts:
            plan = self._date(form)
        else:
            plan = n.Term(form.value)
        if not isinstance(plan, sorts):
            self.refuse(expected, " (names and dates go in double quotes)" * (form.kind == "number"))
        return plan

    def slot(self, sort: type[P]) -> P | None:
        return None if self._skip_open() else self.plan(sort)

    def relations(self) -> tuple[str, ...]:
        if self._skip_open():
            return ()
        form = self._take('"a relation", a list of them or _', "string", "bracket")
        if form.kind == "string":
            return (form.value,)
        inner = Arguments(self._text, form.items, form.close, self._build)
        return tuple(inner.string() for _ in range(max(len(form.items), 1)))

    def string(self) -> str:
        return self._take("a name in double quotes", "string").value

    def date(self) -> n.Date:
        return self._date(self._take("a date in double quotes", "string"))

    def _date(self, form: Form) -> n.Date:
        try:
            return n.Date(parse_time(form.value))
        except InputError:
            self.refuse('a date such as "2010", "2010-03" or "2010-03-05"')

    def number(self) -> float:
        return self._finite(self._take("a number", "number"))

    def _finite(self, form: Form) -> float:
        if not math.isfinite(float(form.value)):
            self.refuse("a finite number")
        return float(form.value)

    def integer(self, expected: str = "a whole number", fits: Callable[[float], bool] = math.isfinite) -> int:
        value = float(self._take(expected, "number").value)
        if not (value.is_integer() and fits(value)):
            self.refuse(expected)
        return int(value)

    def count(self) -> int:
        """An optional last argument."""
        return self.integer("a count of 1 or more", lambda value: value >= 1) if self else 1

    def word(self, choices: Mapping[str, T]) -> T:
        expected = "one of " + " ".join(choices)
        word = self._take(expected, "word").value.lower()
        if word not in choices:
            self.refuse(expected)
        return choices[word]

    def unit(self) -> Precision:
        return self.word(UNITS)

    def comparison(self) -> n.Comparison:
        return self.word(_COMPARISONS)
