"""Types each column of a table. What one column leaves open, the others may settle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import polars as pl

from indices.options import BuildOptions
from indices.reading.overrides import UnknownRelationError, per_relation
from indices.reading.times import zone_named
from indices.tables.cells.clocks import read_lengths
from indices.tables.cells.column import EMPTY, PLACEHOLDERS, Cells, TypedColumn
from indices.tables.cells.guessing import Content, guess_content, text_content
from indices.tables.cells.marks import table_mark
from indices.tables.cells.names import is_case_sensitive, read_text
from indices.tables.cells.numbers import NumberCells
from indices.tables.cells.time_storage import read_yearless_column
from indices.tables.cells.times import TimeCells
from indices.tables.content import RawTable, TypedTable
from indices.tables.encoding import LINE, SOURCE, state_column, value_column, written_column
from indices.tables.schema import Column, Role, TableSchema, ValueType
from indices.text import relation_words

_TYPES: dict[str, ValueType] = {"entity": "text", "number": "number", "time": "time", "text": "text"}
_NAME_PART = "(first|last|given|family|fore|sur) ?name"
_ROLES: dict[str, Role] = {"code": "identifier", "prose": "text"}
_ALSO_WORDS = {"none", "nil", "nan", "nat", "na"}
_NEVER_WORDS = {"NULL", "null", "\\N", "#N/A", "NaN", "<NA>", "(null)"}
"""What programs write for an empty cell. A format with types has a null of its own."""


def read_cells(raw: RawTable, options: BuildOptions, given: TableSchema | None = None) -> TypedTable:
    """The schema has types, units and formats, and roles only as far as they follow from those.

    A flag goes before `given`, and `given` before what the cells show.
    """
    columns = {heading: Cells(heading, raw.cells[str(at)]) for at, heading in enumerate(raw.headings)}
    known = {column.name.lower(): column for column in given.columns} if given else {}
    told = {heading: known[heading.lower()] for heading in columns if heading.lower() in known}
    flagged = _flagged_types(raw.headings, options)
    forced = {heading: column.type for heading, column in told.items()}
    forced |= {heading: _TYPES[word] for heading, word in flagged.items()}
    headings = [cells.heading for cells in columns.values()]
    contents = {
        heading: guess_content(cells, headings, forced.get(heading), raw.declared_types.get(heading))
        for heading, cells in columns.items()
    }
    for heading, word in flagged.items():
        if word == "text" or (word == "entity" and contents[heading] == "prose"):
            contents[heading] = "prose" if word == "text" else "name"

    def holding(content: Content) -> dict[str, Cells]:
        return {heading: cells for heading, cells in columns.items() if contents[heading] == content}

    typed = _read_numbers(holding("number"), raw, options, told) | _read_times(holding("time"), options, told)
    typed |= {heading: read_lengths(cells) for heading, cells in holding("length of time").items()}
    typed |= {heading: read_yearless_column(cells) for heading, cells in holding("yearless").items()}
    for heading in holding("number"):
        if heading not in forced and _has_odd_labels(columns[heading], typed[heading], raw):
            del typed[heading]
            contents[heading] = text_content(columns[heading])
    texts = {heading: cells for heading, cells in columns.items() if heading not in typed}
    markers = _markers(typed.values(), texts.values()) | (set() if raw.declared_types else _NEVER_WORDS)
    for heading, cells in texts.items():
        ids = _ids_beside(cells, columns, contents, raw) if contents[heading] == "name" else None
        role = _ROLES.get(contents[heading], "category")
        typed[heading] = read_text(cells, role, markers, ids, contents[heading] == "time of day")
    return _assembled(raw, [typed[heading] for heading in raw.headings])


def _flagged_types(headings: Sequence[str], options: BuildOptions) -> dict[str, str]:
    """A flag may name a column of another table, so one that names none here is no fault."""
    named = {relation_words(name) for name in (options.time, options.start, options.end) if name} - {"none"}
    words = {heading: "time" for heading in headings if relation_words(heading) in named}
    for setting in sorted(options.types, key=lambda setting: "=" in setting):
        with suppress(UnknownRelationError):
            found = per_relation(
                "--type", [setting], {word: word for word in _TYPES}, {h: h for h in headings}
            )
            words = words | found if "=" in setting else found | words
    return words


def _first(*choices: bool | None) -> bool | None:
    return next((choice for choice in choices if choice is not None), None)


def _read_numbers(
    columns: Mapping[str, Cells], raw: RawTable, options: BuildOptions, told: Mapping[str, Column]
) -> dict[str, TypedColumn]:
    numbers = {
        heading: NumberCells(cells, raw.exact, raw.declared_types.get(heading) == "number", raw.separator)
        for heading, cells in columns.items()
    }
    usual = table_mark((column.evidence for column in numbers.values()), raw.separator)
    typed = {}
    for heading, column in numbers.items():
        mark, unit = (told[heading].decimal_comma, told[heading].unit) if heading in told else (None, None)
        typed[heading] = column.read(
            _first(options.decimal_comma, mark, column.evidence.decimal_comma, usual), unit
        )
    return typed


def _read_times(
    columns: Mapping[str, Cells], options: BuildOptions, told: Mapping[str, Column]
) -> dict[str, TypedColumn]:
    times = {heading: TimeCells(cells, zone_named(options.timezone)) for heading, cells in columns.items()}
    shown = {column.dates.day_first for column in times.values() if not column.dates.is_mixed} - {None}
    usual = shown.pop() if len(shown) == 1 else None
    typed = {}
    for heading, column in times.items():
        said = _first(options.day_first, told[heading].day_first if heading in told else None)
        order = _first(said, column.dates.day_first, usual)
        if order is None and column.dates.two_way:
            order = column.dates.regular_order()
        typed[heading] = column.read(order, is_told=said is not None)
    return typed


def _has_odd_labels(cells: Cells, typed: TypedColumn, raw: RawTable) -> bool:
    """Whether an id such as `12A`, which the sample missed, would lose its value."""
    heading = cells.heading
    is_label = heading.is_label or heading.text in raw.declared_key
    if typed.states is None or not (is_label or raw.declared_types.get(heading.text) == "text"):
        return False
    return not cells.rows.filter(typed.states.is_not_null()).str.to_lowercase().is_in(PLACEHOLDERS).all()


def _markers(typed: Collection[TypedColumn], texts: Collection[Cells]) -> set[str]:
    """What the table evidently writes for an empty cell: it stands among numbers, or in several columns."""
    signs = [spelling for sign in EMPTY - _ALSO_WORDS - {""} for spelling in {sign, sign.upper()}] + ["NA"]
    counts = Counter(
        cell
        for cells in texts
        for cell in cells.distinct.filter(cells.distinct.is_in(signs)).unique().to_list()
    )
    return {cell for cell, count in counts.items() if count > 1}.union(*(column.markers for column in typed))


def _ids_beside(
    cells: Cells, columns: Mapping[str, Cells], contents: Mapping[str, Content], raw: RawTable
) -> list[pl.Series] | None:
    """The columns that identify what this one names. None if its own spellings do."""
    heading = cells.heading
    keys = {*raw.declared_key, *(name for key in raw.declared_foreign_keys for name in key.columns)}
    if heading.text in keys or heading.has("id|uuid|key") or is_case_sensitive(cells.sample):
        return None
    own = set(heading.words.split()) - {"name", "title", "full", "display"}
    names = (name for name, own in contents.items() if own == "name" and not columns[name].heading.is_id)
    first_name = None if heading.is_id else next(names)
    ids = []
    for name, other in columns.items():
        if name != heading.text and (other.heading.is_id or (name,) == raw.declared_key):
            stem = set(other.heading.words.split()) - {"id", "code", "key", "no", "nr", "number", "uuid"}
            is_row_id = not stem or (name,) == raw.declared_key or name == raw.headings[0]
            names_row = (not own and heading.text == first_name) or heading.has(_NAME_PART)
            if stem == own or (is_row_id and names_row):
                ids.append(other.rows)
    return ids


def _assembled(raw: RawTable, columns: Sequence[TypedColumn]) -> TypedTable:
    rows = {
        SOURCE: pl.repeat(raw.source, raw.cells.height, dtype=pl.String, eager=True),
        LINE: raw.cells["line"],
    }
    for at, column in enumerate(columns):
        parts = {
            value_column(at): column.values,
            written_column(at): column.written,
            state_column(at): column.states,
        }
        rows |= {name: part for name, part in parts.items() if part is not None}
    return TypedTable(
        TableSchema(name=raw.name, noun="row", columns=tuple(column.column for column in columns)),
        tuple(column.encoding for column in columns),
        pl.DataFrame(rows),
        (*raw.notes, *(note for column in columns for note in column.notes)),
    )
