"""The values of a foreign key: spelled as their target spells them, and counted where it lacks them."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from indices.reading.problems import shown
from indices.tables.cells.names import name_keys
from indices.tables.encoding import value_column, written_column
from indices.tables.inference.draft import Draft, Profile


def match_values(draft: Draft, column: Profile, target: Profile, target_table: str) -> None:
    """A join compares values exactly, so without this it would lose the rows that write `ACME` for `Acme`."""
    own, known = column.values, target.values
    if not all(one.is_text or one.values.dtype.is_integer() for one in (column, target)):
        return
    if own.dtype != known.dtype:
        own, known = own.cast(pl.String), known.cast(pl.String)
    missing = own.filter(~own.is_in(known.implode())).drop_nulls()
    if column.is_text and target.is_text and len(missing) and (usual := _target_spellings(missing, known)):
        _respell(draft, column, usual)
        missing = missing.filter(~missing.is_in(list(usual)))
    if len(missing):
        rows = "1 row has a value" if len(missing) == 1 else f"{len(missing):,} rows have values"
        draft.notes.append(
            f"{shown(column.name)}: {rows} that {target_table} lacks, such as {shown(str(missing[0]))}."
        )


def _target_spellings(missing: pl.Series, known: pl.Series) -> dict[str, str]:
    """Only where one value of the target fits."""
    missing, known = missing.unique(), known.drop_nulls().unique()
    targets = pl.DataFrame({"usual": known, "key": name_keys(known)}).filter(pl.col("key").is_unique())
    pairs = pl.DataFrame({"own": missing, "key": name_keys(missing)}).join(targets, on="key")
    return dict(pairs.select("own", "usual").iter_rows())


def _respell(draft: Draft, column: Profile, usual: dict[str, str]) -> None:
    rows, old = draft.table.rows, column.values
    column.values = old.replace(usual)
    written = old.set(old.eq_missing(column.values), None)
    if (earlier := rows.get_column(written_column(column.position), default=None)) is not None:
        written = earlier.fill_null(written)
    changed = {value_column(column.position): column.values, written_column(column.position): written}
    draft.table = replace(draft.table, rows=rows.with_columns(**changed))
    first = min(usual)
    more = f", and {len(usual) - 1:,} more likewise" * (len(usual) > 1)
    draft.notes.append(f"{shown(column.name)}: {shown(first)} was read as {shown(usual[first])}{more}.")
