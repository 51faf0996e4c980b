"""The table that a query or an export names: one of the index's own, the facts, or a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.tables.sql import folded, identifier

if TYPE_CHECKING:
    from indices.index import Index
    from indices.tables.stored import StoredTable

_LISTED = 30
_SHOWN = 60


def load_table(index: Index, name: str) -> tuple[StoredTable, bool]:
    """The table, with its views in place, and whether it was made from the graph."""
    if own := next((table for table in index.tables if folded(table.name) == folded(name)), None):
        return own, False

    from indices.tables.facts import facts_name, load_facts
    from indices.tables.members import class_tables, load_class

    if folded(name) == folded(facts_name(index)):
        return load_facts(index), True
    classes = class_tables(index)
    for term, table in classes.items():
        if folded(table) == folded(name):
            return load_class(index, term, table), True
    names = [*(table.name for table in index.tables), facts_name(index), *classes.values()]
    listed = ", ".join(map(identifier, names[:_LISTED]))
    more = f", and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    raise InputError(f"There is no table {identifier(name[:_SHOWN])}. The index has: {listed}{more}.")
