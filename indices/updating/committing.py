"""Writing a change as the next version of an index."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from indices.history.edits import Edits, total
from indices.history.past import NO_ROWS
from indices.history.step import Earlier, Step
from indices.index import Index
from indices.progress import Progress
from indices.storage.arrays import Arrays, pack_json
from indices.storage.files import StoredFile
from indices.storage.history import Origin, Version
from indices.storage.manifest import FORMAT, Manifest
from indices.storage.writer import Writer
from indices.tables.arrangement import Arrangement
from indices.updating.comparing import Difference
from indices.updating.fact_writing import write_facts
from indices.updating.tables.change import TableChange
from indices.updating.tables.writing import write_changes

COUNTS = ("added", "removed", "closed", "unchanged")


@dataclass(frozen=True)
class Change:
    action: str
    facts: Difference | None = None
    tables: Sequence[TableChange] = ()
    labels: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    """All the names of those ids in the tables whose names change."""
    read: tuple[Origin, ...] = ()
    """The sources that were read for it."""
    sources: tuple[Origin, ...] | None = None
    """All that the index has from now on, if they change."""
    overrides: frozenset[str] | None = None
    """All of them, if it does not just add those of its facts and tables."""
    lines: Arrays | None = None
    """See `Manifest.lines`."""
    edits: Sequence[Edits] | None = None
    """Of a change that may both add and remove, as a user would count them."""
    restores: int | None = None

    @property
    def of_facts(self) -> Difference | None:
        """None if no fact or name changes."""
        return None if self.facts is None or self.facts.is_idle else self.facts

    @property
    def of_tables(self) -> list[TableChange]:
        return [own for own in self.tables if own.added.height or own.removed or own.is_restated]

    def is_idle(self, index: Index) -> bool:
        # Only a sync is about the sources themselves. A file that adds nothing does not become one.
        has_sources = self.edits is not None and self.sources != index.manifest.sources
        return not (self.of_facts or self.of_tables or self.labels or has_sources or self.restores)

    def counts(self) -> dict[str, int]:
        """The numbers of facts and rows `added`, `removed`, `closed` and `unchanged`."""
        parts = [own.counts() for own in (self.facts, *self.tables) if own]
        return {name: sum(own[name] for own in parts) for name in COUNTS}

    def summary(self) -> dict[str, int]:
        """The numbers of facts and rows `added`, `corrected` and `removed`."""
        if self.edits is not None:
            return total(self.edits)
        counts = self.counts()
        replaced = min(counts["added"], counts["removed"])
        return {
            "added": counts["added"] - replaced,
            "corrected": replaced + counts["closed"],
            "removed": counts["removed"] - replaced,
        }


def commit(writer: Writer, index: Index, change: Change, progress: Progress) -> None:
    """`index` is the current version, opened under the writer's lock."""
    manifest, number = index.manifest, index.versions[-1].number + 1
    # The ids in a graph view depend on whether that of the last version was stored.
    digest = hashlib.sha256(f"{manifest.version} {manifest.view_is_due}".encode())
    update = migrated(index)
    update["sources"] = manifest.sources if change.sources is None else change.sources
    step, earlier = Step(Earlier()), dict[str, Any](sources=manifest.sources)
    if difference := change.of_facts:
        facts, step, said = write_facts(writer, index, difference, progress)
        # A cell's fact is left out of the view for as long as a file states it too.
        is_due = bool(manifest.tables) and (len(difference.removed) > 0 or change.edits is not None)
        update |= facts | {"view_is_due": is_due}
        digest.update(said.encode())
    if tables := change.of_tables:
        stored, orders = write_changes(writer, index, tables, number)
        update |= stored | {"orders": write_orders(writer, orders), "lines": None}
        digest.update(repr([own.digest() for own in tables]).encode())
        held = {table.id: table for table in index.tables}
        before = {own.table.id: held.get(own.table.id) for own in tables}
        earlier["tables"] = {id: own and own.model_copy(update={"pieces": ()}) for id, own in before.items()}
        back = {
            id: index.tables.order(own).relative_to(orders.get(id, NO_ROWS))
            for id, own in before.items()
            if own
        }
        step = replace(step, orders=back)
    if change.labels:
        update["labels"] = write_labels(writer, (labels := index.labels) | dict(change.labels))
        earlier["labels"] = {key: labels.get(key) for key in change.labels}
        digest.update(repr(change.labels).encode())
    if tables or change.labels:
        update["view_is_due"] = True
    if change.lines:
        update["lines"] = writer.add_arrays("lines", change.lines)
    known, own = index.overrides, (part.overrides for part in (difference, *tables) if part)
    if (overrides := known.union(*own) if change.overrides is None else change.overrides) != known:
        update["overrides"] = writer.add_arrays("overrides", {"digests": pack_json(sorted(overrides))})
        earlier["overrides"] = overrides ^ known
    record = Version(
        number=number,
        action=change.action,
        digest=digest.hexdigest()[:16],
        sources=change.read,
        counts=change.summary(),
        next_fact=update["next_fact"],
        before=writer.add_arrays(
            "before", replace(step, earlier=step.earlier.model_copy(update=earlier)).packed()
        ),
        changes_facts=difference is not None,
        restores=change.restores,
    )
    update |= {
        "version": record.digest,
        "numbered_as": numbered_as(index),
        "history": (*index.versions, record),
    }
    writer.commit(manifest.model_copy(update=update))
    progress("Writing", 1, 1)


def numbered_as(index: Index) -> tuple[str, ...]:
    """For the version after this one."""
    trained_on = {card.facts_version for card in index.parts.cards().values()}
    return tuple(own for own in (*index.manifest.numbered_as, index.version) if own in trained_on)


def migrated(index: Index) -> dict[str, Any]:
    """The manifest's fields that make it one of this format. The files of format 1 stay as they are."""
    manifest: Manifest = index.manifest
    next_fact = max(manifest.next_fact, index.stored_graph.next_fact)
    old = manifest.format_1_facts if manifest.history else next_fact
    return {"format": FORMAT, "next_fact": next_fact, "format_1_facts": old}


def write_orders(writer: Writer, orders: Mapping[int, Arrangement]) -> StoredFile | None:
    return writer.add_arrays("order", {str(id): own.runs for id, own in orders.items()}) if orders else None


def write_labels(writer: Writer, labels: Mapping[str, tuple[str, ...] | None]) -> StoredFile | None:
    kept = {key: names for key, names in labels.items() if names}
    return writer.add_arrays("labels", {"labels": pack_json(kept)}) if kept else None
