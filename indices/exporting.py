"""Writes an index's facts as a table or as RDF."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import pyoxigraph as ox

from indices.errors import InputError
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.index import Index
from indices.rdf.writing import write_rdf
from indices.reading.lines import suffix_of
from indices.reading.numbers import TWO_WAY
from indices.reading.sheets import inert
from indices.terms import TermKind, Terms
from indices.time.value import Precision, Time

_RDF = {".ttl": ox.RdfFormat.TURTLE, ".nt": ox.RdfFormat.N_TRIPLES}
_ROWS_AT_ONCE = 500_000
_OPEN_ENDS = {Timing.UNKNOWN_END: "unknown", Timing.UNKNOWN_START_ONGOING: "present"}


def export(index: Index, path: Path, labels: Path | None = None) -> None:
    """The extension names the format. `labels` gets the names of a table's ids."""
    index.need_facts("An export")
    if (suffix := suffix_of(path)) not in (".csv", ".parquet", *_RDF):
        raise InputError(f"Cannot tell the format of {path}. End its name in .csv, .parquet, .ttl or .nt.")
    with _replacing(path) as file:
        if suffix in _RDF:
            write_rdf(index, file, _RDF[suffix])
        elif suffix == ".csv":
            _write_csv(_table(index), file)
        else:
            _table(index).write_parquet(file)
    if labels:
        with _replacing(labels) as file:
            _write_csv(_labels(index), file)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that is there stays as it is until the new one is whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(draft, "wb", 6) if path.suffix.lower() == ".gz" else draft.open("wb") as file:
            yield file  # type: ignore[misc]
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.is_file():
            draft.unlink()


def _write_csv(table: pl.DataFrame, file: IO[bytes]) -> None:
    safe = table.select(inert(pl.nth(at)).alias(str(at)) for at in range(table.width))
    header = pl.DataFrame({"name": table.columns}).select(inert(pl.col("name"))).to_series()
    safe = safe.rename(dict(zip(safe.columns, header, strict=True)))
    for first in range(0, max(safe.height, 1), _ROWS_AT_ONCE):
        file.write(safe.slice(first, _ROWS_AT_ONCE).write_csv(include_header=not first).encode())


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
