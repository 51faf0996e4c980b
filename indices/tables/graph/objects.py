"""The terms that a column's cells stand for. An empty cell or a stray stands for none."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from indices.reading.labels import display_names
from indices.reading.sheets import SEVERAL
from indices.storage.arrays import Array
from indices.tables.graph.columns import Columns, distinct
from indices.tables.graph.times import read_periods
from indices.tables.graph.vocabulary import Vocabulary
from indices.tables.schema import Column
from indices.terms import TermKind
from indices.time.value import Precision, Time


class Linked(NamedTuple):
    """Rows, ascending, each with a term. A row whose cell is a list occurs once for each item."""

    rows: Array
    terms: Array


def linked(cells: pl.Series, term_of: Callable[[Any], int]) -> Linked:
    values, rows, codes = distinct(cells)
    return Linked(rows, np.fromiter(map(term_of, values.to_list()), np.int32, len(values))[codes])


def combined(*parts: Linked) -> Linked:
    rows, terms = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(rows, kind="stable")
    return Linked(rows[order], terms[order])


def only(cells: pl.Series, wanted: pl.Series | Array) -> pl.Series:
    """Null in the other rows."""
    return pl.select(pl.when(pl.Series(wanted)).then(cells)).to_series()


def things(cells: pl.Series, vocabulary: Vocabulary) -> Linked:
    """Things by name, which are the same in any column or file."""
    rows = np.arange(len(cells), dtype=np.int32)
    if cells.str.contains(SEVERAL, literal=True).any():
        items = pl.DataFrame({"row": rows, "cell": cells.str.split(SEVERAL)}).explode("cell")
        items = items.with_columns(pl.col("cell").str.strip_chars().replace("", None)).unique(
            maintain_order=True
        )
        rows, cells = items["row"].to_numpy(), items["cell"]
    shown = display_names(cells.drop_nulls().unique(maintain_order=True))
    found = linked(cells, lambda cell: vocabulary.named(cell, shown[cell]))
    return Linked(rows[found.rows], found.terms)


def texts(cells: pl.Series, vocabulary: Vocabulary, is_linked: bool = False) -> Linked:
    return linked(cells, lambda cell: vocabulary.value(TermKind.TEXT, cell.replace(SEVERAL, "; "), is_linked))


def names_in(columns: Columns, heading: str, vocabulary: Vocabulary) -> Linked:
    """As `things`. The other spellings of a name in the column become its aliases."""
    found = things(columns.texts([heading]), vocabulary)
    position = [column.name for column in columns.schema.columns].index(heading)
    if position in columns.table.with_written and len(found.rows) == len(np.unique(found.rows)):
        pairs = pl.DataFrame({"term": found.terms, "written": columns.written(heading).gather(found.rows)})
        for term, written in pairs.unique(maintain_order=True).iter_rows():
            if written != (key := vocabulary.terms[term].key):
                vocabulary.thing(key, " ".join(written.split()))
    return found


def objects_of(
    columns: Columns, column: Column, vocabulary: Vocabulary, groups: pl.Series | None = None
) -> Linked:
    """`groups` gives each row's relation, where they have different ones."""
    schema, encoding = columns.schema, columns.encoding(column.name)
    if encoding.ambiguity or encoding.yearless or encoding.storage == "amount":
        return texts(columns.written(column.name), vocabulary)
    if column.role != "measure" and _are_labelled(columns, column, vocabulary):
        return things(columns.texts([column.name]), vocabulary)
    if encoding.storage in ("integer", "decimal", "double"):
        return _numbers(columns, column, vocabulary, groups)
    if encoding.storage != "text":
        return _times(columns, column, vocabulary)
    # These would compete with the node's own name.
    is_dimension = schema.key_repeats and column.name in schema.key
    is_own = column.name in schema.label or (schema.key == (column.name,) and bool(schema.label))
    if is_own and not is_dimension and not schema.is_event:
        return texts(columns.texts([column.name]), vocabulary)
    if column.role == "text":
        return texts(columns.texts([column.name]), vocabulary, is_linked=True)
    found = names_in(columns, column.name, vocabulary)
    if column.role != "identifier":
        vocabulary.worth_embedding(found.terms)
    return found


def _are_labelled(columns: Columns, column: Column, vocabulary: Vocabulary) -> bool:
    if not vocabulary.labels or column.type == "time":
        return False
    cells = columns.texts([column.name]).drop_nulls().unique()
    return 2 * sum(cell in vocabulary.labels for cell in cells) > len(cells)


def _numbers(columns: Columns, column: Column, vocabulary: Vocabulary, groups: pl.Series | None) -> Linked:
    """Where one relation has amounts in several units, they are text, so that nothing adds or ranks them."""
    cells = columns.texts([column.name])
    if column.period and len({own.unit for own in columns.schema.columns if own.period} - {None}) > 1:
        return texts(cells + f" {column.unit or ''}".rstrip(), vocabulary)

    def number(cell: str) -> int:
        is_canonical = "e" not in cell and not cell.endswith(".0")
        return vocabulary.value(
            TermKind.NUMBER, cell if is_canonical else f"{(Decimal(cell) + 0).normalize():f}"
        )

    if not column.unit_column:
        return linked(cells, number)
    units = columns.texts([column.unit_column])
    frame = pl.DataFrame({"unit": units if column.period else only(units, cells.is_not_null())})
    frame = frame.with_columns(group=pl.lit("") if groups is None else groups)
    is_mixed = frame.select(pl.col("unit").drop_nulls().n_unique().over("group") > 1).to_series()
    amounts = cells + (" " + units).fill_null("")
    return combined(linked(only(cells, ~is_mixed), number), texts(only(amounts, is_mixed), vocabulary))


def _times(columns: Columns, column: Column, vocabulary: Vocabulary) -> Linked:
    """A stretch such as a season is no single time, and goes by its name."""
    is_known, first, last = read_periods(columns, column.name)
    is_single = (first == last).all(axis=1)

    def time(packed: int) -> int:
        second, precision = divmod(packed, len(Precision))
        return vocabulary.value(TermKind.TIME, str(Time(second, Precision(precision))))

    found = linked(only(pl.Series(len(Precision) * first[:, 0] + first[:, 2]), is_known & is_single), time)
    if is_single.all():
        return found
    return combined(found, things(only(columns.texts([column.name]), ~is_single), vocabulary))
