"""What a build would destroy of the index that is in its folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from indices.errors import InputError
from indices.index import Index
from indices.storage.history import BUILD, Origin
from indices.storage.manifest import read_manifest
from indices.updating.origins import FRAME, covers, facts_by_source, file_name, rows_by_source
from indices.updating.overrides import CLOSED


def check_nothing_is_lost(folder: Path, sources: Sequence[Origin]) -> None:
    """`sources` are those of the new build. A damaged index is not in the way, since a build mends it."""
    try:
        manifest = read_manifest(folder)
        lost = (
            [] if [own.number for own in manifest.history] == [BUILD] else _lost(Index.open(folder), sources)
        )
    except InputError:
        return
    if lost:
        raise InputError(
            f"Building in {folder} again would lose {', and '.join(lost)}. To bring the index up to date and "
            "keep them, use `tkgqa sync`. To start afresh, pass --force, or use another folder."
        )


def _lost(index: Index, sources: Sequence[Origin]) -> list[str]:
    manifest, held = index.manifest, Counter(facts_by_source(index))
    for table in index.tables:
        held.update(rows_by_source(index, table))
    added = {
        name
        for old in manifest.sources
        if (old.reading != BUILD or (old.location is None and old.files != (FRAME,)))
        and not any(covers(new, old) for new in sources)
        for name in old.files
    }
    lost = []
    if not manifest.history or manifest.format_1_facts is not None:
        # Format 1 kept no record. What shows is a second source, and gaps among the facts' ids.
        given = {name for new in sources for name in new.files}
        added |= set(map(file_name, held)) - given if len(held) > 1 else set()
        first = index.versions[0]
        if first.number == BUILD and first.counts.get("added", 0) < first.next_fact:
            lost.append("the facts that were closed or removed with an earlier release")
    counts = {source: count for source, count in held.items() if file_name(source) in added}
    lost += [f"the {count:,} added from {source}" for source, count in counts.items()]
    if closed := sum(f" {CLOSED} " in own for own in index.overrides):
        lost.append(f"the {closed:,} closed with `tkgqa close`")
    if any(own.action == "sync" for own in index.versions) and len(index.versions) > 1:
        lost.append(f"its history of {len(index.versions)} versions")
    return lost
