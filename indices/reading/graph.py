"""Several files and their labels as the content of one segment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.labels import Labels, read_labels
from indices.reading.overrides import per_relation
from indices.reading.problems import Problems
from indices.reading.rows import read_rows
from indices.reading.times import zone_named
from indices.reading.vocabulary import number_terms, relation_spellings, type_objects
from indices.relations import RelationRecord
from indices.storage.segments import SegmentContent
from indices.text import identifier_name

_OPEN_ENDS = {"ongoing": Timing.ONGOING, "unknown": Timing.UNKNOWN_END, "point": Timing.POINT}
_IDENTITY = ["subject", "relation", "object", "qualifiers", "timing", "start", "start_hi", "end", "end_hi"]


def _source_names(files: Sequence[Path]) -> list[str]:
    """File names, or the paths as given where two files have one name."""
    counts = Counter(file.name for file in files)
    return [file.name if counts[file.name] == 1 else str(file) for file in files]


def _read_files(files: Sequence[Path], options: BuildOptions, progress: Progress) -> pl.DataFrame:
    problems = Problems()
    tables = []
    for number, (file, source) in enumerate(zip(files, _source_names(files), strict=True)):
        progress("Reading", number, len(files))
        tables.append(
            read_rows(file, source, options, problems).with_columns(source=pl.lit(number, pl.Int32))
        )
    problems.stop_if_any()
    return pl.concat(tables)


def _position_in(column: str, values: list[str]) -> pl.Expr:
    return pl.col(column).cast(pl.Enum(values)).to_physical().cast(pl.Int32)


def read_graph(files: Sequence[Path], options: BuildOptions, progress: Progress) -> SegmentContent:
    """Fact ids follow the order of the rows. Of equal rows, the first is kept."""
    if not files:
        raise InputError("No files were given to index.")
    zone_named(options.timezone)
    sources = _source_names(files)
    rows = _read_files(files, options, progress)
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

    open_ends = dict.fromkeys(keys, Timing.ONGOING) | per_relation(
        "--open-end", options.open_end, _OPEN_ENDS, names
    )
    chosen = pl.col("relation").replace_strict(
        {key: int(end) for key, end in open_ends.items()}, return_dtype=pl.UInt8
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
