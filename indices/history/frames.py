"""Facts as a data frame that stands by itself: qualifiers and sources are text, and terms are ids."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from indices.facts.shapes import SAME_FACT
from indices.facts.table import Facts
from indices.storage.arrays import Array, Arrays
from indices.storage.segments import FACT_COLUMNS, SegmentContent, no_content

TRIPLE = ["subject", "relation", "object"]
SAME = [*SAME_FACT, "qualifiers"]
"""The columns in which equal facts agree."""


def _frame(columns: Arrays, qualifiers: list[str], sources: list[str]) -> pl.DataFrame:
    return pl.DataFrame(
        {name: columns[name].astype(kind) for name, kind in FACT_COLUMNS.items()}
    ).with_columns(
        qualifiers=pl.Series(qualifiers, dtype=pl.String).gather(columns["qualifiers"]),
        source=pl.Series(sources, dtype=pl.String).gather(columns["source"]),
    )


def given_facts(content: SegmentContent) -> pl.DataFrame:
    return _frame(content.facts, list(content.qualifiers), list(content.sources))


def no_facts() -> pl.DataFrame:
    return given_facts(no_content())


def held_facts(facts: Facts, rows: Array) -> pl.DataFrame:
    """With each one's `row`."""
    (positions, qualifiers), (files, sources, lines) = facts.qualifier_table(), facts.places()
    columns = {"qualifiers": positions[rows], "source": files[rows], "line": lines[rows]}
    columns |= {name: facts.take(name, rows) for name in FACT_COLUMNS if name not in columns}
    return _frame(columns, qualifiers, sources).with_columns(row=pl.Series(rows, dtype=pl.Int64))


def stated_facts(facts: Facts) -> pl.DataFrame:
    """All but the graph view of the tables."""
    return held_facts(facts, np.flatnonzero(~facts.derived))


def with_facts(content: SegmentContent, facts: pl.DataFrame) -> SegmentContent:
    """The content's terms and relations, with these facts."""
    texts = {name: facts[name].unique(maintain_order=True) for name in ("qualifiers", "source")}
    facts = facts.with_columns(pl.col(name).cast(pl.Enum(own)).to_physical() for name, own in texts.items())
    columns = {name: facts[name].to_numpy().astype(kind) for name, kind in FACT_COLUMNS.items()}
    return replace(
        content, facts=columns, qualifiers=texts["qualifiers"].to_list(), sources=texts["source"].to_list()
    )


def terms_in(facts: pl.DataFrame) -> Array:
    return np.union1d(facts["subject"].to_numpy(), facts["object"].to_numpy())
