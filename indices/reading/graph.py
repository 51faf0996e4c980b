"""Files of any format as the content of one segment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.rdf.content import Reading
from indices.rdf.iris import key_of
from indices.rdf.parsing import read_triples
from indices.rdf.triples import Triples
from indices.reading.labels import Labels, read_labels
from indices.reading.lines import RDF_FORMATS, suffix_of
from indices.reading.merging import merged
from indices.reading.overrides import UnknownRelationError
from indices.reading.tables import read_tables
from indices.reading.times import zone_named
from indices.storage.segments import SegmentContent

Reader = Callable[[BuildOptions], SegmentContent]


def read_graph(files: Sequence[Path], options: BuildOptions, progress: Progress) -> SegmentContent:
    if not files:
        raise InputError("No files were given to index. Give files, or --endpoint URL.")
    zone_named(options.timezone)
    counts = Counter(file.name for file in files)
    sources = [file.name if counts[file.name] == 1 else str(file) for file in files]
    rdf, tables = (
        [at for at, file in enumerate(files) if (suffix_of(file) in RDF_FORMATS) == is_rdf]
        for is_rdf in (True, False)
    )
    readers: list[Reader] = []
    if rdf:
        readers.append(
            _rdf_reader([files[at] for at in rdf], [sources[at] for at in rdf], options, progress, not tables)
        )
    if tables:
        readers.append(
            partial(
                read_tables, [files[at] for at in tables], [sources[at] for at in tables], progress=progress
            )
        )
    if len(readers) == 1:
        return readers[0](options)
    (first, lacking), (second, also) = (_with_own_settings(reader, options) for reader in readers)
    if unknown := [error for setting, error in lacking.items() if setting in also]:
        raise unknown[0]
    return merged(first, second)


def _rdf_reader(
    files: Sequence[Path], sources: Sequence[str], options: BuildOptions, progress: Progress, labelled: bool
) -> Reader:
    """Beside tables, `--labels` is theirs."""
    triples, quads = read_triples(files, sources, options.encoding, progress)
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
