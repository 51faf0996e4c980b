"""A SQLite file, which is opened read-only."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.lines import wrong_encoding
from indices.tables.content import RawTable
from indices.tables.finding.databases.declared import ROWS_AT_ONCE, DatabaseTable, raw_tables, text_frame
from indices.tables.schema import ForeignKey
from indices.tables.sql import identifier

_BINARY = "\x00"
"""Stands for a blob until it is known which columns have any."""
_TABLES = """
    SELECT name FROM sqlite_master AS own WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
    AND NOT EXISTS (
        SELECT 1 FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL %'
        AND (own.name = name OR own.name IN (
            name || '_data', name || '_idx', name || '_content', name || '_docsize', name || '_config',
            name || '_segments', name || '_segdir', name || '_stat',
            name || '_node', name || '_parent', name || '_rowid'
        ))
    )
"""
"""Without the search indexes, which SQLite keeps as a virtual table and several real ones."""


def read_sqlite(path: Path, source: str, encoding: str) -> list[RawTable]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            # One transaction sees every table as it was at one moment.
            connection.execute("BEGIN")
            names = [name for (name,) in connection.execute(_TABLES)]
            connection.text_factory = str if encoding == "utf-8" else lambda text: _decoded(text, encoding)
            return raw_tables([_table(connection, name) for name in names], source)
    except (UnicodeError, LookupError):
        raise wrong_encoding(path, encoding) from None
    except sqlite3.Error as error:
        if "decode to UTF-8" in str(error):
            raise wrong_encoding(path, encoding) from None
        raise InputError(f"{path} cannot be read as a SQLite database: {error}.") from error


def _decoded(text: bytes, encoding: str) -> str:
    """SQLite's own text is UTF-8. The encoding is for what a program stored without converting it."""
    try:
        return text.decode()
    except UnicodeError:
        return text.decode(encoding)


def _table(connection: sqlite3.Connection, name: str) -> DatabaseTable:
    columns = connection.execute("SELECT name, type, pk FROM pragma_table_xinfo(?)", [name]).fetchall()
    names = [own for own, _, _ in columns]
    # Without NOT INDEXED, the rows may come in the order of an index.
    rows = connection.execute(f"SELECT {', '.join(map(_as_text, names))} FROM {identifier(name)} NOT INDEXED")
    cells = text_frame(iter(lambda: rows.fetchmany(ROWS_AT_ONCE), []), len(names))
    binary = frozenset(own for own, column in zip(names, cells, strict=True) if (column == _BINARY).any())
    return DatabaseTable(
        name=name,
        types={own: declared for own, declared, _ in columns},
        cells=cells.select(pl.all().replace(_BINARY, None)) if binary else cells,
        key=[own for own, _, place in sorted(columns, key=lambda column: column[2]) if place],
        foreign_keys=_foreign_keys(connection, name),
        binary=binary,
    )


def _as_text(name: str) -> str:
    """Any cell may be of any kind, whatever its column declares."""
    cell = identifier(name)
    return (
        f"CASE typeof({cell}) WHEN 'blob' THEN char(0) WHEN 'real' THEN printf('%.15g', {cell}) "
        f"ELSE CAST({cell} AS TEXT) END"
    )


def _foreign_keys(connection: sqlite3.Connection, name: str) -> list[ForeignKey]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    keys = []
    for _, parts in groupby(connection.execute(query, [name]), key=lambda part: part[0]):
        _, tables, columns, references = zip(*parts, strict=True)
        keys.append(ForeignKey(columns=columns, table=tables[0], references=tuple(filter(None, references))))
    return keys
