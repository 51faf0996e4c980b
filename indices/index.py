"""An opened index: one unchanging view of a folder, whatever is written there later."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.encoder import Encoder
from indices.errors import InputError
from indices.facts.table import Facts
from indices.graph import StoredGraph
from indices.history.moments import KnownAt, version_at
from indices.names import Names
from indices.parts import Card, Parts, part_files
from indices.profile import Profile
from indices.progress import Progress, silent
from indices.rdf.view import RdfView
from indices.relations import Relations
from indices.storage.arrays import unpack_json
from indices.storage.files import DamagedIndexError
from indices.storage.history import BUILD, Version
from indices.storage.manifest import MANIFEST, Manifest, read_manifest
from indices.storage.segments import TableFlags
from indices.summary import summary
from indices.tables.arrangement import Arrangement
from indices.tables.store import Tables
from indices.terms import Terms

if TYPE_CHECKING:
    from indices.kinds import Kinds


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


@dataclass(frozen=True)
class Recalled:
    """What an earlier version held, in place of what the folder's files say."""

    graph: StoredGraph
    orders: Mapping[int, Arrangement]
    labels: dict[str, tuple[str, ...]]


def _stored_graph(path: Path, manifest: Manifest) -> StoredGraph:
    segments = [file.open(path) for file in manifest.segments]
    tombstones = [file.open(path) for file in manifest.tombstones]
    profile = manifest.profile.open(path)
    try:
        return StoredGraph(segments, tombstones, profile)
    except (KeyError, ValueError, TypeError) as error:
        raise DamagedIndexError(path, f"its tables are unreadable ({error})") from error


class Index:
    def __init__(
        self, path: Path, manifest: Manifest, encoder: Encoder, recalled: Recalled | None = None
    ) -> None:
        self.path = path
        self.version = manifest.version
        self.timezone = manifest.timezone
        self.open_end = manifest.open_end
        self.encoder = encoder
        self.manifest = manifest
        self.folder = path.absolute()
        self._recalled = recalled
        self.stored_graph = recalled.graph if recalled else _stored_graph(path, manifest)
        """While `manifest.view_is_due`, it lacks the facts of the tables as they are now."""
        self._labels = manifest.labels.open(path) if manifest.labels else None
        runs = manifest.orders.open(path) if manifest.orders else {}
        orders = recalled.orders if recalled else {int(id): Arrangement(own) for id, own in runs.items()}
        self.tables = Tables([file.checked(self.folder) for file in manifest.rows], manifest.tables, orders)
        self.parts = Parts(self.folder, manifest)
        self._graph = None if manifest.view_is_due else self.stored_graph
        self._deriving = threading.Lock()
        self.seconds_deriving = 0.0
        """What making the graph view took, which no time limit counts."""

    def graph(self, progress: Progress = silent) -> StoredGraph:
        """All the facts. The first call makes the graph view of the tables, and stores it if it can."""
        with self._deriving:
            if self._graph is None:
                from indices.tables.graph.keeping import kept_view

                began = time.monotonic()
                self._graph = kept_view(self, progress)
                self.seconds_deriving = time.monotonic() - began
            return self._graph

    @property
    def has_graph(self) -> bool:
        """Whether `graph` has nothing left to make."""
        return self._graph is not None

    @cached_property
    def names(self) -> Names:
        return self.graph().names

    @cached_property
    def terms(self) -> Terms:
        return self.graph().terms

    @cached_property
    def relations(self) -> Relations:
        return self.graph().relations

    @cached_property
    def facts(self) -> Facts:
        return self.graph().facts

    @cached_property
    def profile(self) -> Profile:
        return self.graph().profile

    @cached_property
    def rdf(self) -> RdfView:
        return self.graph().rdf

    @cached_property
    def kinds(self) -> Kinds:
        from indices.kinds import Kinds

        return Kinds(self)

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """What `--labels` calls the ids in the tables."""
        if self._recalled:
            return self._recalled.labels
        stored = unpack_json(self._labels["labels"]) if self._labels else {}
        return {key: tuple(names) for key, names in stored.items()}

    @property
    def overrides(self) -> frozenset[str]:
        """See `indices.updating.overrides`."""
        file = self.manifest.overrides
        return frozenset(unpack_json(file.open(self.folder)["digests"]) if file else ())

    @cached_property
    def versions(self) -> tuple[Version, ...]:
        """Up to this one. Format 1 kept no history, so what it left is the first."""
        if self.manifest.history:
            return self.manifest.history
        found = Version(
            number=BUILD,
            time=datetime.fromtimestamp((self.folder / MANIFEST).stat().st_mtime, UTC),
            action="index",
            digest=self.version,
            counts={"added": len(self.stored_graph.facts)},
            next_fact=self.stored_graph.next_fact,
        )
        return (found,)

    @property
    def is_past(self) -> bool:
        """Whether it was opened at a version that was no longer the latest."""
        return self._recalled is not None

    def at(self, known_at: KnownAt | None) -> Index:
        """This version or an earlier one. It is put together in memory, and cannot be changed."""
        if known_at is None or version_at(self.versions, known_at, self.timezone) == self.versions[-1]:
            return self
        from indices.history.past import past_of

        while True:
            manifest = read_manifest(self.folder)
            try:
                latest = self if manifest == self.manifest else self.reopened()
                return past_of(latest, version_at(latest.versions, known_at, self.timezone).number).opened()
            except DamagedIndexError:
                if read_manifest(self.folder) == manifest:
                    raise

    def need_latest(self, purpose: str) -> None:
        if self.is_past:
            raise InputError(f"{purpose} needs the latest version of the index. Leave out known_at.")

    @classmethod
    def open(cls, path: str | Path, encoder: str | None = None) -> Index:
        """Checks and maps the files. `encoder` may name another copy of the index's own encoder."""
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

    def verify(self) -> None:
        """Checks every file again, since one may have been damaged while it was open."""
        for file in self.manifest.files:
            file.verify(self.folder)

    @property
    def endpoint(self) -> str | None:
        """Where the facts are, if the index holds only their names and profile."""
        return self.stored_graph.rdf.source.endpoint

    @property
    def table_flags(self) -> list[TableFlags]:
        stored = (
            unpack_json(segment["tables"]) for segment in self.stored_graph.segments if "tables" in segment
        )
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

        self.need_latest("Storing a trained part")
        fingerprint = self.manifest.encoder_fingerprint
        files = {
            name: part_files(name, Path(folder), card, fingerprint) for name, (folder, card) in parts.items()
        }
        with writing(self.folder, WAIT_SECONDS) as writer:
            current = read_manifest(self.folder)
            if (current.version, current.encoder) != (self.version, self.manifest.encoder):
                name = next(iter(parts))
                raise InputError(f"The index in {self.path} changed while {name!r} was trained. Train again.")
            if current.view_is_due and self.has_graph:
                from indices.tables.graph.keeping import with_view

                # The part may refer to the view's ids, which later updates must then keep.
                current = with_view(writer, current, self.graph())
            added = {name: writer.add_part(own) for name, own in files.items()}
            manifest = current.model_copy(update={"parts": current.parts | added})
            writer.commit(manifest)
            return Index(self.folder, manifest, self.encoder)

    def summary(self) -> dict[str, Any]:
        """Plain data about the index. This also checks every stored file against its checksum."""
        return summary(self)
