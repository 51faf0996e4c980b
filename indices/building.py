"""From files to an index."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from indices.encoder import Encoder
from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.parts import recover_parts
from indices.progress import Progress, silent
from indices.storage.arrays import Arrays
from indices.storage.manifest import Manifest, StoredPart, read_manifest
from indices.storage.segments import content_digest, pack_segment
from indices.text import relation_words

__all__ = ["BuildOptions", "Progress", "build_index", "write_index"]

_DEFAULTS = BuildOptions()


def _existing_parts(out: Path) -> dict[str, StoredPart]:
    try:
        return read_manifest(out).parts
    except InputError:
        return recover_parts(out)


def build_index(
    files: Sequence[Any], out: Path, options: BuildOptions = _DEFAULTS, progress: Progress | None = None
) -> Index:
    """Indexes files and frames into `out`. An index there is replaced only once the new one is whole.

    Its trained parts are kept, with a warning for each that the new index cannot use.
    `progress` is called with a stage's name, the work done, and the total if that is known.
    """
    # Polars and SciPy are slow to import, and asking a question needs neither.
    from indices.profiling import profile_of
    from indices.reading.graph import read_graph

    report = progress or silent

    def make(encoder: Encoder) -> tuple[Arrays, Arrays]:
        content = read_graph(files, options, report)
        report("Embedding names", 0, None)
        embedded = [encoder.vector(relation_words(relation.name)) for relation in content.relations]
        segment = pack_segment(content, encoder, report)
        report("Profiling", 0, 1)
        profile = profile_of([segment], [], encoder, embedded)
        report("Profiling", 1, 1)
        return segment, profile

    return write_index(Path(out), options, make, report)


def write_index(
    out: Path, options: BuildOptions, make: Callable[[Encoder], tuple[Arrays, Arrays]], report: Progress
) -> Index:
    """`make` gives the one segment and the profile. It is called once the folder is locked."""
    from indices.storage.writer import writing

    with writing(out) as writer:
        encoder = Encoder(options.encoder)
        segment, profile = make(encoder)
        version = content_digest(segment)
        report("Writing", 0, 1)
        manifest = Manifest(
            version=version,
            encoder=encoder.name,
            encoder_fingerprint=encoder.fingerprint,
            timezone=options.timezone,
            open_end=options.open_end,
            segments=(writer.add_arrays("segment", segment),),
            profile=writer.add_arrays("profile", profile),
            parts=_existing_parts(out),
        )
        writer.commit(manifest)
        report("Writing", 1, 1)
        index = Index(out, manifest, encoder)
    for message in index.parts.misfits().values():
        warnings.warn(message, stacklevel=2)
    return index
