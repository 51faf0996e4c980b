"""What the rows of one table state, column by column."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC

import numpy as np
import polars as pl

from indices.reading.sheets import SEVERAL
from indices.storage.arrays import Array, Arrays
from indices.tables.graph.columns import Columns
from indices.tables.graph.keyless import digests, event_names
from indices.tables.graph.naming import GraphNames, dating_columns, period_name, relation_column
from indices.tables.graph.nodes import Nodes
from indices.tables.graph.objects import Linked, combined, linked, objects_of
from indices.tables.graph.shapes import NodeShape
from indices.tables.graph.times import fixed_time, row_times
from indices.tables.graph.vocabulary import Vocabulary
from indices.tables.schema import Column
from indices.terms import TermKind
from indices.time.value import Time
from indices.time.written import read_time


@dataclass(frozen=True)
class Statement:
    """The facts that one column gives."""

    heading: str
    relations: Array
    """One for all the objects, or one for each."""
    objects: Linked
    time: Arrays | None = None
    """None if each fact has the time of its row."""
    is_about_node: bool = False
    """Whether it only says what the node is, and so holds once however many rows repeat it."""


class TableStatements:
    def __init__(self, columns: Columns, names: GraphNames, nodes: Nodes, vocabulary: Vocabulary) -> None:
        self._columns, self._names, self._nodes, self._vocabulary = columns, names, nodes, vocabulary
        self._schema, self._count = columns.schema, columns.table.rows
        self.times, self.has_empty_end = row_times(columns)
        self.statements = list(self._statements())
        self.subjects = self._subjects()

    def qualifiers(self) -> pl.Series | None:
        """Each row's JSON object, where a column names the relation and the others qualify it."""
        if not (named := relation_column(self._columns.table)):
            return None
        schema = self._schema
        silent = {named, *schema.key, *schema.label, *dating_columns(self._columns.table)}
        headings = sorted(one.name for one in schema.columns if not one.period and one.name not in silent)
        pairs = [
            pl.when(cells.is_not_null()).then(
                pl.struct(cells.alias(name)).struct.json_encode().str.slice(1).str.head(-1)
            )
            for name in headings
            for cells in [self._columns.written(name).str.replace_all(SEVERAL, "; ")]
        ]
        if not pairs:
            return None
        return pl.select("{" + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}").to_series()

    def _statement(self, heading: str, objects: Linked) -> Iterator[Statement]:
        if not len(objects.rows):
            return
        key, schema = self._names.relations[heading], self._schema
        relation = self._vocabulary.relation(key, self._kind(objects), heading)
        is_own = not self._names.shape.is_event and heading in (*schema.key, *schema.label)
        yield Statement(heading, np.array([relation]), objects, fixed_time(None) if is_own else None, is_own)

    def _kind(self, objects: Linked) -> TermKind:
        sample = objects.terms[:: len(objects.terms) // 100 + 1].tolist()
        return TermKind(int(np.bincount([self._vocabulary.terms[term].kind for term in sample]).argmax()))

    def _statements(self) -> Iterator[Statement]:
        schema, names, columns, vocabulary = self._schema, self._names, self._columns, self._vocabulary
        if names.shape is not NodeShape.FOREIGN:
            kind = np.full(self._count, vocabulary.named(schema.noun, schema.noun), np.int32)
            vocabulary.worth_embedding(kind[:1])
            relation = np.array([vocabulary.relation(names.typing, TermKind.ENTITY)])
            every = Linked(np.arange(self._count, dtype=np.int32), kind)
            yield Statement("type", relation, every, None if names.shape.is_event else fixed_time(None), True)
        links = [link for link in schema.foreign_keys if self._nodes.leads_somewhere(link)]
        single = {link.columns[0]: link for link in links if len(link.columns) == 1}
        found: dict[str, Linked] = {}
        named = relation_column(columns.table)
        relations = columns.texts([named]) if named else None
        for column in schema.columns:
            if column.period:
                yield from self._period(column, relations)
            elif column.name in names.relations:
                link = single.get(column.name)
                objects = (
                    self._nodes.referenced(columns, link) if link else objects_of(columns, column, vocabulary)
                )
                found[column.name] = objects
                yield from self._statement(column.name, objects)
        for link in links:
            if len(link.columns) > 1 and link.table in names.relations.keys() - found.keys():
                yield from self._statement(link.table, self._nodes.referenced(columns, link))
        for shared, headings in schema.participants.items() if names.shape.is_event else ():
            for heading in headings:
                if heading in found and heading != shared and shared in names.relations:
                    yield from self._statement(shared, found[heading])

    def _period(self, column: Column, relations: pl.Series | None) -> Iterator[Statement]:
        objects = objects_of(self._columns, column, self._vocabulary, relations)
        if not len(objects.rows):
            return
        kind, time = self._kind(objects), fixed_time(_period_ends(column.period or ""))
        if relations is None:
            key = self._names.relations[period_name(self._columns.table)]
            yield Statement(column.name, np.array([self._vocabulary.relation(key, kind)]), objects, time)
        else:
            named = linked(relations.gather(objects.rows), lambda key: self._vocabulary.relation(key, kind))
            yield Statement(column.name, named.terms, Linked(*(own[named.rows] for own in objects)), time)

    def _subjects(self) -> Linked:
        """A row without a key, or with an empty one, is a thing of its own."""
        schema, shape, vocabulary, table = (
            self._schema,
            self._names.shape,
            self._vocabulary,
            self._columns.table,
        )
        keyed = self._nodes.by_key(table.name)
        rows = np.setdiff1d(np.arange(self._count, dtype=np.int32), keyed.rows)
        has_telling_id = len(schema.key) == 1 and "subject" not in table.flags
        if not len(rows) and (not shape.is_event or has_telling_id):
            return keyed
        said = [(own.heading, own.objects) for own in self.statements]
        shown = [
            own.objects
            for own in self.statements
            if not own.is_about_node and own.heading not in schema.participants
        ]
        names = event_names(schema.noun, self._count, shown, vocabulary)
        if shape.is_event and not has_telling_id:
            for row, term in zip(keyed.rows[::-1].tolist(), keyed.terms[::-1].tolist(), strict=True):
                vocabulary.rename(term, names[row])
        prefix = f"_:{self._nodes.namespace(table)}-" if shape.is_event else f"{table.name}/"
        if schema.label and not shape.is_event:
            labels = self._columns.texts(schema.label, " ", whole=False)
            names = [label or name for label, name in zip(labels, names, strict=True)]
            said.append(
                ("label", linked(labels, lambda label: vocabulary.value(TermKind.TEXT, label, False)))
            )
        ids = digests(rows, said, self.times, vocabulary)
        terms = np.array(
            [vocabulary.thing(prefix + id, names[row]) for id, row in zip(ids, rows.tolist(), strict=True)],
            np.int32,
        )
        if not shape.is_event:
            vocabulary.worth_embedding(terms)
        return combined(keyed, Linked(rows, terms))


def _period_ends(period: str) -> tuple[Time, Time] | None:
    try:
        return (read_time(period, False, UTC),) * 2
    except ValueError:
        return None
