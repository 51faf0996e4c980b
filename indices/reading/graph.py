"""RDF and files with a fact to a row as the content of one segment."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.rdf.content import Reading
from indices.rdf.iris import key_of
from indices.rdf.parsing import read_triples
from indices.rdf.triples import Triples
from indices.reading.labels import Labels, read_labels
from indices.reading.merging import merged
from indices.reading.overrides import UnknownRelationError
from indices.reading.tables import Findings, read_tables
from indices.storage.segments import SegmentContent

if TYPE_CHECKING:
    from indices.index import Index
    from indices.tables.finding.sources import Sources

Reader = Callable[[BuildOptions], SegmentContent]


def read_facts(
    found: Sources,
    options: BuildOptions,
    progress: Progress,
    known: Index | None,
    findings: Findings,
    fitting: Collection[str] = (),
    labels_are_used: bool = False,
) -> SegmentContent:
    """`known` is the index that the facts are to change.

    The settings in `fitting` and, with `labels_are_used`, the labels need not fit, since a table took them.
    """
    rdf, tables = found.rdf, found.facts
    readers: list[Reader] = []
    if rdf:
        labelled = not tables and not labels_are_used
        earlier = found.earlier_rdf or (
            (known.rdf.source.blanks, known.rdf.packed_quads) if known else ({}, b"")
        )
        readers.append(_rdf_reader(list(rdf.values()), list(rdf), options, progress, labelled, earlier))
    if tables:
        if (rdf or fitting) and any("=" in setting for setting in (*options.open_end, *options.types)):
            # A setting for another source's relation makes the reader start again.
            tables = [replace(table, read=list(table.read()).__iter__) for table in tables]
        readers.append(
            partial(
                read_tables,
                tables,
                progress=progress,
                known=known,
                findings=findings,
                labels_are_used=labels_are_used,
            )
        )
    if len(readers) == 1 and not fitting:
        return readers[0](options)
    contents, lacking = zip(*(_with_own_settings(reader, options) for reader in readers), strict=True)
    for setting, error in lacking[0].items():
        if setting in lacking[-1] and setting not in fitting:
            raise error
    whole: SegmentContent = reduce(merged, contents)
    return whole


def _rdf_reader(
    files: Sequence[Path],
    sources: Sequence[str],
    options: BuildOptions,
    progress: Progress,
    labelled: bool,
    earlier: tuple[Mapping[str, tuple[int, int]], bytes],
) -> Reader:
    """Beside tables, `--labels` is theirs."""
    triples, quads = read_triples(files, sources, options.encoding, progress, *earlier)
    labels = (
        labels_for(triples, Path(options.labels), options.encoding) if options.labels and labelled else {}
    )
    return lambda options: Reading(triples, options, labels).content(quads)


def labels_for(triples: Triples, file: Path, encoding: str) -> Labels:
    nodes = {key_of(node) for triple in triples for node in triple[::2] if isinstance(node, str)}
    return read_labels(file, encoding, nodes, set(map(key_of, triples.using)))


def _with_own_settings(read: Reader, options: BuildOptions) -> tuple[SegmentContent, dict[str, InputError]]:
    """Reads without the settings that name another file's relations, and gives those too."""
    lacking: dict[str, InputError] = {}
    while True:
        try:
            return read(options), lacking
        except UnknownRelationError as error:
            lacking[error.setting] = error
            kept = [
                tuple(one for one in own if one not in lacking) for own in (options.open_end, options.types)
            ]
            options = replace(options, open_end=kept[0], types=kept[1])
