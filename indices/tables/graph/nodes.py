"""The nodes that rows are about, and that foreign keys lead to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import polars as pl

from indices.tables.graph.columns import BETWEEN, Columns
from indices.tables.graph.naming import GraphNames, has_own_ids
from indices.tables.graph.objects import Linked, combined, linked, names_in, only, things
from indices.tables.graph.shapes import NodeShape, is_to_key, key_link
from indices.tables.graph.vocabulary import Vocabulary
from indices.tables.schema import ForeignKey
from indices.tables.stored import StoredTable


class Nodes:
    def __init__(
        self, columns: Mapping[str, Columns], names: Mapping[str, GraphNames], vocabulary: Vocabulary
    ) -> None:
        self._columns, self._names, self._vocabulary = columns, names, vocabulary
        self._tables = {name: own.table for name, own in columns.items()}
        self.by_key = cache(self._by_key)
        # A node gets its label from its own table, before any foreign key can mention it.
        for shape in (NodeShape.KEYED, NodeShape.NAMED):
            for name in (name for name in columns if names[name].shape is shape):
                self.by_key(name)

    def namespace(self, table: StoredTable) -> str:
        """What the ids of the table's events begin with. Those of one `--event` share it across files."""
        noun = table.meaning.noun
        first = next(other for other in self._tables.values() if other.meaning.noun == noun)
        return noun if table is first or "event" in table.flags else table.name

    def _by_key(self, name: str) -> Linked:
        """The node of each of the table's rows that has a key."""
        columns, shape = self._columns[name], self._names[name].shape
        schema = columns.schema
        if not shape.has_key:
            return Linked(np.empty(0, np.int32), np.empty(0, np.int32))
        if shape is NodeShape.NAMED and len(schema.key) == 1:
            found = names_in(columns, schema.key[0], self._vocabulary)
        else:
            found = self._with_keys(columns.table, columns, schema.key, is_own=True)
        if shape is NodeShape.NAMED or (
            shape is NodeShape.KEYED and (schema.label or self._vocabulary.labels)
        ):
            self._vocabulary.worth_embedding(found.terms)
        return found

    def _with_keys(
        self, table: StoredTable, columns: Columns, key: Sequence[str], is_own: bool = False
    ) -> Linked:
        """The nodes of `table` whose keys stand in these columns, which may be another table's."""
        schema, shape, vocabulary = table.meaning, self._names[table.name].shape, self._vocabulary
        heading_for = dict(zip(schema.key, key, strict=True))
        if shape is NodeShape.FOREIGN and (link := key_link(table, self._tables)):
            return self.referenced(columns, link, [heading_for[name] for name in link.columns])
        if shape is NodeShape.NAMED:
            return things(
                columns.texts([heading_for[name] for name in schema.label or schema.key], " "), vocabulary
            )
        cells = columns.texts(key)
        if shape is NodeShape.KEYED_EVENT:
            prefix = f"_:{self.namespace(table)}-"
            return linked(
                cells, lambda cell: self._node(prefix + _escaped(cell), f"{schema.noun} {_spaced(cell)}")
            )
        is_bare = has_own_ids(table, self._tables)
        is_name = len(key) == 1 and (is_bare or schema.column(schema.key[0]).type == "text")

        def id_of(cell: str) -> str:
            return cell if is_bare or cell in vocabulary.labels else f"{table.name}/{_escaped(cell)}"

        def name_of(cell: str) -> str:
            return cell if is_name else f"{schema.noun} {_spaced(cell)}"

        if is_own and schema.label:
            pairs = pl.DataFrame({"key": cells, "label": columns.texts(schema.label, " ", whole=False)})
            for cell, label in pairs.drop_nulls().unique(maintain_order=True).iter_rows():
                vocabulary.thing(id_of(cell), " ".join(label.split()))
                # A bare number is no name to find a thing by.
                vocabulary.thing(id_of(cell), "" if is_bare and cell.isdigit() else name_of(cell))
        return linked(cells, lambda cell: self._node(id_of(cell), name_of(cell)))

    def _node(self, key: str, name: str) -> int:
        found = self._vocabulary.find(key)
        return self._vocabulary.thing(key, name) if found is None else found

    def leads_somewhere(self, link: ForeignKey) -> bool:
        return link.table in self._tables and self._names[link.table].shape.has_key

    def referenced(self, columns: Columns, link: ForeignKey, headings: Sequence[str] = ()) -> Linked:
        """The node that each row's foreign key leads to. One that its table lacks is a node with no facts."""
        target, headings = self._tables[link.table], headings or link.columns
        if is_to_key(link, target):
            heading_for = dict(zip(link.references, headings, strict=True))
            return self._with_keys(target, columns, [heading_for[name] for name in target.meaning.key])
        rows, terms = self.by_key(link.table)
        known = self._columns[link.table].texts(link.references).gather(rows)
        nodes = dict(zip(reversed(known.to_list()), reversed(terms.tolist()), strict=True))
        cells = columns.texts(headings)
        is_known = cells.is_in(known.drop_nulls().implode()).fill_null(False)
        others = only(cells, ~is_known).str.replace_all(BETWEEN, " ", literal=True)
        return combined(linked(only(cells, is_known), nodes.__getitem__), things(others, self._vocabulary))


def _escaped(cell: str) -> str:
    """The cells of a key as one id, in which no two keys look alike."""
    if BETWEEN not in cell:
        return cell
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in cell.split(BETWEEN))


def _spaced(cell: str) -> str:
    return cell.replace(BETWEEN, ", ")
