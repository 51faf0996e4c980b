"""The short way for large delimited files: only the lines that changed are parsed and typed.

A few rows among very many would not change what a build infers, so the schema stays. Whatever is out of the
ordinary is left to the long way, which reads everything.
"""

from __future__ import annotations

import hashlib
import tempfile
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import silent
from indices.reading.lines import read_lines
from indices.reading.problems import Problems
from indices.storage.arrays import Array, Arrays, pack_json, unpack_json
from indices.tables.cells.column import PLACEHOLDERS
from indices.tables.content import RawTable
from indices.tables.database import ArrowStream, fetch
from indices.tables.encoding import ROW, state_column, value_column
from indices.tables.finding.databases.urls import is_url
from indices.tables.finding.files import format_of, named_files
from indices.tables.finding.sources import find_sources
from indices.tables.finding.totals import MENTIONS_TOTAL
from indices.tables.pieces import select_cells
from indices.tables.stored import StoredTable
from indices.updating.tables.change import TableChange
from indices.updating.tables.fitting import fitted

_LEAST_ROWS = 50_000
_MOST_CHANGED = 0.05
_CONTEXT = 300
"""The first lines, which are read along with the changed ones so that the file is split as it was."""
_FIRST_ROW = 2
_BETWEEN_COPIES = np.uint64(0x9E3779B97F4A7C15)

FileStates = dict[str, tuple[Path, int, int]]
"""By the name that it is cited under, each file with its size and time of change."""


def file_states(inputs: Sequence[Any], options: BuildOptions) -> FileStates:
    """Empty unless all are delimited files."""
    if not all(isinstance(one, str | Path) and not is_url(one) for one in inputs):
        return {}
    with warnings.catch_warnings(action="ignore"), suppress(InputError, OSError):
        files = named_files(list(map(Path, inputs)), options)
        if all(file.is_file() and format_of(file) == "delimited" for file in files.values()):
            return {name: _state(file) for name, file in files.items()}
    return {}


def _state(file: Path) -> tuple[Path, int, int]:
    return file, file.stat().st_size, file.stat().st_mtime_ns


def _settings(options: BuildOptions) -> str:
    """All that decides what a line means. Polars hashes alike only within one of its versions."""
    files = [Path(own) for own in (options.schema, options.labels) if own]
    contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()]
    return repr([pl.__version__, sorted(options.chosen.items()), contents])


def _lines(file: Path, options: BuildOptions) -> pl.Series:
    return pl.concat(batch["text"] for batch in read_lines(file, options.encoding))


def line_digests(
    states: FileStates, tables: Sequence[StoredTable], plain: Collection[str], options: BuildOptions
) -> Arrays | None:
    """For tables that were just read from these files, if each line but the first of each is one row."""
    is_each_a_file = sorted(table.sources for table in tables) == sorted((name,) for name in states)
    is_clear = not any(own.ambiguity for table in tables for own in table.encodings)
    if not (is_each_a_file and is_clear and set(states) <= set(plain)):
        return None
    if sum(table.rows for table in tables) < _LEAST_ROWS:
        return None
    digests = {"settings": pack_json(_settings(options))}
    for table in tables:
        state = states[table.sources[0]]
        digests[str(table.id)] = _lines(state[0], options).hash().to_numpy().view(np.int64)
        if len(digests[str(table.id)]) != table.rows + 1 or _state(state[0]) != state:
            return None
    return digests


def changed_lines(
    index: Index, states: FileStates, options: BuildOptions
) -> tuple[list[TableChange], Arrays] | None:
    """The changes of all tables and their new digests, or None if the files must be read whole."""
    digests = dict(index.manifest.lines.open(index.folder)) if index.manifest.lines else {}
    if not digests or unpack_json(digests["settings"]) != _settings(options):
        return None
    if sorted(table.sources for table in index.tables) != sorted((name,) for name in states):
        return None
    changes = []
    for table in index.tables:
        lines, old = _lines(states[table.sources[0]][0], options), digests[str(table.id)]
        new = digests[str(table.id)] = lines.hash().to_numpy().view(np.int64)
        if np.array_equal(old, new):
            continue
        if old[0] != new[0] or not (
            change := _change(index, table, lines, _found(new[1:], old[1:]), options)
        ):
            return None
        changes.append(change)
    return changes, digests


