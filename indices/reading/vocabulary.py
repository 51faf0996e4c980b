"""Turning the text of facts into numbered terms."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence

import polars as pl

from indices.options import BuildOptions
from indices.reading.labels import Labels, display_names
from indices.reading.overrides import value_kinds
from indices.reading.problems import Problems, shown
from indices.reading.values import decide_kind, read_values
from indices.terms import TermKind, TermRecord

_VALUES = pl.Schema(
    {"relation": pl.String(), "object": pl.String(), "kind": pl.UInt8(), "value": pl.String()}
)


def _known_ids(rows: pl.DataFrame, labels: Labels) -> set[str]:
    """Labelled keys, and every object of a graph whose subjects and relations are all numbers."""
    is_coded = all(rows[column].unique().str.contains(r"^\d+$").all() for column in ("relation", "subject"))
    return set(rows["object"].unique()) if is_coded else set(labels)


def relation_spellings(keys: Sequence[str], labels: Labels) -> dict[str, list[str]]:
    """Each relation's first spelling, with those that differ from it only in case or spacing."""
    groups: dict[tuple[bool, str], list[str]] = {}
    for key in keys:
        is_id = key in labels or ":" in key
        words = unicodedata.normalize("NFKC", key).casefold().replace("_", " ").removesuffix(".").split()
        groups.setdefault((is_id, key if is_id else " ".join(words)), []).append(key)
    return {first: others for first, *others in groups.values()}


def type_objects(
    rows: pl.DataFrame,
    sources: Sequence[str],
    names: Mapping[str, str],
    labels: Labels,
    options: BuildOptions,
) -> tuple[pl.DataFrame, dict[str, TermKind]]:
    """Adds each object's `kind` and canonical `value`, null for a name, and gives each relation's kind."""
    forced = value_kinds(options, names)
    subjects = set(rows["subject"].unique())
    ids = _known_ids(rows, labels)
    kinds: dict[str, TermKind] = {}
    values: list[tuple[str, str, int, str]] = []
    problems = Problems()
    objects = pl.col("object").unique(maintain_order=True)
    groups = rows.group_by("relation", maintain_order=True).agg(
        objects, pl.col("semicolons").any(), pl.first("source")
    )
    for relation, cells, semicolons, source in groups.iter_rows():
        kind = forced[relation] if relation in forced else decide_kind(names[relation], cells, subjects, ids)
        kinds[relation] = TermKind.EVENT if all(cell.startswith("_:") for cell in cells) else kind
        if kind == TermKind.ENTITY:
            continue
        where = f"{sources[source]}, relation {shown(relation)}"
        read, faults = read_values(kind, cells, where, options, semicolons)
        values += [(relation, cell, kind.value, value) for cell, value in read.items()]
        if faults:
            bad = rows.filter(pl.col("relation") == relation, pl.col("object").is_in(list(faults)))
            remedy = f" (to keep this relation's objects as names, pass --type {shown(f'{relation}=entity')})"
            for (number,), found in bad.group_by("source"):
                problems.add(sources[number], found, pl.col("object").replace(faults) + remedy)
    problems.stop_if_any()
    typed = pl.DataFrame(values, _VALUES, orient="row")
    return rows.join(typed, on=["relation", "object"], how="left", maintain_order="left"), kinds


def number_terms(rows: pl.DataFrame, labels: Labels) -> tuple[pl.DataFrame, list[TermRecord]]:
    """Replaces subjects and objects with term ids. Two spellings of one number or time are one term."""

    def name_kind(column: str) -> pl.Expr:
        is_event = pl.col(column).str.starts_with("_:")
        return pl.when(is_event).then(TermKind.EVENT.value).otherwise(TermKind.ENTITY.value).cast(pl.UInt8)

    ends = {
        "subject": rows.select("source", key="subject", kind=name_kind("subject"), value="subject"),
        "object": rows.select(
            "source",
            key="object",
            kind=pl.coalesce("kind", name_kind("object")),
            value=pl.coalesce("value", "object"),
        ),
    }
    identity = ["kind", "value"]
    seen = pl.concat(
        end.unique(["source", *identity], keep="first", maintain_order=True) for end in ends.values()
    )
    display: dict[str, str] = {}
    for _, of_file in seen.filter(pl.col("kind") == TermKind.ENTITY.value).group_by(
        "source", maintain_order=True
    ):
        display = display_names(of_file["key"].unique()) | display
    table = seen.unique(identity, keep="first", maintain_order=True).with_row_index("id")
    terms = []
    for key, kind, value in table.select("key", *identity).iter_rows():
        if kind in (TermKind.ENTITY, TermKind.EVENT):
            name, *aliases = labels.get(key) or [display.get(key, key)]
            terms.append(TermRecord(TermKind(kind), key, name, tuple(aliases)))
        else:
            terms.append(TermRecord(TermKind(kind), key, value))
    ids = table.select(*identity, pl.col("id").cast(pl.Int32))
    numbered = (end.join(ids, on=identity, how="left", maintain_order="left")["id"] for end in ends.values())
    return rows.with_columns(**dict(zip(ends, numbered, strict=True))), terms
