"""Rows once they are compiled: where they come from, their columns, their time and their evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

from indices.errors import InputError
from indices.tables.stored import StoredTable
from indices.text import fold, loose
from retriever.relational import times
from retriever.relational.intervals import RowTime
from retriever.relational.statement import TRUE, Source, Statement, listed
from retriever.relational.values import Move, Value

_LISTED = 30


class SortKey(NamedTuple):
    sql: str
    descending: bool = False


def sort_keys(value: Value, descending: bool = False) -> tuple[SortKey, ...]:
    """Text goes alphabetically, whatever its case or accents."""
    if value.type == "text":
        return SortKey(f"lower(strip_accents({value.sql}))", descending), SortKey(value.sql, descending)
    return (SortKey(times.sort_key(value) if value.type == "time" else value.sql, descending),)


def order_by(keys: Iterable[SortKey]) -> str:
    """DuckDB puts missing values last in both directions."""
    terms = ", ".join(dict.fromkeys(listed([key.sql]) + " DESC" * key.descending for key in keys))
    return terms and f"ORDER BY {terms}"


def over(partition: Iterable[str], order: Iterable[SortKey] = (), frame: str = "") -> str:
    keys = listed(partition)
    return f"OVER ({' '.join(filter(None, [keys and f'PARTITION BY {keys}', order_by(order), frame]))})"


@dataclass(frozen=True, slots=True)
class Origin:
    """A table or a grouping whose rows are part of these. A join may repeat them."""

    number: int
    noun: str
    identity: tuple[str, ...]
    table: StoredTable | None = None
    unique: frozenset[str] | None = None
    """The names of columns in which no two of its rows agree."""
    is_repeated: bool = False
    thing: tuple[str, ...] = ()
    moment: str | None = None
    """With `thing`: what the row is about, and when."""

    @property
    def has_versions(self) -> bool:
        """Whether a key has a row for each stretch of its time, as a person has who changed her name."""
        meaning = self.table.meaning if self.table else None
        return bool(meaning and meaning.key_repeats and meaning.start and meaning.end)

    def moved(self, move: Move) -> Origin:
        return replace(
            self,
            identity=tuple(move(sql, f"{self.noun} row") for sql in self.identity),
            thing=tuple(move(sql, self.noun) for sql in self.thing),
            moment=self.moment and move(self.moment, "time"),
        )


@dataclass(frozen=True, slots=True)
class Citation:
    """What a row rests on: the table's row with that id, or the earlier rows whose `matches` are its keys."""

    keys: tuple[str, ...]
    cited: StoredTable | Relation
    matches: tuple[str, ...] = ()
    hop: int = 0
    """0 for the rows that an answer is about, and more for anchors and what was compared with."""
    is_whole: bool = False
    """Whether every one of the cited rows is still cited, which saves looking for them."""

    def moved(self, move: Move) -> Citation:
        return replace(self, keys=tuple(move(key, "cited") for key in self.keys))


@dataclass(frozen=True, slots=True)
class Relation:
    source: str
    """What follows FROM."""
    fields: tuple[Value, ...]
    conditions: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = ()
    citations: tuple[Citation, ...] = ()
    time: RowTime | None = None
    things: tuple[Value, ...] = ()
    """What stays the same while the rows follow one thing through time."""
    sorting: tuple[SortKey, ...] = ()
    """The order that the plan asked for."""
    natural: tuple[SortKey, ...] = ()
    """The order of the source, in which no two rows tie."""
    group_keys: tuple[Value, ...] = ()
    computed: Mapping[object, Value] = field(default_factory=dict)
    """The values of expressions that an earlier step computed, by their node."""
    asked: tuple[int | None, int | None] = (None, None)
    """The first second, and the first one after it, of the time to which the plan has confined the starts."""
    whole_rows_of: StoredTable | None = None
    """The table, while these are some of its rows with just its columns."""

    @property
    def clauses(self) -> str:
        return f"FROM {self.source}" + (f" WHERE {' AND '.join(self.conditions)}" if self.conditions else "")

    @property
    def order(self) -> tuple[SortKey, ...]:
        return self.sorting + self.natural

    @property
    def shown(self) -> list[Value]:
        return [value for value in self.fields if not value.is_shadowed]

    def where(self, *conditions: str) -> Relation:
        if not (added := tuple(condition for condition in conditions if condition != TRUE)):
            return self
        return replace(self.partial(), conditions=self.conditions + added)

    def partial(self) -> Relation:
        """To be called wherever rows may be dropped."""
        return replace(self, citations=tuple(replace(own, is_whole=False) for own in self.citations))

    def citing(self, citations: Iterable[Citation]) -> Relation:
        return replace(self, citations=(*self.citations, *citations))

    def knowing(self, computed: Mapping[object, Value]) -> Relation:
        return replace(self, computed={**self.computed, **computed})

    def sealed(self, statement: Statement, name: str = "step", further: str = "") -> Relation:
        """The same rows as a step of their own. `further` clauses, such as QUALIFY, may drop some."""
        rows = self.partial() if further else self
        return rows.moved(statement.step(name, f"{self.clauses} {further}".rstrip()))

    def moved(self, step: Source) -> Relation:
        move = step.select

        def keys(order: Sequence[SortKey]) -> tuple[SortKey, ...]:
            return tuple(SortKey(move(key.sql, "order"), key.descending) for key in order)

        return replace(
            self,
            source=step.sql,
            conditions=(),
            fields=tuple(value.moved(move) for value in self.fields),
            computed={node: value.moved(move) for node, value in self.computed.items()},
            origins=tuple(origin.moved(move) for origin in self.origins),
            citations=tuple(citation.moved(move) for citation in self.citations),
            time=self.time and self.time.moved(move),
            things=tuple(value.moved(move) for value in self.things),
            group_keys=tuple(value.moved(move) for value in self.group_keys),
            sorting=keys(self.sorting),
            natural=keys(self.natural),
        )

    def find(self, name: str) -> Value | None:
        """By its exact name or, failing that, whatever its letter case, spacing or punctuation."""
        for spelling in (str, loose, fold):
            wanted = spelling(name)
            found = [value for value in self.shown if spelling(value.name) == wanted]
            if not found and "." in name:
                found = [own for own in self.fields if spelling(f"{own.qualifier}.{own.name}") == wanted]
            if len(found) > 1 and wanted:
                full = list(dict.fromkeys(f"[{value.qualifier}.{value.name}]" for value in found))
                remedy = " or ".join(full) if len(full) > 1 else '(as "name" ...) around one of the tables'
                raise InputError(f"Several columns are called [{name}]. Write {remedy}.")
            if len(found) == 1 and wanted:
                return found[0]
        return None

    def column(self, name: str) -> Value:
        if found := self.find(name):
            return found
        names = list(dict.fromkeys(value.name for value in self.shown))
        near = get_close_matches(name[:100], names, _LISTED, 0) if len(names) > _LISTED else names
        known = ", ".join(f"[{own}]" for own in near) + ", ..." * (len(names) > _LISTED)
        raise InputError(
            f"There is no column [{name[:100]}] here. " + (f"There are: {known}." if near else "")
        )

    def timed(self, operator: str) -> RowTime:
        if self.time is None:
            raise InputError(
                f"({operator} ...) needs rows that have a time. (dated ROWS [column]) gives them one."
            )
        for end in (self.time.start, self.time.last):
            if end.ambiguity:
                raise InputError(end.ambiguity)
        return self.time
