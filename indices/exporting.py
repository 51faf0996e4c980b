"""Writes an index's facts as a table or as RDF, or one of its tables."""

from __future__ import annotations

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pyoxigraph as ox

from indices.errors import InputError
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.index import Index
from indices.rdf.writing import write_rdf
from indices.reading.lines import suffix_of
from indices.reading.numbers import TWO_WAY
from indices.tables.lookup import load_table
from indices.terms import TermKind, Terms
from indices.time.value import Precision, Time
from indices.writing.columns import OutputColumn, table_columns
from indices.writing.files import TABLE_FORMATS, check_format, replacing, write_columns
from indices.writing.targets import check_target, is_same_file

_RDF = {".ttl": ox.RdfFormat.TURTLE, ".nt": ox.RdfFormat.N_TRIPLES}
_OPEN_ENDS = {Timing.UNKNOWN_END: "unknown", Timing.UNKNOWN_START_ONGOING: "present"}


def export(index: Index, path: Path, labels: Path | None = None, table: str | None = None) -> int:
    """Gives the number of facts or rows. The extension names the format, and `labels` gets the ids' names."""
    index.need_facts("An export")
    for target in filter(None, (path, labels)):
        check_target(index, target)
    if table is not None:
        if labels:
            raise InputError("--labels goes with the facts, and not with --table.")
        return _export_table(index, path, table)
    if labels and is_same_file(path, labels):
        raise InputError(f"The facts and --labels would both be written to {path}. Give two files.")
    suffix = check_format(path, (*TABLE_FORMATS, *_RDF), len(index.facts))
    if suffix in _RDF:
        with replacing(path) as file:
            write_rdf(index, file, _RDF[suffix])
    else:
        write_columns(path, _as_columns(_table(index)), "facts")
    if labels:
        write_columns(labels, _as_columns(_labels(index)), "labels", ".csv")
    return len(index.facts)


def _export_table(index: Index, path: Path, name: str) -> int:
    if suffix_of(path) in _RDF:
        raise InputError("RDF holds the whole graph. Leave out --table, or write .csv, .parquet or .xlsx.")
    table, _ = load_table(index, name)
    check_format(path, rows=table.rows)
    with index.tables.cursor() as cursor:
        write_columns(path, table_columns(cursor, table), table.name)
    return table.rows


def _as_columns(table: pl.DataFrame) -> list[OutputColumn]:
    return [OutputColumn(column.name, column.cast(pl.String)) for column in table]


def _table(index: Index) -> pl.DataFrame:
    facts, terms = index.facts, index.terms
    rows = np.argsort(facts.id)
    kinds = terms.kinds.tolist()
    spelled = pl.Series([_spelled(terms, term, kind) for term, kind in enumerate(kinds)], dtype=pl.String)
    relations = pl.Series([index.relations.key(relation) for relation in range(len(index.relations))])
    timing = facts.timing[rows]
    columns = {
        "subject": spelled.gather(facts.subject[rows]),
        "relation": relations.gather(facts.relation[rows]),
        "object": spelled.gather(facts.object[rows]),
        "start": _times(facts.start[rows], facts.start_precision[rows], np.isin(timing, WITH_START)),
        "end": _times(facts.end[rows], facts.end_precision[rows], np.isin(timing, WITH_END)),
    }
    for kind, word in _OPEN_ENDS.items():
        columns["end"] = columns["end"].scatter(np.flatnonzero(timing == kind), word)
    positions, texts = facts.qualifier_table()
    used, positions = np.unique(positions[rows], return_inverse=True)
    qualifiers = [json.loads(texts[at]) for at in used.tolist()]
    for name in sorted({name for own in qualifiers for name in own}):
        heading = name
        while heading in columns:
            heading = f"{heading} (qualifier)"
        columns[heading] = pl.Series([own.get(name) for own in qualifiers], dtype=pl.String).gather(positions)
    return pl.DataFrame(columns)


def _spelled(terms: Terms, term: int, kind: int) -> str:
    if kind not in (TermKind.NUMBER, TermKind.TIME):
        return terms.key(term)
    # With a fourth decimal, `1.234` cannot be taken for a thousand.
    return terms.name(term) + "0" * bool(re.match(TWO_WAY, terms.name(term)))


def _times(seconds: np.ndarray, precisions: np.ndarray, known: np.ndarray) -> pl.Series:
    times, positions = np.unique(16 * seconds + precisions, return_inverse=True)
    pairs = (divmod(time, 16) for time in times.tolist())
    texts = pl.Series([str(Time(lo, Precision(precision))) for lo, precision in pairs], dtype=pl.String)
    # Without its sign, a year after 9999 reads as a count of days.
    texts = texts.str.replace(r"^([\dX]{5})", "+${1}")
    return texts.gather(positions).scatter(np.flatnonzero(~known), None)


def _labels(index: Index) -> pl.DataFrame:
    terms, relations = index.terms, index.relations
    used = np.union1d(index.facts.subject, index.facts.object)
    entities = used[terms.kinds[used] == TermKind.ENTITY].tolist()
    rows = [(terms.key(term), name) for term in entities for name in (terms.name(term), *terms.aliases(term))]
    for relation in range(len(relations)):
        rows += [
            (relations.key(relation), name)
            for name in (relations.name(relation), *relations.aliases(relation))
        ]
    return pl.DataFrame(rows, ["id", "name"], orient="row")
