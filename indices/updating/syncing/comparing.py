"""Comparing an index with its sources, and asking before most of one is deleted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.progress import Progress
from indices.sourcing import plain_sources
from indices.storage.history import BUILD
from indices.tables.encoding import SOURCE
from indices.updating.changes import Compare
from indices.updating.committing import Change
from indices.updating.origins import facts_by_source, file_name, rows_by_source
from indices.updating.overrides import FACTS
from indices.updating.previewing import with_edits
from indices.updating.syncing.facts import synced_facts
from indices.updating.syncing.lines import changed_lines, file_states, line_digests
from indices.updating.syncing.readings import Plan, Reading, plan_for
from indices.updating.syncing.tables import synced_tables

Confirm = Callable[[str], bool]
"""Is told what would be deleted, and says whether to go on."""


def syncing(inputs: Sequence[Any], flags: Mapping[str, Any], confirm: Confirm, progress: Progress) -> Compare:
    """`flags` are as `BuildOptions.chosen` gives them, and are kept for the next sync."""

    def compare(index: Index) -> Change:
        plan = plan_for(index, inputs, flags)
        change = _by_line(plan, progress) or _whole(plan, progress)
        read = tuple(
            own for own, source in plan.sources if source is not None and plan.files.intersection(own.files)
        )
        change = with_edits(index, replace(change, read=read, sources=plan.origins))
        if (deletions := _large_deletions(plan, change)) and not confirm(deletions):
            raise InputError(
                f"{deletions} Nothing was changed. If that is meant, run `tkgqa sync` with --yes."
            )
        return change

    return compare


def _by_line(plan: Plan, progress: Progress) -> Change | None:
    groups, index = list(plan.groups()), plan.index
    if not index.manifest.lines or len(groups) != 1 or facts_by_source(index):
        return None
    _, sources, options = groups[0]
    states = file_states([source for _, source in sources], options)
    progress("Comparing lines", 0, None)
    found = changed_lines(index, states, options) if all(map(plan.compares, states)) else None
    return found and Change("sync", tables=found[0], lines=found[1])


def _whole(plan: Plan, progress: Progress) -> Change:
    index, groups = plan.index, list(plan.groups())
    states = file_states([source for _, source in groups[0][1]], groups[0][2]) if len(groups) == 1 else {}
    readings = plan.read(progress)
    progress("Comparing", 0, None)
    tables, facts = synced_tables(plan, readings), synced_facts(plan, readings)
    owners = {*(str(own.table.id) for own in tables), *[FACTS] * bool(facts)}
    others = frozenset(own for own in index.overrides if own.partition(" ")[0] not in owners)
    overrides = others.union(*(own.overrides for own in (facts, *tables) if own))
    change = Change("sync", facts, tables, _labels(plan, readings), overrides=overrides)
    stored = [
        own.table.model_copy(update={"rows": len(own.order)}) for own in tables if own.order is not None
    ]
    is_all = {table.id for table in index.tables} <= {own.table.id for own in tables}
    if states and change.of_tables and is_all and not facts and not overrides:
        return replace(
            change, lines=line_digests(states, stored, plain_sources(readings[0].tables), groups[0][2])
        )
    return change


def _labels(plan: Plan, readings: Sequence[Reading]) -> dict[str, tuple[str, ...] | None]:
    """Those of the tables' ids that change. What an added file named keeps that name too."""
    known = plan.index.labels
    is_all = all(own.reading == BUILD and source is not None for own, source in plan.sources)
    labels = {} if is_all else dict(known)
    for reading in readings:
        for key, names in reading.labels.items() if reading.tables else ():
            both = (*names, *labels.get(key, ())) if reading.is_build else (*labels.get(key, ()), *names)
            labels[key] = tuple(dict.fromkeys(both))
    return {key: labels.get(key) for key in known | labels if known.get(key) != labels.get(key)}


def _large_deletions(plan: Plan, change: Change) -> str:
    """What to ask about: most of a source, or any of one that shares its name with one that was not read."""
    index, found = plan.index, []
    for edits in (edits for edits in change.edits or () if edits.removed.height):
        table = next((own for own in index.tables if own.name == edits.table), None)
        held, noun = (rows_by_source(index, table), "rows") if table else (facts_by_source(index), "facts")
        for source, count in Counter(edits.removed[SOURCE]).items():
            if 2 * count > held[source] or file_name(source) in plan.unread:
                found.append(f"{count:,} of the {held[source]:,} {noun} from {source}")
    return f"This sync deletes {', and '.join(found)}." if found else ""
