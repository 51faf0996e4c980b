"""Which of an index's tables some new rows belong to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import NO_COLUMN, TIMES, column_key, named_column
from indices.reading.problems import shown
from indices.reading.times import is_date
from indices.tables.content import RawTable
from indices.tables.store import Tables
from indices.tables.stored import StoredTable
from indices.text import loose


def shared_headings(given: Iterable[str], known: Iterable[str]) -> float:
    """The share of the given headings that are known. A further year's column does not count against it."""
    own, other = (
        {column_key(name) or name for name in names if not is_date(name)} for names in (given, known)
    )
    return len(own & other) / max(len(own), 1)


def table_for(raw: RawTable, tables: Tables, options: BuildOptions) -> StoredTable | None:
    """The one that `--table` names, or that has the source's name, or else most of its headings."""
    shares = {table.name: shared_headings(raw.headings, _headings(table)) for table in tables}
    if table := tables.find(options.table or raw.name):
        if shares[table.name] <= 0.5:
            raise InputError(
                f"{raw.source} has other headings than the table {shown(table.name)}. "
                "To make it a new table, give that a name with --table."
            )
        return _checked(table, raw, options)
    # A database's tables are told apart by their names alone.
    if options.table or raw.declared_key or raw.declared_foreign_keys:
        return None
    best = max(shares.values(), default=0)
    alike = [table for table in tables if shares[table.name] == best > 0.5]
    alike = [table for table in alike if raw.source in table.sources] or alike
    if len(alike) > 1:
        names = ", ".join(shown(table.name) for table in alike)
        raise InputError(f"{raw.source} has the headings of several tables: {names}. Name one with --table.")
    return _checked(alike[0], raw, options) if alike else None


def _headings(table: StoredTable) -> Sequence[str]:
    return [*(column.name for column in table.meaning.columns), *table.meaning.ignore]


def _checked(table: StoredTable, raw: RawTable, options: BuildOptions) -> StoredTable:
    """The flags of the build may be given again, but an update cannot change what a table means."""
    schema, headings = table.meaning, list(raw.headings)
    roles = {"subject": schema.key, "object": ()} | dict.fromkeys(
        TIMES, (schema.time, schema.start, schema.end)
    )
    against = [
        f"--{flag} {name}"
        for flag, own in roles.items()
        if (name := getattr(options, flag)) and name.lower() != NO_COLUMN
        if named_column(headings, name) is not None and named_column([one or "" for one in own], name) is None
    ]
    against += [f"--event {options.event}"] * bool(
        options.event and loose(options.event) != loose(schema.noun)
    )
    against += [
        f"--open-end {kind}"
        for kind in options.open_end
        if "=" not in kind and kind.lower() != schema.open_end
    ]
    if against:
        raise InputError(
            f"{raw.source} has rows of the table {shown(table.name)}, whose schema does not agree with "
            f"{against[0]}. Leave that out, or run `tkgqa index` again to change the schema."
        )
    return table
