"""What kind of node a table's row is about."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto

from indices.tables.schema import ForeignKey
from indices.tables.stored import StoredTable


class NodeShape(Enum):
    NAMED = auto()
    """A thing that is known by its name alone, and so is the same thing in any file."""
    KEYED = auto()
    """A thing with an id, in its table's namespace."""
    FOREIGN = auto()
    """A thing of another table, since the key is a foreign key."""
    ROW = auto()
    """A thing with a label and no key. Each row is another one."""
    KEYED_EVENT = auto()
    EVENT = auto()
    """An event whose id is a digest of what its row says."""

    @property
    def is_event(self) -> bool:
        return self in (NodeShape.KEYED_EVENT, NodeShape.EVENT)

    @property
    def has_key(self) -> bool:
        return self not in (NodeShape.ROW, NodeShape.EVENT)


def shape_of(table: StoredTable, tables: Mapping[str, StoredTable]) -> NodeShape:
    own = _own_shape(table)
    if own.is_event or not own.has_key:
        return own
    seen, last = [table.id], table
    while link := key_link(last, tables):
        if (last := tables[link.table]).id in seen:
            # Tables that refer to each other in a circle are about the things of the first of them.
            return own if table.id == min(seen[seen.index(last.id) :]) else NodeShape.FOREIGN
        seen.append(last.id)
    return own if last is table else NodeShape.FOREIGN


def key_link(table: StoredTable, tables: Mapping[str, StoredTable]) -> ForeignKey | None:
    """The foreign key by which the table's whole key is that of another table."""
    if _own_shape(table).is_event:
        return None
    for link in table.meaning.foreign_keys:
        target = tables.get(link.table)
        if target and set(link.columns) == set(table.meaning.key) and is_to_key(link, target):
            return link
    return None


def is_to_key(link: ForeignKey, target: StoredTable) -> bool:
    return _own_shape(target).has_key and set(link.references) == set(target.meaning.key)


def _own_shape(table: StoredTable) -> NodeShape:
    schema = table.meaning
    if schema.is_event or (not schema.label and len(schema.key) != 1):
        is_one_row_each = not schema.key_repeats or "subject" in table.flags
        return NodeShape.KEYED_EVENT if schema.key and is_one_row_each else NodeShape.EVENT
    if not schema.key:
        return NodeShape.ROW
    key = [schema.column(name) for name in schema.key]
    is_name = all(column.type == "text" and column.role != "identifier" for column in key)
    is_own_label = not schema.label or set(schema.label) == set(schema.key)
    return NodeShape.NAMED if is_name and is_own_label else NodeShape.KEYED
