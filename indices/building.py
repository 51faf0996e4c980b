"""From files to an index."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from indices.encoder import Encoder
from indices.errors import InputError
from indices.facts.table import Facts
from indices.index import Index
from indices.names import Names
from indices.options import BuildOptions
from indices.parts import recover_parts
from indices.progress import Progress
from indices.relations import Relations
from indices.storage.arrays import Arrays
from indices.storage.manifest import Manifest, StoredPart, read_manifest
from indices.storage.segments import content_digest, pack_segment
from indices.terms import Terms

__all__ = ["BuildOptions", "Progress", "build_index", "write_index"]

_DEFAULTS = BuildOptions()


def _existing_parts(out: Path) -> dict[str, StoredPart]:
    try:
        return read_manifest(out).parts
    except InputError:
        return recover_parts(out)


def build_index(
    files: Sequence[Path], out: Path, options: BuildOptions = _DEFAULTS, progress: Progress | None = None
) -> Index:
    """Indexes the files into `out`. An index already there is replaced only once the new one is whole.

    Its trained parts are kept, with a warning for each that the new index cannot use.
    `progress` is called with a stage's name, the work done, and the total if that is known.
    """
    # Polars and SciPy are slow to import, and asking a question needs neither.
    from indices.profiling import measure_profile
    from indices.reading.graph import read_graph

    report = progress or (lambda stage, done, total: None)

    def make(encoder: Encoder) -> tuple[Arrays, Arrays]:
        segment = pack_segment(read_graph([Path(file) for file in files], options, report), encoder, report)
        report("Profiling", 0, 1)
        names = Names([segment])
        profile = measure_profile(
            Facts([segment], []), Terms([segment], names), Relations([segment]), names, encoder
        )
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
