"""Several tables and their labels as the content of one segment."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.labels import Labels, read_labels
from indices.reading.overrides import open_ends
from indices.reading.problems import Problems
from indices.reading.rows import read_rows
from indices.reading.vocabulary import number_terms, relation_spellings, type_objects
from indices.relations import RelationRecord
from indices.storage.segments import SegmentContent
from indices.text import identifier_name

_IDENTITY = ["subject", "relation", "object", "qualifiers", "timing", "start", "start_hi", "end", "end_hi"]


def _read_files(
    files: Sequence[Path], sources: Sequence[str], options: BuildOptions, progress: Progress
) -> pl.DataFrame:
    problems = Problems()
    tables = []
    for number, (file, source) in enumerate(zip(files, sources, strict=True)):
        progress("Reading", number, len(files))
        tables.append(
            read_rows(file, source, options, problems).with_columns(source=pl.lit(number, pl.Int32))
        )
    problems.stop_if_any()
    return pl.concat(tables)


def _position_in(column: str, values: list[str]) -> pl.Expr:
    return pl.col(column).cast(pl.Enum(values)).to_physical().cast(pl.Int32)


def read_tables(
    files: Sequence[Path], sources: Sequence[str], options: BuildOptions, progress: Progress
) -> SegmentContent:
    """Fact ids follow the order of the rows. Of equal rows, the first is kept."""
    rows = _read_files(files, sources, options, progress)
    keys = rows["relation"].unique(maintain_order=True).to_list()
    labels: Labels = {}
    if options.labels:
        entities = {*rows["subject"].unique(), *rows["object"].unique()}
        labels = read_labels(Path(options.labels), options.encoding, entities, set(keys))
    spellings = relation_spellings(keys, labels)
    if len(spellings) < len(keys):
        firsts = {other: first for first, others in spellings.items() for other in others}
        rows, keys = rows.with_columns(pl.col("relation").replace(firsts)), list(spellings)
    aliases = {key: (*labels.get(key, ())[1:], *spellings[key]) for key in keys}
    names = {key: labels[key][0] if key in labels else identifier_name(key) for key in keys}

    chosen = pl.col("relation").replace_strict(
        {key: int(end) for key, end in open_ends(options, names).items()}, return_dtype=pl.UInt8
    )
    rows = rows.with_columns(timing=pl.when("open_end").then(chosen).otherwise("timing"))
    rows, kinds = type_objects(rows, sources, names, labels, options)
    rows, terms = number_terms(rows, labels)

    qualifiers = rows["qualifiers"].unique(maintain_order=True).to_list()
    facts = (
        rows.with_columns(_position_in("relation", keys), _position_in("qualifiers", qualifiers))
        .select(*_IDENTITY, "start_precision", "end_precision", "source", pl.col("line").cast(pl.Int32))
        .unique(_IDENTITY, keep="first", maintain_order=True)
        .with_columns(id=pl.int_range(pl.len(), dtype=pl.Int64))
    )
    progress("Reading", len(files), len(files))
    return SegmentContent(
        terms=terms,
        relations=[RelationRecord(key, names[key], aliases[key], kinds[key]) for key in keys],
        facts={column.name: column.to_numpy() for column in facts},
        sources=sources,
        qualifiers=qualifiers,
    )
