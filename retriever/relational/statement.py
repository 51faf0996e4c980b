"""Builds SQL from steps, and writes out only the steps and columns that a query needs.

While a plan is compiled, SQL holds tokens in place of the names of tables, steps and columns. A token is a
number between two NUL characters, which no literal or name can hold.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from indices.tables.database import STORED
from indices.tables.sql import folded, identifier

TRUE, FALSE = "TRUE", "FALSE"
_TOKEN = re.compile("\0([0-9]+)\0")
_LONGEST_NAME = 40


class Source:
    """What may stand after FROM: a table of the index, or a step with the `clauses` that follow SELECT."""

    def __init__(self, statement: Statement, name: str, clauses: str | None) -> None:
        self._statement, self.name, self.clauses = statement, name, clauses
        self._columns: dict[str, str] = {}
        self.sql = statement.token(_Reference(self, None, "", False))

    def column(self, name: str, is_stored: bool = False) -> str:
        """A table's column. One that `is_stored` is only in the table's `stored` view."""
        return self._reference(name, name, is_stored)

    def select(self, sql: str, name: str = "value") -> str:
        """Makes an expression a column of this step."""
        return self._reference(sql, name, False)

    def _reference(self, sql: str, name: str, is_stored: bool) -> str:
        if sql not in self._columns:
            self._columns[sql] = self._statement.token(_Reference(self, name, sql, is_stored))
        return self._columns[sql]


@dataclass(frozen=True, slots=True)
class _Reference:
    source: Source
    name: str | None
    """None for the source itself."""
    sql: str
    is_stored: bool


class Statement:
    def __init__(self) -> None:
        self._references: list[_Reference] = []

    def table(self, name: str) -> Source:
        return Source(self, name, None)

    def step(self, name: str, clauses: str) -> Source:
        return Source(self, name, clauses)

    def token(self, reference: _Reference) -> str:
        self._references.append(reference)
        return f"\0{len(self._references) - 1}\0"

    def render(self, query: str) -> str:
        """The query as DuckDB reads it, after a WITH for its steps."""
        needed = self._needed(query)
        taken = {folded(source.name) for source in needed if source.clauses is None}
        aliases, texts, steps = set[str](), dict[int, str](), []

        def written(sql: str) -> str:
            return _TOKEN.sub(lambda token: texts[int(token[1])], sql)

        for source, numbers in needed.items():
            is_table, columns, selected = source.clauses is None, set[str](), []
            alias = _free(source.name, aliases, set() if is_table else taken)
            for number in numbers:
                reference = self._references[number]
                if reference.name is None:
                    is_stored = any(self._references[other].is_stored for other in numbers)
                    texts[number] = _table(source.name, alias, is_stored) if is_table else alias
                elif is_table:
                    texts[number] = f"{alias}.{identifier(reference.name)}"
                else:
                    name = _free(reference.name[:_LONGEST_NAME] or "value", columns, set())
                    texts[number] = f"{alias}.{name}"
                    selected.append((reference.sql, name))
            if source.clauses is not None:
                steps.append((source, alias, selected))
        parts = [
            f"{alias} AS (\n  SELECT {', '.join(f'{written(sql)} AS {name}' for sql, name in selected) or 1}"
            f"\n  {written(source.clauses or '')})"
            for source, alias, selected in sorted(steps, key=lambda step: self._position(step[0], needed))
        ]
        return ("WITH " + ",\n".join(parts) + "\n" if parts else "") + written(query)

    def _needed(self, query: str) -> dict[Source, list[int]]:
        """The tokens that the query reaches, by their source, in the order in which they were made."""
        found, pending = set[int](), [query]
        while pending:
            for number in set(map(int, _TOKEN.findall(pending.pop()))) - found:
                found.add(number)
                reference = self._references[number]
                if reference.source.clauses is not None:
                    pending.append(reference.source.clauses if reference.name is None else reference.sql)
        needed: dict[Source, list[int]] = {}
        for number in sorted(found):
            needed.setdefault(self._references[number].source, []).append(number)
        return needed

    def _position(self, step: Source, needed: dict[Source, list[int]]) -> int:
        """A step is made after all that it reads, so its first token puts it in order."""
        return needed[step][0]


def _table(name: str, alias: str, is_stored: bool) -> str:
    table = f"{STORED}." * is_stored + identifier(name)
    return table if alias == identifier(name) else f"{table} AS {alias}"


def _free(wanted: str, used: set[str], avoided: set[str]) -> str:
    name, number = wanted, 1
    while folded(name) in used or folded(name) in avoided:
        number += 1
        name = f"{wanted} {number}"
    used.add(folded(name))
    return identifier(name)


def all_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, "AND", TRUE, FALSE)


def any_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, "OR", FALSE, TRUE)


def negated(condition: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(condition, f"(NOT {condition})")


def surely(condition: str) -> str:
    """False, and not NULL, where the condition is unknown."""
    return condition if condition in (TRUE, FALSE) else f"({condition} IS TRUE)"


def _joined(conditions: Iterable[str], word: str, neutral: str, decisive: str) -> str:
    kept = [condition for condition in dict.fromkeys(conditions) if condition != neutral]
    if decisive in kept:
        return decisive
    return f"({f' {word} '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def listed(keys: Iterable[str]) -> str:
    """For GROUP BY, PARTITION BY or ORDER BY, where a bare number would be the position of a column."""
    return ", ".join(dict.fromkeys(key if "\0" in key else f"coalesce({key})" for key in keys))
