"""Taking back the last change. That is one more version, so the history stays true."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from indices.errors import InputError
from indices.history.frames import SAME, stated_facts
from indices.history.past import NO_ROWS, Past, past_of
from indices.index import Index
from indices.storage.segments import no_content
from indices.updating.committing import Change
from indices.updating.comparing import Difference, becoming
from indices.updating.previewing import with_edits
from indices.updating.rdf import pack_lines
from indices.updating.tables.change import TableChange


def undoing(index: Index) -> Change:
    """An undo after an undo takes back the change before."""
    versions = {version.number: version for version in index.versions}
    undone = index.versions[-1]
    while undone.restores in versions:
        undone = versions[undone.restores]
    if undone.action == "erase":
        raise InputError("The last change is an erasure, which cannot be taken back.")
    if undone.restores or undone.number - 1 not in versions:
        raise InputError(
            f"There is nothing to undo: the index has no version before {undone.restores or undone.number}."
        )
    past, labels = past_of(index, undone.number - 1), index.labels
    change = Change(
        "undo",
        _facts(index, past) if past.later else None,
        list(_tables(index, past)),
        {
            key: past.labels.get(key)
            for key in labels | past.labels
            if labels.get(key) != past.labels.get(key)
        },
        sources=past.sources,
        overrides=past.overrides,
        restores=past.version.number,
    )
    return with_edits(index, change)


def _facts(index: Index, past: Past) -> Difference:
    graph = index.graph()
    held, on = stated_facts(graph.facts), [*SAME, "source"]
    known = held.select(*on, "row").unique(on)
    wanted = past.facts().join(known, on=on, how="left", maintain_order="left")
    rdf = {}
    if earlier := past.rdf():
        source, lines = earlier
        # The number of a blank node is never given out again.
        rdf = pack_lines(source.model_copy(update={"blanks": graph.rdf.source.blanks | source.blanks}), lines)
    difference = becoming(held, wanted, no_content(len(graph.terms)))
    return replace(difference, terms=past.terms, relations=past.relations, rdf=rdf)


def _tables(index: Index, past: Past) -> Iterator[TableChange]:
    now = {table.id: table for table in index.tables}
    for id, table in (now | past.tables).items():
        order, held = past.orders.get(id), index.tables.order(now[id]) if id in now else NO_ROWS
        if table != now.get(id) or order != held:
            yield TableChange(table, order, is_restated=True)
