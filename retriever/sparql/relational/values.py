"""An expression over rows once it is compiled. A missing value is unbound, or an error."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from indices.facts.shapes import Clock
from indices.time.value import Time
from retriever.graph import NotExpressibleError
from retriever.relational.values import Type
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import TRUE, ZERO, Expr, bound, call, choose


def unsaid(what: str) -> NotExpressibleError:
    return NotExpressibleError(f"SPARQL cannot say {what}.")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The texts that a column may hold. SPARQL cannot ignore accents, so matches are found among these."""

    spellings: Callable[[], Mapping[int, str]]
    """By the id of the term or relation."""
    write: Callable[[int], Expr]
    is_stored: Callable[[str], bool]
    """Whether some row of the source has just this spelling, which then rules out the others."""
    is_whole: bool = True
    """An endpoint's index lacks the long texts."""


@dataclass(frozen=True, slots=True)
class Value:
    expr: Expr
    """For a time, its first second."""
    type: Type
    name: str = ""
    constant: str | float | Time | None = None
    precision: Expr = ZERO
    clock: Clock = field(default_factory=Clock)
    vocabulary: Vocabulary | None = None
    is_node: bool = False
    """Whether a text is given as the thing that it names, and not as a string."""
    is_term: bool = False
    """Whether it is compared with others by id."""
    is_id: bool = False
    """Whether it has to be spelled exactly. A node is then shown by its id."""
    is_total: bool = False
    """Whether it is known never to be missing."""
    is_unique: bool = False
    """Whether it is known to differ from row to row."""
    is_canonical: bool = False
    """Whether equal numbers are one RDF term."""
    has_level: bool = False
    units: frozenset[str] = frozenset()
    """Of all the amounts that went into it."""
    origins: frozenset[int] = frozenset()
    """The sources and groupings that it was computed from."""
    only_shown: str = ""
    """What it is, if it can be shown but not computed with."""
    never_shown: str = ""
    """What it is, if it can be computed with but not shown."""

    @property
    def called(self) -> str:
        return f"[{self.name}]" if self.name else "the value"

    def usable(self) -> Value:
        if self.only_shown:
            raise unsaid(f"a computation on {self.called}, which has {self.only_shown}")
        return self

    def showable(self) -> Value:
        if self.never_shown:
            raise unsaid(f"the cells of {self.called}, which has {self.never_shown}")
        return self

    def need(self, type: Type) -> Value:
        if self.usable().type != type:
            raise unsaid(f"this with {self.called}, which is no {'condition' if type == 'truth' else type}")
        return self

    def is_known(self, block: Block) -> Expr:
        return TRUE if self.is_total else bound(block.let("value", self.expr))

    def as_key(self, block: Block) -> Value:
        """The same value in variables, which are the same terms wherever the values are equal."""
        expr = self.usable().expr
        if self.type == "number" and not self.is_canonical:
            expr = as_decimal(block.let("number", expr))
        precision = block.let("precision", self.precision)
        return replace(self, expr=block.named("key", expr), precision=precision, constant=None)

    @property
    def variables(self) -> list[Expr]:
        return [part for part in (self.expr, self.precision) if part.is_variable]


def derived(expr: Expr, type: Type, *parts: Value, **known: Any) -> Value:
    """A value that is computed from the parts."""
    inherited: dict[str, Any] = {
        "origins": frozenset[int]().union(*(part.origins for part in parts)),
        "units": frozenset[str]().union(*(part.units for part in parts if type == "number")),
        "has_level": any(part.has_level for part in parts),
    }
    return Value(expr, type, **(inherited | known))


def as_decimal(number: Expr) -> Expr:
    """By way of its text, so that the double 0.1 becomes exactly 0.1."""
    return call("COALESCE", call("xsd:decimal", call("STR", number)), number)


def only_if(block: Block, condition: Expr, value: Expr) -> Expr:
    """Missing in the other rows."""
    return value if condition == TRUE else choose(condition, value, block.variable("nothing"))


def surely(condition: Expr) -> Expr:
    return condition if condition.is_constant else call("COALESCE", condition, False)


def infix(left: Expr, operator: str, right: Expr) -> Expr:
    """Unlike the operators of `Expr`, this leaves decimals to the engine, which keeps them exact."""
    sides = [f"({side})" if side.operator else side.text for side in (left, right)]
    return Expr(f"({f' {operator} '.join(sides)})")
