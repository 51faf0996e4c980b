"""The facts' qualifiers as columns. They are stored as text, and typed here as a table's cells are."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import polars as pl

from indices.options import BuildOptions
from indices.storage.arrays import Array
from indices.tables.content import RawTable, TypedTable
from indices.tables.derived import PARTS, Cells, CodedColumn, coded, free_names
from indices.tables.schema import Column
from indices.tables.term_cells import text_cells

if TYPE_CHECKING:
    from indices.index import Index


def qualifier_columns(index: Index, rows: Array, taken: list[str]) -> list[CodedColumn]:
    """For these `rows` of the facts, under headings that are not `taken`."""
    positions, texts = index.facts.qualifier_table()
    used, codes = coded(positions[rows])
    qualifiers = [json.loads(texts[at]) for at in used.tolist()]
    names = sorted({name for own in qualifiers for name in own})
    if not names:
        return []
    cells = [text_cells(own.get(name) for own in qualifiers) for name in names]
    typed = _typed(free_names(names, taken, "qualifier"), cells, _options(index))
    return [CodedColumn(*_column(typed, at, own), codes) for at, own in enumerate(cells)]


def _options(index: Index) -> BuildOptions:
    """A flag for dates or numbers counts if every file was read with it."""
    readings = [origin.options for origin in index.manifest.sources]

    def agreed(flag: str) -> bool | None:
        choices = {options.get(flag) for options in readings}
        return choices.pop() if len(choices) == 1 else None

    return BuildOptions(
        timezone=index.timezone, day_first=agreed("day_first"), decimal_comma=agreed("decimal_comma")
    )


def _typed(headings: list[str], cells: list[Cells], options: BuildOptions) -> TypedTable:
    from indices.tables.inference.tables import type_tables

    frame = pl.DataFrame({str(at): own.frame["value"].fill_null("") for at, own in enumerate(cells)})
    lines = frame.with_columns(line=pl.lit(0, pl.Int32))
    return type_tables([RawTable("facts", "facts", tuple(headings), lines)], options)[0]


def _column(typed: TypedTable, position: int, texts: Cells) -> tuple[Column, Cells]:
    """Text stays as the facts spell it. Their own interval is the rows' time, whatever a qualifier says."""
    column, encoding = typed.schema.columns[position], typed.encodings[position]
    if column.type == "text":
        return Column(name=column.name, type="text", role="category"), Cells(encoding, texts.frame)
    parts = {part: typed.rows[name(position)] for part, name in PARTS.items() if name(position) in typed.rows}
    return column.model_copy(update={"over_time": None, "period": None}), Cells(encoding, pl.DataFrame(parts))
