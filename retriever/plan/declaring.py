"""How a node is declared. The parser, the printer and the grammar all follow from its fields' types.

    @node("nth")
    class Nth(Facts):
        facts: Facts
        position: Position

is written `(nth FACTS POSITION)`. A field with a default may be left out, and `X | None` may be `_`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from indices.time.value import Precision, Time

UNITS = {unit.name.lower(): unit for unit in Precision}


class Plan:
    """Any node."""

    __slots__ = ()

    def fault(self) -> str | None:
        """What was expected in place of the last argument, if its sort alone does not tell."""
        return None


@dataclass(frozen=True)
class SubPlan:
    sorts: tuple[type[Plan], ...]
    may_be_open: bool = False


@dataclass(frozen=True)
class Several:
    """One or more sub-plans, up to the closing bracket."""

    item: SubPlan


@dataclass(frozen=True)
class Clause:
    """Sub-plans in a bracket that starts with a keyword, such as `(by ...)`. It may always be left out."""

    keyword: str
    item: SubPlan = SubPlan(())


@dataclass(frozen=True)
class Word:
    choices: Mapping[str, object]


@dataclass(frozen=True)
class Whole:
    """A whole number. `pattern` is its rule in the grammar."""

    expected: str = "a whole number"
    fits: Callable[[float], bool] = math.isfinite
    pattern: str = '"-"? [0-9]+'


Atom = Literal["string", "number", "date", "relations"]
Shape = SubPlan | Several | Clause | Word | Whole | Atom

Amount = Annotated[int, Whole("a count of 1 or more", lambda value: value >= 1, "[1-9] [0-9]*")]
Position = Annotated[int, Whole("a position such as 2 or -2", bool, '"-"? [1-9] [0-9]*')]


@dataclass(frozen=True)
class Parameter:
    name: str
    shape: Shape
    default: object

    @property
    def is_optional(self) -> bool:
        return self.default is not MISSING


@dataclass(frozen=True)
class Declaration:
    """A node and its operators. Where it has several, the operator gives the value of the field `chosen`."""

    node: type[Any]
    word: str | None
    spellings: Mapping[str, Mapping[str, object]]

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.node, include_extras=True)

    @cached_property
    def chosen(self) -> str | None:
        return None if self.word else next(iter(self.spellings), fields(self.node)[0].name)

    @cached_property
    def operators(self) -> Mapping[str, object]:
        if self.chosen is None:
            return {self.word or "": None}
        return self.spellings.get(self.chosen) or _words(self._hints[self.chosen])

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        written = (field for field in fields(self.node) if field.name != self.chosen)
        return tuple(
            Parameter(field.name, _shape(self._hints[field.name]), field.default) for field in written
        )

    def operator_of(self, plan: Plan) -> str:
        value = getattr(plan, self.chosen) if self.chosen else None
        return next(word for word, meant in self.operators.items() if meant == value)


DECLARED: dict[type[Plan], Declaration] = {}
P = TypeVar("P", bound=Plan)


@dataclass_transform(frozen_default=True)
def node(word: str | None = None, **spellings: Mapping[str, object]) -> Callable[[type[P]], type[P]]:
    """Declares a node with one operator `word`.

    With no word, the operators are the literal values of the first field. A keyword names another field, and
    maps each operator to that field's value. Nodes may share an operator if their arguments tell them apart.
    """

    def declare(plain: type[P]) -> type[P]:
        made = dataclass(frozen=True, slots=True)(plain)
        DECLARED[made] = Declaration(made, word, spellings)
        return made

    return declare


def _members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _words(hint: Any) -> dict[str, object]:
    words: dict[str, object] = {}
    for member in _members(hint):
        words |= UNITS if member is Precision else {word: word for word in get_args(member)}
    return words


def _sub_plan(hint: Any) -> SubPlan:
    members = _members(hint)
    return SubPlan(tuple(member for member in members if member is not NoneType), NoneType in members)


def _shape(hint: Any) -> Shape:
    if get_origin(hint) is Annotated:
        inner, marker = get_args(hint)
        if isinstance(marker, Clause):
            return Clause(marker.keyword, _sub_plan(get_args(inner)[0]))
        shape: Shape = marker
        return shape
    if get_origin(hint) is tuple:
        return "relations" if get_args(hint)[0] is str else Several(_sub_plan(get_args(hint)[0]))
    plain: dict[Any, Shape] = {str: "string", float: "number", Time: "date", int: Whole()}
    if hint in plain:
        return plain[hint]
    first = _members(hint)[0]
    return _sub_plan(hint) if isinstance(first, type) and issubclass(first, Plan) else Word(_words(hint))
