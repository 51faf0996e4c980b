"""An opened index: one unchanging view of a folder, whatever is written there later."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from indices.encoder import Encoder
from indices.errors import InputError
from indices.facts.table import Facts
from indices.names import Names
from indices.parts import Card, Parts, part_files
from indices.profile import Profile
from indices.rdf.view import RdfView
from indices.relations import Relations
from indices.storage.arrays import unpack_json
from indices.storage.manifest import DamagedIndexError, Manifest, read_manifest
from indices.storage.segments import TableFlags
from indices.tables.store import Tables
from indices.terms import Terms
from indices.vectors import describe_devices


def _encoder_for(manifest: Manifest, wanted: str | None) -> Encoder:
    encoder = Encoder(wanted or manifest.encoder, (manifest.encoder, manifest.encoder_fingerprint))
    if wanted and wanted != manifest.encoder:
        try:
            _ = encoder.fingerprint
        except InputError as error:
            raise InputError(
                f"The index was built with the encoder {manifest.encoder} and cannot be opened with "
                f"{wanted}. Leave out --encoder, or build the index again with the new one. {error}"
            ) from error
    return encoder


class Index:
    def __init__(self, path: Path, manifest: Manifest, encoder: Encoder) -> None:
        self.path = path
        self.version = manifest.version
        self.timezone = manifest.timezone
        self.open_end = manifest.open_end
        self.encoder = encoder
        self.manifest = manifest
        self.folder = path.absolute()
        self.segments = segments = [file.open(path) for file in manifest.segments]
        self.tombstones = tombstones = [file.open(path) for file in manifest.tombstones]
        profile = manifest.profile.open(path)
        try:
            self.names = Names(segments)
            self.terms = Terms(segments, self.names)
            self.relations = Relations(segments)
            self.facts = Facts(segments, tombstones)
            self.profile = Profile(profile)
            self.rdf = RdfView(segments, self.terms, self.relations, self.facts)
        except (KeyError, ValueError, TypeError) as error:
            raise DamagedIndexError(path, f"its tables are unreadable ({error})") from error
        self.tables = Tables((), ())
        self.parts = Parts(self.folder, manifest)

    @classmethod
    def open(cls, path: str | Path, encoder: str | None = None) -> Index:
        """Maps the files and reads little. `encoder` may name another copy of the index's own encoder."""
        path = Path(path)
        manifest = read_manifest(path)
        while True:
            try:
                return cls(path, manifest, _encoder_for(manifest, encoder))
            except DamagedIndexError:
                # A writer may have swapped the manifest and deleted the old files in between.
                stale, manifest = manifest, read_manifest(path)
                if manifest == stale:
                    raise

    def reopened(self) -> Index:
        """The folder's present version."""
        same = read_manifest(self.folder).encoder_fingerprint == self.manifest.encoder_fingerprint
        index = Index.open(self.folder)
        index.path, index.encoder = self.path, self.encoder if same else index.encoder
        return index

    @property
    def endpoint(self) -> str | None:
        """Where the facts are, if the index holds only their names and profile."""
        return self.rdf.source.endpoint

    @property
    def table_flags(self) -> list[TableFlags]:
        stored = (unpack_json(segment["tables"]) for segment in self.segments if "tables" in segment)
        return [TableFlags(**table) for tables in stored for table in tables]

    def need_facts(self, purpose: str) -> None:
        if self.endpoint:
            raise InputError(
                f"{purpose} needs an index that holds the facts, and those of {self.path} are at "
                f"{self.endpoint}. Index a dump of the graph instead."
            )

    def attach(self, name: str, folder: Path, card: Card) -> Index:
        """Copies a trained part in, replacing any of that name, and returns the index that has it."""
        return self.attach_all({name: (folder, card)})

    def attach_all(self, parts: Mapping[str, tuple[Path, Card]]) -> Index:
        """As `attach`, for parts that belong together: the index gets all of them or none."""
        from indices.storage.writer import WAIT_SECONDS, writing

        fingerprint = self.manifest.encoder_fingerprint
        files = {
            name: part_files(name, Path(folder), card, fingerprint) for name, (folder, card) in parts.items()
        }
        with writing(self.folder, WAIT_SECONDS) as writer:
            current = read_manifest(self.folder)
            if (current.version, current.encoder) != (self.version, self.manifest.encoder):
                name = next(iter(parts))
                raise InputError(f"The index in {self.path} changed while {name!r} was trained. Train again.")
            added = {name: writer.add_part(own) for name, own in files.items()}
            manifest = current.model_copy(update={"parts": current.parts | added})
            writer.commit(manifest)
            return Index(self.folder, manifest, self.encoder)

    def summary(self) -> dict[str, Any]:
        """Plain data about the index. This also checks every stored file against its checksum."""
        for file in self.manifest.files:
            file.verify(self.folder)
        search_device, warnings = describe_devices()
        warnings += [
            f"The trained part {name!r} is damaged. Train it again." for name in self.parts.damaged()
        ]
        warnings += (self.parts.misfits() | self.parts.outdated()).values()
        span = self.profile.span
        return {
            "facts": sum(relation.facts for relation in self.profile.relations),
            "entities": self.profile.entities,
            "events": self.profile.events,
            "relations": sum(relation.facts > 0 for relation in self.profile.relations),
            "time_span": [str(time) for time in span] if span else None,
            "timezone": self.timezone,
            "sources": self.facts.sources,
            **({"endpoint": self.endpoint} if self.endpoint else {}),
            "parts": {name: asdict(card) for name, card in self.parts.cards().items()},
            "encoder": self.encoder.name,
            "devices": {"encoder": "cpu", "faiss": search_device},
            "format": self.manifest.format,
            "version": self.version,
            "warnings": warnings,
        }
