"""Files of any format as the content of one segment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.rdf.content import Reading
from indices.rdf.iris import key_of
from indices.rdf.parsing import read_triples
from indices.rdf.triples import Triples
from indices.reading.columns import TRIPLE
from indices.reading.labels import Labels, read_labels
from indices.reading.merging import merged
from indices.reading.overrides import UnknownRelationError
from indices.reading.sources import gather
from indices.reading.tables import Findings, read_tables
from indices.reading.times import zone_named
from indices.storage.segments import SegmentContent

if TYPE_CHECKING:
    from indices.index import Index

Reader = Callable[[BuildOptions], SegmentContent]


def read_graph(
    inputs: Sequence[Any],
    options: BuildOptions,
    progress: Progress,
    known: Index | None = None,
    findings: Findings | None = None,
) -> SegmentContent:
    """`inputs` are paths and data frames. `known` is the index that their facts are to change."""
    zone_named(options.timezone)
    findings = findings or Findings()
    is_narrow = options.subject or options.event or options.relation or (known and known.table_flags)
    rdf, tables = gather(inputs, options, 2 if is_narrow else len(TRIPLE), findings.problems)
    readers: list[Reader] = []
    if rdf:
        readers.append(_rdf_reader(list(rdf.values()), list(rdf), options, progress, not tables, known))
    if tables:
        readers.append(partial(read_tables, tables, progress=progress, known=known, findings=findings))
    if len(readers) == 1:
        return readers[0](options)
    (first, lacking), (second, also) = (_with_own_settings(reader, options) for reader in readers)
    if unknown := [error for setting, error in lacking.items() if setting in also]:
        raise unknown[0]
    return merged(first, second)


def _rdf_reader(
    files: Sequence[Path],
    sources: Sequence[str],
    options: BuildOptions,
    progress: Progress,
    labelled: bool,
    known: Index | None,
) -> Reader:
    """Beside tables, `--labels` is theirs."""
    triples, quads = read_triples(
        files, sources, options.encoding, progress, known.rdf.source.blanks if known else {}
    )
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
