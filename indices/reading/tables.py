"""Several tables and their labels as the content of one segment."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.empty_ends import settle_empty_ends
from indices.reading.labels import Labels, UnusedLabelsError, read_labels
from indices.reading.layout import Layout
from indices.reading.objects import PAIR, ValueReader, decide_kinds
from indices.reading.overrides import value_kinds
from indices.reading.problems import Problems
from indices.reading.repeated import without_repeats
from indices.reading.rows import Rows, read_rows
from indices.reading.sources import Table
from indices.reading.vocabulary import looked_up, number_terms, relation_spellings
from indices.relations import RelationRecord
from indices.storage.arrays import Array
from indices.storage.segments import SegmentContent
from indices.terms import TermKind
from indices.text import identifier_name

if TYPE_CHECKING:
    from indices.index import Index

_TIMES = ("start", "start_hi", "start_precision", "end", "end_hi", "end_precision")


@dataclass(frozen=True)
class Findings:
    """What a reading notes beside the facts."""

    problems: Problems = field(default_factory=Problems)
    layouts: dict[str, Layout] = field(default_factory=dict)


def read_tables(
    given: Sequence[Table],
    options: BuildOptions,
    progress: Progress,
    known: Index | None,
    findings: Findings,
    labels_are_used: bool = False,
) -> SegmentContent:
    """Fact ids follow the order of the rows.

    With `known`, a relation that it has is read as it was there.
    With `labels_are_used`, the labels need not name any of these facts' ids.
    """
    problems, cells = findings.problems, pl.Categorical(pl.Categories.random())
    earlier = known.table_flags if known else ()
    tables = [read_rows(table, cells, options, earlier, problems, progress) for table in given]
    findings.layouts.update((table.name, table.layout) for table in tables)
    progress("Numbering", 0, 1)
    rows, spans = _joined(tables)
    tables = [replace(table, facts=table.facts.clear()) for table in tables]
    rows = _sound(rows, tables, problems)
    labels = {key: names for table in given for key, names in table.labels.items()}
    with suppress(*[UnusedLabelsError] * labels_are_used):
        labels |= _labels(rows, options)
    relations, numbers = _relations(rows, labels, known)
    subjects = set(rows["subject"].unique())
    is_coded = all(map(str.isdigit, (*subjects, *rows["relation"].unique())))
    ids = set(rows["object"].unique()) if is_coded else labels
    rows = rows.with_columns(relation=numbers)
    pairs = _pairs(rows)
    relations = _with_kinds(relations, pairs, subjects, ids, options, known)

    count = len(problems)
    values = ValueReader(tables, relations, options).read(rows, pairs, problems)
    problems.settle(options.skip_bad_rows)
    if len(problems) > count:
        pairs = _pairs(rows := _sound(rows, tables, problems))
    subject, object_, terms = number_terms(rows, pairs, values, labels)
    qualifiers = rows["qualifiers"].unique(maintain_order=True)
    facts = {name: rows[name].to_numpy() for name in ("relation", "span", "source", "line")}
    facts["qualifiers"] = looked_up(rows["qualifiers"], qualifiers, np.arange(len(qualifiers)))
    del rows, pairs
    facts |= {"subject": subject, "object": object_}
    span, sources = facts["span"], [table.name for table in tables]
    own = {name: spans[name].to_numpy()[span] for name in ("open_end", "timing", "start", "start_precision")}
    facts["timing"], relations = settle_empty_ends(facts | own, own["open_end"], relations, options, known)
    del own, subject, object_
    period = (
        spans.select(pl.struct("start", "start_hi", "end", "end_hi").rank("dense")).to_series().to_numpy()
    )
    facts, texts = without_repeats(facts, period[span], terms, qualifiers.to_list(), sources)
    span = facts.pop("span")
    facts |= {name: spans[name].to_numpy()[span] for name in _TIMES} | {"id": np.arange(len(span))}
    progress("Numbering", 1, 1)
    flags = [table.flags for table in tables if table.flags]
    return SegmentContent(terms, relations, facts, sources, texts, tables=flags)


def _joined(tables: Sequence[Rows]) -> tuple[pl.DataFrame, pl.DataFrame]:
    firsts = np.cumsum([0, *(table.spans.height for table in tables)]).tolist()
    rows = (
        table.facts.select(
            "line",
            "subject",
            "relation",
            "object",
            "qualifiers",
            pl.col("span") + first,
            source=pl.lit(number, pl.Int32),
        )
        for number, (table, first) in enumerate(zip(tables, firsts, strict=False))
    )
    return pl.concat(rows), pl.concat(table.spans for table in tables)


def _sound(rows: pl.DataFrame, tables: Sequence[Rows], problems: Problems) -> pl.DataFrame:
    """Without any fact of a bad row."""
    for source, table in enumerate(tables):
        if len(lines := problems.lines(table.name)):
            rows = rows.remove(pl.col("line").is_in(lines.cast(pl.Int32).implode()), source=source)
        elif not (rows["source"] == source).any():
            raise InputError(f"{table.name} has a header and no facts.")
    if rows.is_empty():
        problems.stop_if_any()
    return rows


def _pairs(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(PAIR).unique(maintain_order=True)


def _labels(rows: pl.DataFrame, options: BuildOptions) -> Labels:
    if not options.labels:
        return {}
    entities = {*rows["subject"].unique(), *rows["object"].unique()}
    return read_labels(Path(options.labels), options.encoding, entities, set(rows["relation"].unique()))


def _relations(rows: pl.DataFrame, labels: Labels, known: Index | None) -> tuple[list[RelationRecord], Array]:
    """The relations, with their kinds yet to be decided, and that of each row."""
    keys = rows["relation"].unique(maintain_order=True)
    spellings = relation_spellings(keys.to_list(), labels)
    numbers = {key: at for at, (first, others) in enumerate(spellings.items()) for key in (first, *others)}
    records = []
    for key, others in spellings.items():
        name, *aliases = labels.get(key) or [identifier_name(key)]
        record = RelationRecord(key, name, (*aliases, *others), TermKind.ENTITY)
        found = known.relations.spelled(key) if known else None
        records.append(known.relations.record(found) if known and found is not None else record)
    return records, looked_up(rows["relation"], keys, np.array([numbers[key] for key in keys]))


def _with_kinds(
    relations: Sequence[RelationRecord],
    pairs: pl.DataFrame,
    subjects: set[str],
    ids: Container[str],
    options: BuildOptions,
    known: Index | None,
) -> list[RelationRecord]:
    chosen = value_kinds(options, {relation.key: relation.name for relation in relations})
    if known:
        subjects = subjects | {
            cell for cell in pairs["object"].unique() if known.terms.thing(cell) is not None
        }
        chosen = {
            r.key: r.value_kind for r in relations if known.relations.spelled(r.key) is not None
        } | chosen
    forced = {at: chosen[relation.key] for at, relation in enumerate(relations) if relation.key in chosen}
    kinds = decide_kinds(pairs, [relation.name for relation in relations], forced, subjects, ids)
    return [replace(relation, value_kind=kind) for relation, kind in zip(relations, kinds, strict=True)]
