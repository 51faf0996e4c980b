"""One table as a fact to a row. It is read in batches, and each distinct cell is kept once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.bodies import body
from indices.reading.columns import TIMES
from indices.reading.headers import find_layout, with_earlier_flags
from indices.reading.layout import Layout
from indices.reading.problems import Problems
from indices.reading.sheets import SEVERAL
from indices.reading.sources import Table
from indices.reading.times import read_spans
from indices.storage.segments import TableFlags


@dataclass(frozen=True)
class Rows:
    name: str
    facts: pl.DataFrame
    """`line`, the triple and `qualifiers` as categories, and `span`, a position in `spans`."""
    spans: pl.DataFrame
    layout: Layout
    flags: TableFlags | None
    exact: frozenset[str]


def read_rows(
    table: Table,
    cells: pl.Categorical,
    options: BuildOptions,
    earlier: Sequence[TableFlags],
    problems: Problems,
    progress: Progress,
) -> Rows:
    progress(f"Reading {table.name}", 0, None)
    sheets = table.read()
    if (first := next(sheets, None)) is None or first.rows.is_empty():
        problems.stop_if_any()
        raise InputError(f"{table.name} is empty.")
    options = with_earlier_flags(first, options, earlier)
    layout, times = find_layout(first, options), pl.Categorical(pl.Categories.random())
    batches: list[pl.DataFrame] = []
    exact, count = set[str](), 0
    for sheet in chain([first], sheets):
        rows = body(sheet, layout, problems)
        batch = _facts(rows, layout)
        batch = batch if sheet.separator else _one_by_one(batch)
        kinds = {name: times if name in TIMES else cells for name in batch.columns if name != "line"}
        batches.append(
            batch.select("line", *(pl.col(c).fill_null("").cast(kind) for c, kind in kinds.items()))
        )
        exact |= sheet.exact
        progress(f"Reading {table.name}", count := count + rows.height, None)
    facts, spans = _with_spans(pl.concat(batches), table.name, options, problems)
    flags = (
        TableFlags(header=layout.header or [], flags=options.column_flags) if options.column_flags else None
    )
    return Rows(table.name, facts, spans, layout, flags, frozenset(exact))


def _qualifiers(layout: Layout) -> pl.Expr:
    """A JSON object of the row's further cells that are not empty."""
    pairs = [
        pl.when(pl.col(str(column)) != "").then(
            pl.struct(pl.col(str(column)).str.replace_all(SEVERAL, "; ").alias(name))
            .struct.json_encode()
            .str.slice(1)
            .str.head(-1)
        )
        for name, column in sorted(layout.qualifiers.items())
    ]
    return "{" + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}" if pairs else pl.lit("{}")


def _facts(rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    cells = {role: pl.col(str(column)) for role, column in layout.roles.items()}
    cells["qualifiers"] = _qualifiers(layout)
    if layout.constant:
        cells["relation"] = pl.lit(layout.constant)
    return rows.select("line", **cells)


def _one_by_one(facts: pl.DataFrame) -> pl.DataFrame:
    """A list of subjects or objects is a fact for each."""
    for end in ("subject", "object"):
        if facts[end].str.contains(SEVERAL, literal=True).any():
            facts = facts.with_columns(pl.col(end).str.split(SEVERAL)).explode(end)
            facts = facts.with_columns(pl.col(end).str.strip_chars()).filter(pl.col(end) != "")
    return facts


def _with_spans(
    facts: pl.DataFrame, source: str, options: BuildOptions, problems: Problems
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Reads each distinct combination of time cells once."""
    roles = [role for role in TIMES if role in facts.columns]
    if not roles or facts.is_empty():
        undated = read_spans(pl.DataFrame({"line": [0]}), source, options)
        return facts.drop(roles).with_columns(span=pl.lit(0, pl.UInt32)), undated
    distinct = facts.select("line", *roles).unique(roles, keep="first", maintain_order=True)
    spans = read_spans(distinct.cast(dict.fromkeys(roles, pl.String)), source, options)
    numbered = distinct.select(roles).with_row_index("span")
    positions = facts.select(roles).join(numbered, on=roles, how="left", maintain_order="left")["span"]
    facts = facts.drop(roles).with_columns(positions)
    bad = facts.filter(pl.col("span").is_in(spans["fault"].is_not_null().arg_true().implode()))
    problems.add(source, bad.with_columns(spans["fault"].gather(bad["span"])), pl.col("fault"))
    return facts, spans
