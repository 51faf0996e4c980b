"""Rows of cells as text, which is what every format of table is read as."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from indices.tables.schema import ValueType

SEVERAL = "\x1f"
"""Stands between the items of a cell that held a list."""
_FORMULA = r"'*\s*[=+\-@＝＋－＠]"
_BLANKS = "\0 \t\n\r\f\v\u00a0\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Sheet:
    """A table, or a batch of its rows.

    `rows` has `line`, `width` (cells written) and one column of trimmed cells each for "0", "1"...
    """

    source: str
    rows: pl.DataFrame
    separator: str = ""
    named: bool = False
    """Whether the format itself names the columns. The names are then line 0."""
    exact: frozenset[str] = frozenset()
    """Cells such as `1.234` that the format stores as numbers, so that their point is a decimal one."""
    types: Mapping[int, ValueType] = field(default_factory=dict)
    """By position, where the format has types."""
    merged: Mapping[int, Sequence[range]] = field(default_factory=dict)
    """By line, the positions of the cells that a workbook merges across columns."""
    hidden: Sequence[int] = ()
    """The lines that a workbook does not show."""
    errors: Mapping[int, str] = field(default_factory=dict)
    """By line, the cell that holds a formula's error. It spoils a fact, but is a stray cell in a table."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """By line, why a row is bad if it turns out to hold data."""

    @classmethod
    def of(cls, source: str, table: pl.DataFrame, cells: Sequence[pl.Expr], width: pl.Expr) -> Sheet:
        """`table` has the column `line`. Rows with nothing in them are left out."""
        places = table.select(pl.col("line").cast(pl.Int32), width.cast(pl.Int32).alias("width"))
        rows = places.hstack(trimmed(table, cells))
        return cls(source, rows.filter(pl.any_horizontal(pl.exclude("line", "width") != "")))

    @classmethod
    def of_rows(cls, source: str, rows: Sequence[tuple[int, Sequence[str]]], width: int) -> Sheet:
        """From lines and their cells. A short row is filled up."""
        schema = {"line": pl.Int32, **{str(at): pl.String for at in range(width)}}
        filled = [(line, *cells, *[""] * (width - len(cells))) for line, cells in rows]
        table = pl.DataFrame(filled, schema, orient="row")
        return cls.of(source, table, [pl.col(str(at)) for at in range(width)], pl.lit(width))

    @staticmethod
    def whole(batches: Iterable[Sheet]) -> Sheet:
        every = list(batches)
        exact = frozenset[str]().union(*(batch.exact for batch in every))
        return replace(every[0], rows=pl.concat(batch.rows for batch in every), exact=exact)

    @property
    def columns(self) -> list[str]:
        return self.rows.columns[2:]

    def first_rows(self, count: int) -> list[tuple[int, list[str]]]:
        return [(line, cells[:width]) for line, width, *cells in self.rows.head(count).iter_rows()]


def trimmed(table: pl.DataFrame, cells: Sequence[pl.Expr]) -> pl.DataFrame:
    """The cells as the columns "0", "1"..., with no nulls and no spaces around them."""
    bare = (cell.fill_null("").str.strip_chars(_BLANKS).alias(str(at)) for at, cell in enumerate(cells))
    return pl.DataFrame([_plain(column) for column in table.select(bare)])


def _plain(cells: pl.Series) -> pl.Series:
    """With accents composed, and without the apostrophe that `inert` adds."""
    if (unusual := cells.str.contains(r"^'|[^\x01-\u02ff]").arg_true()).is_empty():
        return cells
    mended = cells.gather(unusual).str.normalize("NFC").str.replace(f"^'({_FORMULA})", "$1")
    return cells.clone().scatter(unusual, mended.str.replace_all("\0", "\ufffd", literal=True))


def inert(cell: pl.Expr) -> pl.Expr:
    """With an apostrophe before what a spreadsheet would run as a formula. Reading takes it off."""
    is_formula = cell.str.contains(f"^{_FORMULA}") & ~cell.str.contains(r"^-\d[\d.:TQX-]*$")
    return pl.when(is_formula).then("'" + cell).otherwise(cell)
