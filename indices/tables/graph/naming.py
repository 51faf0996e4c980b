"""What the graph view calls a table's nodes and columns. This follows from the schemas, and reads no rows."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass

from indices.reading.columns import TIMES, column_key, time_role
from indices.tables.graph.shapes import NodeShape, key_link, shape_of
from indices.tables.stored import StoredTable
from indices.text import loose, relation_words

_TYPE, _IS_A = "type", "is a"
_ID_SUFFIX = re.compile(r"(?<=.)(?:[ _-](?i:id)|(?<=[a-z])I[dD])$")


@dataclass(frozen=True)
class GraphNames:
    """All are keys, as `Terms.thing` and `Relations.find` take them."""

    shape: NodeShape
    node_type: str
    """The class of the nodes that the rows are about."""
    typing: str
    """The relation that gives a node its class."""
    relations: dict[str, str]
    """By heading, or by the shared name of participants or of period columns.

    A column that is just the row's time, or the node's name or id, is not among them.
    """
    is_row_a_node: bool
    """Whether the nodes of `node_type` are this table's rows, one for each."""


def graph_names(tables: Iterable[StoredTable]) -> dict[str, GraphNames]:
    """By the table's name. A heading that several tables have is preceded by each one's noun."""
    named = {table.name: table for table in tables}
    shapes = {name: shape_of(table, named) for name, table in named.items()}
    meanings = {name: _meanings(table, shapes[name], named) for name, table in named.items()}
    users: dict[str, dict[str, Hashable]] = defaultdict(dict)
    wanted = {name: _wanted_names(named[name], own) for name, own in meanings.items()}
    for name, own in meanings.items():
        for heading, meaning in own.items():
            users[loose(wanted[name][heading])][name] = meaning
    typing = _IS_A if any(relation_words(heading) == _TYPE for heading in users) else _TYPE
    nouns = Counter(loose(table.meaning.noun) for table in named.values())
    taken = {heading for heading, own in users.items() if len(set(own.values())) == 1} | {typing}
    found = {}
    for name, table in named.items():
        noun, relations = table.meaning.noun, {}
        for heading, word in wanted[name].items():
            if len(set(users[loose(word)].values())) == 1 and loose(word) != typing:
                relations[heading] = word
            else:
                relations[heading] = _free_name(noun if nouns[loose(noun)] == 1 else name, word, taken)
        home = _home(table, named)
        is_alone = home is table and nouns[loose(noun)] == 1 and not table.meaning.key_repeats
        is_row_a_node = is_alone or (shapes[name] is NodeShape.EVENT and nouns[loose(noun)] == 1)
        found[name] = GraphNames(shapes[name], home.meaning.noun, typing, relations, is_row_a_node)
    return found


def _wanted_names(table: StoredTable, headings: Collection[str]) -> dict[str, str]:
    """A foreign key leads to a thing and not to its id, so `customer_id` is `customer`."""
    names = {heading: heading for heading in headings}
    for link in table.meaning.foreign_keys:
        word = _ID_SUFFIX.sub("", heading := link.columns[0])
        if len(link.columns) == 1 and heading in names and loose(word) not in map(loose, names.values()):
            names[heading] = word
    return names


def has_own_ids(table: StoredTable, tables: Mapping[str, StoredTable]) -> bool:
    """Whether the key's cells are the nodes' ids as they stand, which `--subject` asks for.

    Numbers are so only in the first table, since customer 1 is not order 1.
    """
    key = table.meaning.key
    if "subject" not in table.flags or len(key) != 1:
        return False
    return table.meaning.column(key[0]).type == "text" or table is next(iter(tables.values()))


def dating_columns(table: StoredTable) -> list[str]:
    """Those that date the row's facts. One that cannot be placed in time is an ordinary relation."""
    schema = table.meaning
    return [
        column.name
        for column, encoding in zip(schema.columns, table.encodings, strict=True)
        if column.name in (schema.time, schema.start, schema.end)
        and encoding.storage in ("year", "date", "timestamp", "period")
        and not encoding.yearless
    ]


def _mere_times(table: StoredTable, shape: NodeShape) -> list[str]:
    """The dating columns that say nothing else. A thing's `hired` is also a date to ask about."""
    flagged = [column_key(table.flags[role]) for role in TIMES if role in table.flags]
    return [
        name
        for name in dating_columns(table)
        if shape.is_event
        or table.meaning.key_repeats
        or time_role(column_key(name))
        or column_key(name) in flagged
    ]


def relation_column(table: StoredTable) -> str | None:
    """In a table of periods, the column whose cells are the relations."""
    schema = table.meaning
    is_column = any(column.name == schema.period_relation for column in schema.columns)
    return schema.period_relation if is_column and any(column.period for column in schema.columns) else None


def period_name(table: StoredTable) -> str:
    return table.meaning.period_relation or "value"


def naming_columns(table: StoredTable, shape: NodeShape, tables: Mapping[str, StoredTable]) -> set[str]:
    """Those that say nothing beyond the node's name or id."""
    schema = table.meaning
    if shape.is_event:
        return set(schema.key) if "subject" in table.flags else set()
    if shape is NodeShape.FOREIGN:
        return set(schema.key)
    is_id_the_name = len(schema.key) == 1 and not schema.label and schema.column(schema.key[0]).type == "text"
    key = schema.key if is_id_the_name or has_own_ids(table, tables) else ()
    return {*key, *(schema.label if len(schema.label) == 1 else ())}


def _meanings(table: StoredTable, shape: NodeShape, tables: Mapping[str, StoredTable]) -> dict[str, Hashable]:
    """For each of the table's relations, what another table must agree on to share it.

    Only tables that were read with column flags share any, as those flags name relations across files.
    """
    schema, owner = table.meaning, None if table.flags else table.id
    if relation_column(table):
        return {}
    silent = {*naming_columns(table, shape, tables), *_mere_times(table, shape)}
    found: dict[str, Hashable] = {}
    for column, encoding in zip(schema.columns, table.encodings, strict=True):
        if column.name not in silent:
            unit = table.id if encoding.storage == "amount" or column.unit_column else column.unit
            found[period_name(table) if column.period else column.name] = (owner, column.type, unit)
    links = (link.table for link in schema.foreign_keys if len(link.columns) > 1 and link.table in tables)
    shared = schema.participants if shape.is_event else ()
    return found | {name: (owner, "text", None) for name in (*shared, *links) if name not in found}


def _free_name(owner: str, heading: str, taken: set[str]) -> str:
    is_said = f"{relation_words(heading)} ".startswith(f"{relation_words(owner)} ")
    name, number = heading if is_said and loose(heading) not in taken else f"{owner} {heading}", 1
    while loose(name) in taken:
        name = f"{owner} {heading} {(number := number + 1)}"
    taken.add(loose(name))
    return name


def _home(table: StoredTable, tables: Mapping[str, StoredTable]) -> StoredTable:
    while shape_of(table, tables) is NodeShape.FOREIGN and (link := key_link(table, tables)):
        table = tables[link.table]
    return table
