"""The rows and cells that hold a thing, in all versions of the tables."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indices.history.past import Past
from indices.tables.arrangement import Arrangement, placed
from indices.tables.encoding import ROW, value_column
from indices.tables.pieces import may_mention, written_cells
from indices.tables.sql import literal, printed
from indices.tables.stored import StoredTable
from indices.text import name_key
from indices.updating.erasing.mentions import Mentions


class Key(NamedTuple):
    """A thing in a table."""

    table: str
    columns: tuple[str, ...]
    values: tuple[str, ...]

    def __str__(self) -> str:
        return "/".join((self.table, *self.values))


class Row(NamedTuple):
    table: StoredTable
    number: int
    """As it is stored."""
    values: dict[str, str]
    written: dict[str, str]

    @property
    def key(self) -> Key:
        schema = self.table.meaning
        return Key(schema.name, schema.key, tuple(self.values[name] for name in schema.key))

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.values[name] for name in self.table.meaning.label)))


class AllRows:
    """Each stored row is read once for each schema that it has had."""

    def __init__(self, pasts: Sequence[Past]) -> None:
        self._index = pasts[0].index
        found: dict[str, tuple[StoredTable, np.ndarray]] = {}
        for past in pasts:
            for id, table in past.tables.items():
                shape = table.model_dump_json(include={"id", "meaning", "encodings", "with_written"})
                rows = past.orders[id].rows
                found[shape] = table, np.union1d(rows, found[shape][1] if shape in found else rows)
        self._tables = list(found.values())

    def _near(self, names: Collection[str], keys: Collection[Key] = ()) -> Iterator[Row]:
        """At least those that hold one of the names, or have or refer to one of the keys."""
        for table, numbers in self._tables:
            schema, order = table.meaning, Arrangement.of(numbers)
            headings = [column.name for column in schema.columns]
            values = [printed(value_column(at), own) for at, own in enumerate(table.encodings)]
            tests = [may_mention(table, names)]
            for key in keys:
                for columns in _columns_for(table, key):
                    own = (values[headings.index(name)] for name in columns)
                    tests.append(
                        " AND ".join(f"{a} = {literal(b)}" for a, b in zip(own, key.values, strict=True))
                    )
            with self._index.tables.cursor() as cursor:
                rows = self._index.tables.some_rows(
                    cursor, placed(table, order, self._index.manifest.pieces(table.id)), order
                )
                listed = ", ".join(f"coalesce({cell}, '')" for cell in (*values, *written_cells(table)))
                found = cursor.execute(
                    f"SELECT {ROW}, {listed} FROM {rows} WHERE {' OR '.join(tests)}"
                ).fetchall()
            for position, *cells in found:
                parts = (dict(zip(headings, part, strict=False)) for part in (cells, cells[len(headings) :]))
                yield Row(table, int(numbers[position]), *parts)

    def bearers(self, name: str) -> set[Key]:
        """The things with this name or id. An id that is a number comes after its table: `staff/3`."""
        wanted, found = name_key(name), set()
        for row in self._near([name, name.rpartition("/")[2] or name]):
            schema, key = row.table.meaning, row.key
            bare = [" ".join(key.values)] * (not name.isdigit())
            names = (
                str(key),
                f"{schema.noun} {' '.join(key.values)}",
                *bare,
                *[row.label] * (not schema.is_event),
            )
            if schema.key and all(key.values) and wanted in map(name_key, names):
                found.add(key)
        return found

    def labels(self, keys: Collection[Key]) -> set[str]:
        rows = (row for row in self._near((), keys) if row.key in keys and not row.table.meaning.is_event)
        return {row.label for row in rows if row.label}

    def erased(
        self, keys: Collection[Key], mentions: Mentions, ids: Collection[str]
    ) -> tuple[dict[int, set[int]], dict[int, dict[tuple[int, int], str | None]]]:
        """By table, the rows that go, and the new text of other rows' cells by row and position.

        A row goes if it is about the thing, or records something that it took part in. In a row about
        another thing, only the cell that names it goes. `ids` are what `--labels` calls it in the cells.
        """
        gone, cells = dict[int, set[int]](), dict[int, dict[tuple[int, int], str | None]]()
        for row in self._near([*mentions.names, *ids], keys):
            schema, id = row.table.meaning, row.table.id
            naming = {name for name, text in row.written.items() if text in ids or mentions.is_name(text)}
            naming.update(_referring(row, keys), *_side_by_side(row.written, mentions))
            is_record = schema.is_event or not schema.key
            if row.key in keys or (naming and (is_record or naming.intersection(schema.key))):
                gone.setdefault(id, set()).add(row.number)
                continue
            for at, (name, text) in enumerate(row.written.items()):
                new = None if name in naming else text if name in schema.key else mentions.redacted(text)
                if new != text:
                    cells.setdefault(id, {})[row.number, at] = new
        return gone, cells


def _columns_for(table: StoredTable, key: Key) -> Iterator[tuple[str, ...]]:
    """Those of the table in which the key may stand."""
    schema = table.meaning
    if (schema.name, schema.key) == key[:2]:
        yield schema.key
    yield from (own.columns for own in schema.foreign_keys if (own.table, own.references) == key[:2])


def _referring(row: Row, keys: Collection[Key]) -> Iterator[str]:
    for key in keys:
        for columns in _columns_for(row.table, key):
            if tuple(row.values[name] for name in columns) == key.values:
                yield from columns


def _side_by_side(cells: Mapping[str, str], mentions: Mentions) -> Iterator[tuple[str, str]]:
    """The headings of a first and a last name that make up the name."""
    for one, other in pairwise(cells):
        if (
            cells[one]
            and cells[other]
            and any(
                mentions.is_name(" ".join(pair))
                for pair in ((cells[one], cells[other]), (cells[other], cells[one]))
            )
        ):
            yield one, other
