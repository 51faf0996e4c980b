"""From files to an index."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.encoder import Encoder
from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.parts import recover_parts
from indices.progress import Progress, silent
from indices.storage.arrays import Arrays, pack_json
from indices.storage.files import StoredFile
from indices.storage.history import BUILD, Origin, Version
from indices.storage.manifest import Manifest, StoredPart, read_manifest
from indices.storage.segments import content_digest, no_content, pack_segment
from indices.tables.stored import StoredTable
from indices.text import relation_words

if TYPE_CHECKING:
    from indices.storage.writer import Writer

__all__ = ["BuildOptions", "Made", "Progress", "build_index", "write_index"]

_DEFAULTS = BuildOptions()


@dataclass
class Made:
    """What a new index holds. The files of its `rows` are written already."""

    segment: Arrays = field(default_factory=dict)
    profile: Arrays = field(default_factory=dict)
    sources: tuple[Origin, ...] = ()
    tables: Sequence[StoredTable] = ()
    rows: Sequence[StoredFile] = ()
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lines: Arrays | None = None
    digests: Sequence[str] = ()
    """Of whatever decides the graph view."""


def _existing_parts(out: Path) -> dict[str, StoredPart]:
    try:
        return read_manifest(out).parts
    except InputError:
        return recover_parts(out)


def build_index(
    files: Sequence[Any],
    out: Path,
    options: BuildOptions = _DEFAULTS,
    progress: Progress | None = None,
    force: bool = False,
) -> Index:
    """Indexes the sources into `out`. An index there is replaced only once the new one is whole.

    Its trained parts are kept, with a warning for each that the new index cannot use. One whose updates
    would be lost is replaced only with `force`.
    `progress` is called with a stage's name, the work done, and the total if that is known.
    """
    # Polars and SciPy are slow to import, and asking a question needs neither.
    from indices.profiling import profile_of
    from indices.sourcing import flags_for, read_sources
    from indices.tables.database import write_tables
    from indices.updating.origins import origins_of
    from indices.updating.syncing.lines import file_states, line_digests

    report = progress or silent

    def make(encoder: Encoder, writer: Writer) -> Made:
        states = file_states(files, options)
        read = read_sources(files, options, report)
        made = Made(sources=origins_of(files, options))
        if read.tables:
            report("Storing the tables", 0, None)
            stored = write_tables(path := writer.new_database(), read.tables)
            flags = [flags_for(table, options) for table in read.tables]
            made.tables = [
                own.model_copy(update={"flags": one}) for own, one in zip(stored, flags, strict=True)
            ]
            made.rows, made.labels = [writer.seal(path)], read.labels
            made.digests = [*(table.digest() for table in read.tables), repr([flags, read.labels])]
            if not read.facts:
                made.lines = line_digests(states, made.tables, read.plain, options)
        content, said = (read.facts, report) if read.facts else (no_content(), silent)
        del read
        said("Embedding names", 0, None)
        embedded = [encoder.vector(relation_words(relation.name)) for relation in content.relations]
        made.segment = pack_segment(content, encoder, said)
        said("Profiling", 0, 1)
        made.profile = profile_of([made.segment], [], encoder, embedded)
        said("Profiling", 1, 1)
        return made

    return write_index(Path(out), options, make, report, force)


def write_index(
    out: Path,
    options: BuildOptions,
    make: Callable[[Encoder, Writer], Made],
    report: Progress,
    force: bool = False,
) -> Index:
    """`make` is called once the folder is locked."""
    from indices.storage.writer import writing
    from indices.updating.rebuilding import check_nothing_is_lost

    with writing(out) as writer:
        encoder = Encoder(options.encoder)
        made = make(encoder, writer)
        if not force:
            check_nothing_is_lost(out, made.sources)
        version, facts = content_digest(made.segment), len(made.segment["facts.id"])
        if made.digests:
            version = hashlib.sha256(" ".join([version, *made.digests]).encode()).hexdigest()[:16]
        report("Writing", 0, 1)
        first = Version(
            number=BUILD,
            action="index",
            digest=version,
            sources=made.sources,
            counts={"added": facts + sum(table.rows for table in made.tables)},
            next_fact=facts,
        )
        manifest = Manifest(
            version=version,
            encoder=encoder.name,
            encoder_fingerprint=encoder.fingerprint,
            timezone=options.timezone,
            open_end=options.open_end,
            segments=(writer.add_arrays("segment", made.segment),),
            profile=writer.add_arrays("profile", made.profile),
            parts=_existing_parts(out),
            tables=tuple(made.tables),
            rows=tuple(made.rows),
            labels=writer.add_arrays("labels", {"labels": pack_json(made.labels)}) if made.labels else None,
            view_is_due=bool(made.tables),
            next_fact=facts,
            history=(first,),
            sources=made.sources,
            lines=writer.add_arrays("lines", made.lines) if made.lines else None,
        )
        writer.commit(manifest)
        report("Writing", 1, 1)
        index = Index(out, read_manifest(out), encoder)
    for message in index.parts.misfits().values():
        warnings.warn(message, stacklevel=2)
    return index
