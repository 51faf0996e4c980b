"""From what any database declares and stores, to tables of text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from indices.errors import InputError
from indices.reading.numbers import TWO_WAY
from indices.reading.problems import shown
from indices.reading.sheets import trimmed
from indices.tables.content import RawTable
from indices.tables.finding.headings import unique_headings
from indices.tables.finding.notes import listed
from indices.tables.schema import ForeignKey, ValueType

ROWS_AT_ONCE = 50_000
_TYPES: dict[ValueType, str] = {
    "time": r"(small)?date\w*|timestamp\w*|year",
    "number": r"u?(tiny|small|medium|big|huge)?(int(eger)?\d*|serial)|"
    r"real|float\d*|double|dec(imal)?|num(eric|ber)",
    "text": r"n?(var)?char\w*|\w*text|clob|string|enum|uuid",
}
_PLAIN_NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"


@dataclass(frozen=True)
class DatabaseTable:
    """With its names as the database spells them."""

    name: str
    types: dict[str, str]
    """Each column's declared type, in order."""
    cells: pl.DataFrame
    """The text or null under each column, as "0", "1"..."""
    key: Sequence[str] = ()
    foreign_keys: Sequence[ForeignKey] = ()
    """One with no `references` is to the other table's key."""
    binary: frozenset[str] = frozenset()
    """The columns that hold pictures or other bytes. Those cells are null."""


def text_frame(batches: Iterable[Sequence[Sequence[str | None]]], width: int) -> pl.DataFrame:
    schema = {str(at): pl.String for at in range(width)}
    frames = [pl.DataFrame(batch, schema, orient="row") for batch in batches]
    return pl.concat([pl.DataFrame(schema=schema), *frames])


def raw_tables(tables: Sequence[DatabaseTable], source: str) -> list[RawTable]:
    if not tables:
        raise InputError(f"{source} has no tables.")
    headings = {table.name: _headings(table) for table in tables}
    keys = {table.name: table.key for table in tables}
    return [
        _with_foreign_keys(_raw_table(table, headings[table.name], source), table, headings, keys)
        for table in tables
        if headings[table.name]
    ]


def _headings(table: DatabaseTable) -> dict[str, str]:
    """By the name of each column that has anything to read."""
    names = [
        name
        for at, name in enumerate(table.types)
        if name not in table.binary or table.cells[str(at)].count()
    ]
    return dict(zip(names, unique_headings(names), strict=True))


def _raw_table(table: DatabaseTable, headings: dict[str, str], source: str) -> RawTable:
    kept = [pl.col(str(at)) for at, name in enumerate(table.types) if name in headings]
    cells = trimmed(table.cells, kept).with_row_index("line", 1).cast({"line": pl.Int32})
    types, exact = {}, set[str]()
    for at, (name, heading) in enumerate(headings.items()):
        own, kind = cells[str(at)], _value_type(table.types[name])
        # SQLite stores `1,200` as text in a column of numbers, and then that is no plain number.
        if kind == "number" and (own.str.contains(r"\d") & ~own.str.contains(_PLAIN_NUMBER)).any():
            kind = None
        if kind:
            types[heading] = kind
        if kind != "text":
            exact.update(own.filter(own.str.contains(TWO_WAY)))
    binary = [shown(name) for name in table.types if name in table.binary]
    return RawTable(
        name=table.name,
        source=f"{source}[{table.name}]",
        headings=tuple(headings.values()),
        cells=cells,
        exact=frozenset(exact),
        declared_types=types,
        declared_key=_spelled(table.key, headings),
        notes=(f"Left out the binary data in {listed(binary)}.",) if binary else (),
    )


def _value_type(declared: str) -> ValueType | None:
    if declared.endswith("]"):
        return None
    word = re.split(r"[\W_]", re.sub("^unsigned (big )?", "", declared.lower()))[0]
    return next((kind for kind, pattern in _TYPES.items() if re.fullmatch(pattern, word)), None)


def _find(name: str, names: Iterable[str]) -> str | None:
    """SQLite's keys may spell a name in any letter case."""
    alike = [own for own in names if own.lower() == name.lower()]
    return name if name in alike else next(iter(alike), None)


def _spelled(columns: Sequence[str], headings: dict[str, str]) -> tuple[str, ...]:
    """The headings of these columns, or none if one is missing."""
    found = [own for name in columns if (own := _find(name, headings)) is not None]
    return tuple(headings[name] for name in found) if len(found) == len(columns) else ()


def _with_foreign_keys(
    raw: RawTable, table: DatabaseTable, headings: dict[str, dict[str, str]], keys: dict[str, Sequence[str]]
) -> RawTable:
    found, notes = [], list(raw.notes)
    for key in table.foreign_keys:
        columns, other = _spelled(key.columns, headings[table.name]), _find(key.table, headings)
        references = _spelled(key.references or keys[other], headings[other]) if other else ()
        if other and columns and len(columns) == len(references):
            found.append(ForeignKey(columns=columns, table=other, references=references))
        else:
            notes.append(
                f"Left out the foreign key from {listed([*map(shown, key.columns)])} to {shown(key.table)}, "
                "since what it refers to is not there."
            )
    return replace(raw, declared_foreign_keys=tuple(dict.fromkeys(found)), notes=tuple(notes))
