"""SPARQL expressions, built with Python's operators. What is known beforehand is worked out at once."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from indices.rdf.values import number_literal
from retriever.execution.arrays import COMPARE
from retriever.plan.nodes import Comparison
from retriever.plan.printer import digits
from retriever.sparql.tokens import string

VARIABLE = re.compile(r"\?\w+")
_RANKS = {"||": 1, "&&": 2, **dict.fromkeys((*COMPARE, "IN"), 3), "+": 4, "-": 4, "*": 5, "/": 5, "!": 6}
_CHAINED = ("||", "&&", "+", "*")
"""Engines differ in how they group a chain of the other operators, so those get brackets."""

Operand: TypeAlias = "Expr | float"


@dataclass(frozen=True, slots=True)
class Expr:
    """`value` is None unless it is a constant, and is its text for an RDF term. Division rounds down."""

    text: str
    operator: str = ""
    value: float | str | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def is_constant(self) -> bool:
        return self.value is not None

    @property
    def is_variable(self) -> bool:
        return bool(VARIABLE.fullmatch(self.text))

    def __add__(self, other: Operand) -> Expr:
        other = of(other)
        if known := _numbers(self, other):
            return of(known[0] + known[1])
        if isinstance(other.value, int) and other.value < 0:
            return self - -other.value
        return other if self.value == 0 else self if other.value == 0 else _infix(self, "+", other)

    def __sub__(self, other: Operand) -> Expr:
        other = of(other)
        if known := _numbers(self, other):
            return of(known[0] - known[1])
        return self if other.value == 0 else _infix(self, "-", other)

    def __mul__(self, factor: int) -> Expr:
        if isinstance(self.value, int):
            return of(self.value * factor)
        return self if factor == 1 else _infix(self, "*", of(factor))

    def __floordiv__(self, divisor: int) -> Expr:
        if isinstance(self.value, int):
            return of(self.value // divisor)
        return self if divisor == 1 else call("xsd:integer", call("FLOOR", _infix(self, "/", of(divisor))))

    def __mod__(self, divisor: int) -> Expr:
        return self - self // divisor * divisor

    def __and__(self, other: Expr) -> Expr:
        if FALSE in (self, other):
            return FALSE
        return other if self in (TRUE, other) else self if other == TRUE else _infix(self, "&&", other)

    def __or__(self, other: Expr) -> Expr:
        if TRUE in (self, other):
            return TRUE
        return other if self in (FALSE, other) else self if other == FALSE else _infix(self, "||", other)

    def __invert__(self) -> Expr:
        if self.is_constant:
            return of(not self.value)
        return Expr(f"!({self})" if self.operator else f"!{self}", "!")

    def compare(self, sign: Comparison, other: Operand) -> Expr:
        other = of(other)
        known = _numbers(self, other)
        return of(COMPARE[sign](*known)) if known else _infix(self, sign, other)

    def __lt__(self, other: Operand) -> Expr:
        return self.compare("<", other)

    def __le__(self, other: Operand) -> Expr:
        return self.compare("<=", other)

    def __gt__(self, other: Operand) -> Expr:
        return self.compare(">", other)

    def __ge__(self, other: Operand) -> Expr:
        return self.compare(">=", other)

    def equals(self, other: Operand) -> Expr:
        return TRUE if self == other else self.compare("=", other)

    def same(self, other: Expr) -> Expr:
        """Unlike `=`, this is never an error."""
        if self == other or (self.is_constant and other.is_constant):
            return of(self == other)
        return call("sameTerm", self, other)

    def among(self, values: Iterable[Operand]) -> Expr:
        options = list(map(of, values))
        if self.is_constant:
            return of(self in options)
        return _infix(self, "IN", call("", *options)) if len(options) != 1 else self.equals(options[0])


def of(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, int):
        return Expr(str(value).lower(), "", value)
    written = digits(value)
    return Expr(written + "e0" * number_literal(written).datatype.endswith("double"), "", value)


TRUE, FALSE, ZERO = of(True), of(False), of(0)


def term(text: str) -> Expr:
    return Expr(text, "", text)


def text(value: str) -> Expr:
    return term(string(value))


def call(function: str, *arguments: Operand | str) -> Expr:
    """A `str` argument is a string literal."""
    written = (text(one) if isinstance(one, str) else of(one) for one in arguments)
    return Expr(f"{function}({', '.join(map(str, written))})")


def bound(variable: Expr) -> Expr:
    return TRUE if variable.is_constant else call("BOUND", variable)


def choose(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    then, otherwise = of(then), of(otherwise)
    if condition.is_constant or then == otherwise:
        return then if condition.value else otherwise
    return condition if (then, otherwise) == (TRUE, FALSE) else call("IF", condition, then, otherwise)


def _numbers(left: Expr, right: Expr) -> tuple[float, float] | None:
    if isinstance(left.value, int | float) and isinstance(right.value, int | float):
        return left.value, right.value
    return None


def _infix(left: Expr, operator: str, right: Expr) -> Expr:
    def side(one: Expr) -> str:
        is_chain = one.operator == operator and operator in _CHAINED
        is_tighter = not one.operator or _RANKS[one.operator] > _RANKS[operator]
        return one.text if is_chain or is_tighter else f"({one})"

    return Expr(f"{side(left)} {operator} {side(right)}", operator)
