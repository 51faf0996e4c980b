"""A group graph pattern while it is built. It is written last line first, leaving out what nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from retriever.graph import NotExpressibleError
from retriever.sparql.compiling.expressions import FALSE, TRUE, VARIABLE, Expr

Lines = list[str]
Part = Callable[[Set[str]], Lines]
"""Gives its lines, once it is known which variables are used after it."""

MOST_VARIABLES = 20_000
_NOTHING = "[] tk:nothing [] ."
"""With `FILTER(false)` in its place, Oxigraph drops the row of an aggregate around it."""


class Block:
    """No two blocks of a query make the same variable, so patterns meet only where they are meant to."""

    def __init__(self, names: Counter[str] | None = None) -> None:
        self._names = Counter[str]() if names is None else names
        self._parts: list[Part] = []
        self._known: dict[Expr, Expr] = {}
        self._filters = {TRUE}

    def child(self) -> Block:
        return Block(self._names)

    def variable(self, name: str) -> Expr:
        self._names.update((name, ""))
        if self._names[""] > MOST_VARIABLES:
            raise NotExpressibleError("The plan is too deeply nested to be written as SPARQL.")
        return Expr(f"?{name}{self._names[name] if self._names[name] > 1 else ''}")

    @property
    def is_empty(self) -> bool:
        """Whether it is already known to match nothing."""
        return FALSE in self._filters

    def defer(self, part: Part) -> None:
        self._parts.append(part)

    def add(self, *lines: str) -> None:
        self.defer(lambda _: list(lines))

    def offer(self, variable: Expr, *lines: str) -> Expr:
        """Lines that are written only if the variable is used."""
        self.defer(lambda used: list(lines) if variable.text in used else [])
        return variable

    def bind(self, variable: Expr, value: Expr) -> Expr:
        return value if value == variable else self.offer(variable, f"BIND({value} AS {variable})")

    def named(self, name: str, value: Expr) -> Expr:
        """A variable that holds the value."""
        if not value.is_variable and value not in self._known:
            self._known[value] = self.bind(self.variable(name), value)
        return self._known.get(value, value)

    def let(self, name: str, value: Expr) -> Expr:
        """A short form of the value, for using it more than once."""
        return value if value.is_constant else self.named(name, value)

    def filter(self, condition: Expr) -> None:
        if condition not in self._filters:
            self._filters.add(condition)
            self.add(_NOTHING if condition == FALSE else f"FILTER({condition})")

    def values(self, variable: Expr, options: Iterable[Expr]) -> None:
        if written := " ".join(map(str, options)):
            self.add(f"VALUES {variable} {{ {written} }}")
        else:
            self.add(_NOTHING.replace("[]", variable.text, 1))

    def union(self, branches: Sequence[Block]) -> None:
        def lines(used: Set[str]) -> Lines:
            groups = (braced(one.lines(used), "UNION " * bool(at)) for at, one in enumerate(branches))
            return [line for group in groups for line in group]

        self.defer(branches[0].lines if len(branches) == 1 else lines)

    def lines(self, used: Iterable[str] = ()) -> Lines:
        wanted, written = set(used), []
        for part in reversed(self._parts):
            written.append(part(wanted))
            wanted.update(VARIABLE.findall(" ".join(written[-1])))
        return [line for lines in reversed(written) for line in lines]

    def select(self, head: str, tail: str = "") -> Lines:
        lines = braced(self.lines(VARIABLE.findall(f"{head} {tail}")), f"SELECT {head} WHERE ")
        return [*lines, tail] if tail else lines

    def exists(self) -> Expr:
        return FALSE if self.is_empty else Expr("\n".join(braced(self.lines(), "EXISTS ")))


def braced(lines: Lines, opening: str = "") -> Lines:
    lines = [part for line in lines for part in line.split("\n")]
    if len(lines) <= 1:
        return [f"{opening}{{ {''.join(lines)} }}"]
    return [f"{opening}{{", *(f"  {line}" for line in lines), "}"]


def column(value: Expr, variable: Expr) -> str:
    return variable.text if value == variable else f"({value} AS {variable})"
