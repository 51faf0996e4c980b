"""An expression once it is compiled: its SQL, and what is known of it before it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from indices.errors import InputError
from indices.tables.schema import Column
from indices.tables.sql import literal
from indices.tables.stored import StoredTable
from indices.time.value import Precision, Time
from retriever.plan.printer import digits

Type = Literal["text", "number", "time", "truth"]
Move = Callable[[str, str], str]
"""Given SQL and a name for it, gives the SQL that stands for it in the next step."""

MOST_DECIMAL_PLACES = 18
_TYPE_NAMES = {"text": "text", "number": "a number", "time": "a time", "truth": "a condition"}


class CannotComputeError(InputError):
    """A plan asks for a figure that the data gives no meaning to, such as the sum of two currencies."""


class Stray(NamedTuple):
    column: str
    sql: str
    """The cell as written and its place, in the rows where it does not fit its column. NULL in the others."""


@dataclass(frozen=True, slots=True)
class Base:
    """The stored column whose values these are."""

    table: StoredTable = field(compare=False)
    column: Column = field(compare=False)
    names: tuple[str, str]
    """Of the two, which are quicker to compare."""


@dataclass(frozen=True, slots=True)
class Value:
    """`sql` is safe to embed without further brackets.

    A time is a BIGINT if its precision is a year, a DATE for others up to a day, a TIMESTAMP for finer ones,
    and with no one precision a STRUCT(start, stop, text).
    """

    sql: str
    type: Type
    name: str = ""
    qualifier: str = ""
    """The table or alias by which it can be called, as `[qualifier.name]`."""
    is_shadowed: bool = False
    """Whether a join made it equal to an earlier column of the same name."""
    constant: str | Decimal | Time | None = None
    scale: int | None = None
    """The decimal places of an exact number. None for a double."""
    precision: Precision | None = None
    yearless: bool = False
    unit: str | None = None
    unit_sql: str | None = None
    """Gives each row's unit, where they may differ."""
    is_level: bool = False
    ambiguity: str | None = None
    identity: str | None = None
    """Tells apart things that have the same name."""
    is_term: bool = False
    """Whether `identity` is the id of a thing in the graph."""
    written: str | None = None
    ongoing: str | None = None
    """Whether the cell says that there is no end yet."""
    strays: tuple[Stray, ...] = ()
    origins: frozenset[int] = frozenset()
    """The numbers of the `Origin`s that it was computed from."""
    base: Base | None = None

    @property
    def key(self) -> str:
        """Equal for the values that are one group."""
        return self.identity or self.sql

    @property
    def unfit(self) -> str | None:
        """The cell as it was written where it is neither a value nor empty, as `tbc` or `present`."""
        if not self.strays or self.written is None:
            return None
        is_unfit = f"{self.strays[0].sql} IS NOT NULL OR {self.ongoing or 'FALSE'}"
        return f"(CASE WHEN {is_unfit} THEN {self.written} END)"

    @property
    def called(self) -> str:
        """For messages."""
        return f"[{self.name}]" if self.name else self.sql if self.constant is not None else "the value"

    def moved(self, move: Move) -> Value:
        def part(sql: str | None, name: str) -> str | None:
            return None if sql is None else move(sql, f"{self.name} {name}")

        return replace(
            self,
            sql=move(self.sql, self.name),
            constant=None,
            unit_sql=part(self.unit_sql, "unit"),
            identity=part(self.identity, "id"),
            written=part(self.written, "as written"),
            ongoing=part(self.ongoing, "ongoing"),
            strays=tuple(Stray(stray.column, move(stray.sql, "stray")) for stray in self.strays),
        )

    def need(self, type: Type, purpose: str) -> Value:
        """A year serves as a number."""
        if self.type == type:
            return self
        if type == "number" and self.type == "time" and self.precision is Precision.YEAR:
            return derived(self.sql, "number", self, scale=0, name=self.name)
        hint = {
            ("number", "text"): " (number ...) gives the first number in a text.",
            ("number", "time"): " (elapsed ...) gives the time between two dates.",
        }.get((type, self.type), "")
        raise InputError(
            f"{purpose} needs {_TYPE_NAMES[type]}, and {self.called} is {_TYPE_NAMES[self.type]}.{hint}"
        )


def group_by(keys: Iterable[Value]) -> list[str]:
    """Equal amounts in different units are different keys, and so are `tbc` and an empty cell."""
    return [sql for key in keys for sql in (key.key, key.unit_sql, key.unfit) if sql]


def derived(sql: str, type: Type, *parts: Value, **known: Any) -> Value:
    """A value that is computed from the parts."""
    origins = frozenset[int]().union(*(part.origins for part in parts))
    strays = tuple(dict.fromkeys(stray for part in parts for stray in part.strays))
    return Value(sql, type, origins=origins, strays=strays, **known)


def like(value: Value, sql: str, *parts: Value) -> Value:
    """Another value of the same type and unit."""
    kept = ("name", "scale", "precision", "yearless", "unit", "unit_sql", "is_level")
    return derived(sql, value.type, value, *parts, **{name: getattr(value, name) for name in kept})


def number(amount: float | Decimal | None) -> Value:
    if amount is None:
        return Value("NULL::BIGINT", "number", scale=0)
    text = f"{amount:f}" if isinstance(amount, Decimal) else digits(amount)
    places = len(text.partition(".")[2])
    is_exact = places <= MOST_DECIMAL_PLACES and len(text) < 2 * MOST_DECIMAL_PLACES
    sql = f"({text})" if amount < 0 else text
    return Value(
        sql if is_exact else f"{sql}::DOUBLE",
        "number",
        constant=Decimal(text),
        scale=places if is_exact else None,
    )


def text(words: str) -> Value:
    return Value(literal(words), "text", constant=words)


def folded_text(sql: str) -> str:
    """Equal for texts that differ only in letter case, accents or spacing."""
    return f"trim(regexp_replace(lower(strip_accents({sql})), '[\\s\\p{{Z}}]+', ' ', 'g'))"
