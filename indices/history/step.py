"""The way back from one version to the one before it. Its size is that of the change."""

from __future__ import annotations

import gzip
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel

from indices.history.frames import no_facts
from indices.rdf.layout import Source
from indices.relations import RelationRecord
from indices.storage.arrays import Arrays
from indices.storage.files import StoredFile
from indices.storage.history import Origin
from indices.tables.arrangement import Arrangement
from indices.tables.stored import StoredTable
from indices.terms import TermRecord

_ORDER = "order."


class Earlier(BaseModel, frozen=True):
    """What a version changed, as it was before."""

    sources: tuple[Origin, ...] = ()
    tables: dict[int, StoredTable | None] = {}
    """By id, and without their pieces. None for one that was not there."""
    labels: dict[str, tuple[str, ...] | None] = {}
    terms: dict[int, TermRecord] = {}
    relations: dict[int, RelationRecord] = {}
    rdf: Source | None = None
    """None if there was no RDF. It counts only if the version changed facts."""
    quads: frozenset[str] = frozenset()
    """The lines of N-Quads that only one of the two versions has."""
    overrides: frozenset[str] = frozenset()
    """Likewise."""
    moves: dict[str, list[tuple[int, int]]] = {}
    """By source, pairs of a line and how far the facts from that line on have moved down."""


@dataclass(frozen=True)
class Step:
    earlier: Earlier
    facts: pl.DataFrame = field(default_factory=no_facts)
    """Those that the version removed. Those that it added are known by their ids."""
    orders: dict[int, Arrangement] = field(default_factory=dict)
    """Of the changed tables, relative to the version's own."""

    def packed(self) -> Arrays:
        self.facts.write_parquet(facts := io.BytesIO())
        earlier = gzip.compress(self.earlier.model_dump_json().encode(), 6, mtime=0)
        return {
            "earlier": np.frombuffer(earlier, np.uint8),
            "facts": np.frombuffer(facts.getvalue(), np.uint8),
            **{f"{_ORDER}{id}": order.runs for id, order in self.orders.items()},
        }

    @classmethod
    def read(cls, file: StoredFile, folder: Path) -> Step:
        arrays = file.open(folder)
        return cls(
            Earlier.model_validate_json(gzip.decompress(arrays.pop("earlier").tobytes())),
            pl.read_parquet(arrays.pop("facts").tobytes()),
            {int(name.removeprefix(_ORDER)): Arrangement(runs) for name, runs in arrays.items()},
        )


def moves_of(moved: pl.DataFrame) -> dict[str, list[tuple[int, int]]]:
    """`moved` has the `source`, new `line` and `shift` of every fact that stays."""
    turns = (
        moved.select("source", "line", "shift")
        .sort("source", "line")
        .filter(pl.col("shift") != pl.col("shift").shift(fill_value=0).over("source"))
    )
    return {source: own.drop("source").rows() for (source,), own in turns.group_by("source")}


def moved_back(facts: pl.DataFrame, moves: dict[str, list[tuple[int, int]]]) -> pl.DataFrame:
    lines = facts["line"].to_numpy().copy()
    for source, turns in moves.items():
        firsts, shifts = np.array([(-1, 0), *turns]).T
        own = (facts["source"] == source).to_numpy()
        lines[own] -= shifts[firsts.searchsorted(lines[own], "right") - 1]
    return facts.with_columns(line=lines)
