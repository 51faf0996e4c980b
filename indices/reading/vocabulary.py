"""Turning the text of facts into numbered relations and terms."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from indices.reading.labels import Labels, display_names
from indices.reading.objects import PAIR
from indices.reading.spellings import usual_spellings
from indices.storage.arrays import Array
from indices.terms import TermKind, TermRecord
from indices.text import loose

_IDENTITY = ["kind", "value"]


def looked_up(cells: pl.Series, keys: pl.Series, ids: Array) -> Array:
    """The id of each cell's key, or -1. Both are of one categorical type."""
    codes, known = cells.to_physical().to_numpy(), keys.to_physical().to_numpy()
    table = np.full(max(codes.max(initial=0), known.max(initial=0)) + 1, -1, np.int32)
    table[known] = ids
    found: Array = table[codes]
    return found


def relation_spellings(keys: Sequence[str], labels: Labels) -> dict[str, list[str]]:
    """Each relation's first spelling, with those that differ from it only in case or spacing."""
    groups: dict[tuple[bool, str], list[str]] = {}
    for key in keys:
        is_id = key in labels or ":" in key
        groups.setdefault((is_id, key if is_id else loose(key)), []).append(key)
    return {first: others for first, *others in groups.values()}


def number_terms(
    rows: pl.DataFrame, pairs: pl.DataFrame, values: pl.DataFrame, labels: Labels
) -> tuple[Array, Array, list[TermRecord]]:
    """The term ids of the subjects and of the objects. Two spellings of one name or value are one term."""
    subjects = rows.select("source", key="subject").unique(maintain_order=True)
    objects = pairs.join(values, on=PAIR, how="left", maintain_order="left").select(
        "source", *_IDENTITY, key="object"
    )
    key = pl.col("key").cast(pl.String)
    name_kind = pl.when(key.str.starts_with("_:")).then(TermKind.EVENT.value).otherwise(TermKind.ENTITY.value)
    seen = (
        pl.concat([subjects, objects], how="diagonal")
        .unique(maintain_order=True)
        .with_columns(kind=pl.coalesce("kind", name_kind).cast(pl.UInt8), value=pl.coalesce("value", key))
    )
    display: dict[str, str] = {}
    for _, of_file in seen.filter(kind=TermKind.ENTITY.value).group_by("source", maintain_order=True):
        display = display_names(of_file["value"]) | display
    usual, others = usual_spellings(rows, display, labels), dict[str, list[str]]()
    if usual:
        for spelling, name in usual.items():
            others.setdefault(name, []).append(display[spelling])
        is_entity = pl.col("kind") == TermKind.ENTITY.value
        seen = seen.with_columns(
            value=pl.when(is_entity).then(pl.col("value").replace(usual)).otherwise("value")
        )
    table = seen.unique(_IDENTITY, keep="first", maintain_order=True).with_row_index("id")
    terms = []
    for spelling, kind, value in table.select("key", *_IDENTITY).iter_rows():
        if kind in (TermKind.ENTITY, TermKind.EVENT):
            name, *aliases = labels.get(value) or dict.fromkeys(
                [display.get(value, value), *others.get(value, ())]
            )
            terms.append(TermRecord(TermKind(kind), value, name, tuple(aliases)))
        else:
            terms.append(TermRecord(TermKind(kind), spelling, value))
    things = seen.filter(pl.col("kind") <= TermKind.EVENT.value).join(
        table.select(*_IDENTITY, "id"), on=_IDENTITY
    )
    ends = [looked_up(rows[end], things["key"], things["id"].to_numpy()) for end in ("subject", "object")]
    is_valued = pl.col("relation").is_in(values["relation"].unique().implode())
    valued = rows.select(PAIR).with_row_index().filter(is_valued)
    valued = valued.join(values.join(table.select(*_IDENTITY, "id"), on=_IDENTITY), on=PAIR)
    ends[1][valued["index"].to_numpy()] = valued["id"].to_numpy()
    return ends[0], ends[1], terms
