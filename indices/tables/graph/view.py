"""The graph view of tables, as the content of one segment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from indices.facts.repeats import first_occurrences, number_repeats
from indices.facts.shapes import SAME_FACT
from indices.progress import Progress
from indices.reading.labels import Labels
from indices.relations import RelationRecord
from indices.storage.arrays import Array, Arrays, joined, spread
from indices.storage.segments import FACT_COLUMNS, SegmentContent, no_content
from indices.tables.encoding import LINE, SOURCE
from indices.tables.graph.columns import Columns, distinct
from indices.tables.graph.naming import GraphNames, graph_names
from indices.tables.graph.nodes import Nodes
from indices.tables.graph.statements import TableStatements
from indices.tables.graph.times import OPEN_ENDS
from indices.tables.graph.vocabulary import Vocabulary
from indices.tables.schema import TableSchema
from indices.text import loose

if TYPE_CHECKING:
    from indices.tables.store import Tables

_STAGE = "Seeing the tables as a graph"
_IDENTITY = (*SAME_FACT, "qualifiers")


def graph_view(
    tables: Tables, labels: Labels, progress: Progress, as_format_1: bool = False
) -> SegmentContent:
    """The facts follow the order of the tables, their rows and their columns.

    With `as_format_1`, they are those that format 1 made of such a table: things have no type.
    """
    vocabulary, names = Vocabulary(labels, as_format_1), graph_names(tables)
    sources: dict[str, int] = {}
    qualifiers: dict[str, int] = {"{}": 0}
    parts = [no_content().facts]
    with tables.cursor() as cursor:
        columns = {table.name: Columns(cursor, table) for table in tables}
        nodes = Nodes(columns, names, vocabulary)
        for done, (name, own) in enumerate(columns.items()):
            progress(_STAGE, done, len(columns))
            if not own.table.rows:
                continue
            stated = TableStatements(own, names[name], nodes, vocabulary)
            if as_format_1 and not names[name].shape.is_event:
                stated.statements = [one for one in stated.statements if not one.is_about_node]
            if stated.statements:
                meant = _open_ends(own.schema, names[name], vocabulary.relations)
                parts.append(_table_facts(stated, own, meant, sources, qualifiers))
    # Each column is joined by itself and let go, so that the facts are never in memory twice.
    facts = {
        name: joined([{name: part.pop(name)} for part in parts], name)
        for name in FACT_COLUMNS
        if name != "id"
    }
    if len(parts) > 2:
        # Tables that share relations may overlap, as two files of facts may.
        kept = first_occurrences([facts[name] for name in _IDENTITY])
        facts = facts if kept.all() else {name: column[kept] for name, column in facts.items()}
    facts["id"] = np.arange(len(facts["subject"]))
    progress(_STAGE, len(columns), len(columns))
    return SegmentContent(
        vocabulary.finished_terms(), vocabulary.relations, facts, list(sources), list(qualifiers)
    )


def _open_ends(schema: TableSchema, names: GraphNames, relations: Sequence[RelationRecord]) -> Array:
    """By relation, what an empty end means."""
    own = {
        loose(names.relations[one.name]): one.open_end
        for one in schema.columns
        if one.name in names.relations
    }
    return np.array([OPEN_ENDS[own.get(loose(one.key)) or schema.open_end] for one in relations], np.uint8)


def _table_facts(
    stated: TableStatements,
    columns: Columns,
    open_ends: Array,
    sources: dict[str, int],
    qualifiers: dict[str, int],
) -> Arrays:
    """`open_ends` has, by relation, the timing of a fact with an empty end. This adds to the two lists."""
    statements, subjects = stated.statements, stated.subjects
    rows = np.concatenate([own.objects.rows for own in statements])
    sizes = [len(own.objects.rows) for own in statements]
    order = np.argsort(rows, kind="stable")
    if len(subjects.rows) == columns.table.rows:
        rows = rows[order]
        subject = subjects.terms[rows]
    else:
        # A list of subjects is a fact for each.
        firsts, lasts = (subjects.rows.searchsorted(rows[order], side) for side in ("left", "right"))
        order, subject = np.repeat(order, lasts - firsts), subjects.terms[spread(firsts, lasts)]
        rows = rows[order]
    origins = np.repeat(np.arange(len(statements), dtype=np.int32), sizes)[order]
    relations = [np.broadcast_to(own.relations, size) for own, size in zip(statements, sizes, strict=True)]
    facts = {
        "subject": subject,
        "relation": np.concatenate(relations, dtype=np.int32)[order],
        "object": np.concatenate([own.objects.terms for own in statements])[order],
    }
    del order
    # Each statement with a time of its own has a place after the rows' times.
    has_own = np.array([own.time is not None for own in statements])
    when = np.where(
        has_own[origins], (columns.table.rows + np.cumsum(has_own, dtype=np.int32) - 1)[origins], rows
    )
    own_times = [own.time for own in statements if own.time is not None]
    facts |= {name: joined([stated.times, *own_times], name)[when] for name in stated.times}
    is_open = stated.has_empty_end[rows] & ~has_own[origins]
    facts["timing"][is_open] = open_ends[facts["relation"][is_open]]
    cited, lines = columns.select(SOURCE, LINE)
    facts["source"], facts["line"] = _pooled(cited, sources)[rows], lines.to_numpy().astype(np.int32)[rows]
    is_about_node = np.array([own.is_about_node for own in statements])[origins]
    facts["qualifiers"] = np.zeros(len(rows), np.int32)
    if (details := stated.qualifiers()) is not None:
        facts["qualifiers"][~is_about_node] = _pooled(details, qualifiers)[rows[~is_about_node]]
    if len(np.unique(subjects.terms)) < len(subjects.terms) or columns.schema.participants:
        identity = [facts[name] for name in _IDENTITY]
        kept = first_occurrences([*identity, np.where(is_about_node, -1, rows)])
        facts = {name: column[kept] for name, column in facts.items()}
        facts["qualifiers"] = number_repeats(
            [facts[name] for name in SAME_FACT], facts["qualifiers"], qualifiers
        )
    return facts


def _pooled(cells: pl.Series, pool: dict[str, int]) -> Array:
    values, _, codes = distinct(cells.cast(pl.String))
    return np.array([pool.setdefault(value, len(pool)) for value in values], np.int32)[codes]