def _found(new: Array, old: Array) -> Array:
    """For each new line, the position of the same line among the old, or -1. Equal ones go in order."""
    left, right = (pl.DataFrame({"digest": _told_apart(own)}) for own in (new, old))
    pairs = left.join(right.with_row_index("old"), on="digest", how="left", maintain_order="left")
    return pairs["old"].cast(pl.Int64).fill_null(-1).to_numpy()


def _told_apart(digests: Array) -> Array:
    own, ordered = pl.Series("digest", digests), np.sort(digests)
    repeated = own.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode()).arg_true()
    copies = own.gather(repeated).to_frame().select(pl.int_range(pl.len()).over("digest")).to_series()
    apart = digests.view(np.uint64).copy()
    apart[repeated.to_numpy()] += copies.to_numpy().astype(np.uint64) * _BETWEEN_COPIES
    return apart


def _change(
    index: Index, table: StoredTable, lines: pl.Series, found: Array, options: BuildOptions
) -> TableChange | None:
    new = np.flatnonzero(found < 0)
    removed, held = table.rows - len(found) + len(new), index.tables.order(table)
    if max(len(new), removed) > max(_MOST_CHANGED * table.rows, 1):
        return None
    moves = np.where(found < 0, 0, np.arange(len(found)) - found)
    positions = found.copy()
    positions[new] = table.rows + np.arange(len(new))
    order = held.edited(positions, len(new), moves)
    if not len(new):
        return TableChange(table, order, removed=removed, is_restated=True)
    if (raw := _parsed(table, lines, new, options)) is None:
        return None
    with index.tables.cursor() as cursor:
        try:
            incoming, wider = fitted(raw, table, table, options, cursor, is_excerpt=True)
        except InputError:
            return None
        has_strays = any(state_column(at) in incoming.rows for at in incoming.positions)
        if (
            has_strays
            or incoming.notes
            or (wider.meaning, wider.encodings) != (table.meaning, table.encodings)
        ):
            return None
        cursor.register(
            "incoming", ArrowStream(incoming.rows.with_columns(pl.int_range(pl.len()).alias(ROW)))
        )
        cells = select_cells(incoming.encodings, incoming.units, incoming.rows.columns, wider)
        cursor.execute(f"CREATE TEMP TABLE given AS SELECT {cells} FROM incoming AS piece")
        if table.meaning.key and not table.meaning.key_repeats:
            names = [column.name for column in table.meaning.columns]
            key = ", ".join(value_column(names.index(name)) for name in table.meaning.key)
            kept = index.tables.some_rows(cursor, table, held.only(found[found >= 0]))
            fresh = f"SELECT count(*) FROM (SELECT DISTINCT {key} FROM given ANTI JOIN {kept} USING ({key}))"
            if cursor.execute(f"{fresh} WHERE COLUMNS(*) IS NOT NULL").fetchall() != [(len(new),)]:
                return None
        added = fetch(cursor, f"SELECT * EXCLUDE ({ROW}) FROM given ORDER BY {ROW}")
    return TableChange(wider, order, added, removed)


def _parsed(table: StoredTable, lines: pl.Series, new: Array, options: BuildOptions) -> RawTable | None:
    """The rows at these positions, if they are ordinary ones: no totals, notes, or marks for empty cells."""
    if lines.gather(new + 1).str.replace_all(r'[,;|"]', " ").str.contains(MENTIONS_TOTAL).any():
        return None
    read, problems = np.union1d(np.arange(min(_CONTEXT, len(lines))), new + 1), Problems()
    with tempfile.TemporaryDirectory(prefix="tkgqa-") as folder, warnings.catch_warnings(action="ignore"):
        (file := Path(folder, "changed.csv")).write_text("\n".join(lines.gather(read)), options.encoding)
        try:
            raws = find_sources([file], options, problems, silent).tables
        except InputError:
            return None
    if len(raws) != 1 or raws[0].notes or len(problems) or raws[0].cells.height != len(read) - 1:
        return None
    rows = (
        raws[0]
        .cells[np.searchsorted(read, new + 1) - 1]
        .with_columns(line=pl.Series(new + _FIRST_ROW, dtype=pl.Int32))
    )
    cells = pl.exclude("line")
    is_marked = pl.any_horizontal(cells.str.to_lowercase().is_in(PLACEHOLDERS - {""}))
    is_sparse = (pl.col("0") == "") | ((pl.col("line") == len(lines)) & pl.any_horizontal(cells == ""))
    if rows.select((is_marked | is_sparse).any()).item():
        return None
    return replace(raws[0], name=table.name, source=table.sources[0], cells=rows)
