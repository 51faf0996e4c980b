"""Whether a sheet has one fact to a row, or is a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from indices.options import BuildOptions
from indices.reading.columns import NO_COLUMN, TIMES, TRIPLE, column_key, find_roles, named_column
from indices.reading.sheets import Sheet
from indices.reading.times import is_time_cell
from indices.tables.finding.kinds import Row, column, first_rows, holds_values, is_period
from indices.tables.finding.tops import after_titles, header_evidence

_ROWS_SEARCHED = 30
_EVERYDAY_NAMES = {
    "subject": {"source", "src", "sourceid", "sourcename", "from", "sub", "s", "h"},
    "relation": {"property", "attribute", "edge", "p", "r"},
    "object": {"value", "target", "targetid", "targetname", "destination", "dst", "to", "o", "t"},
}
"""Names for a triple's parts that are as common in ordinary tables."""
_COVER = re.compile(r"(?i)\[(read ?me|about|cover|notes?|info\w*|contents|instructions)\]$")
_PAIRS = re.compile(r"(source|src)\w* (target|dst|destination)\w*|from to|s o|h t|sub o\w*")


def is_long_form(sheet: Sheet, options: BuildOptions) -> bool:
    """Decided from the flags and the sheet's first rows."""
    if options.event or (options.relation or "").lower() == NO_COLUMN:
        return False
    if options.object:
        return True
    rows = first_rows(sheet)
    top, *below = rows[after_titles(rows, sheet) :]
    if options.header is False:
        return bool(options.column_flags) or len(TRIPLE) <= len(_used(rows)) <= len(TRIPLE) + 2
    for at, row in enumerate(rows[: 1 if sheet.named else _ROWS_SEARCHED]):
        if find_roles(list(row.cells), options).keys() >= set(TRIPLE):
            return _names_a_triple(row, rows[at + 1 :], options)
    periods = sum(map(is_period, top.cells))
    if options.relation:
        return not periods
    if _is_in_place(top, below, options):
        return periods < 2
    if sheet.named or options.column_flags or options.header:
        return False
    return _are_triples(top, below, sheet)


def _used(rows: Sequence[Row]) -> list[int]:
    """The positions from the first column that holds anything to the last."""
    used = [at for at in range(len(rows[0].cells)) if column(rows, at)]
    return list(range(used[0], used[-1] + 1))


def _names_a_triple(header: Row, below: Sequence[Row], options: BuildOptions) -> bool:
    """A header with `source`, `property` and `value` may as well be that of an estate agent's table."""
    roles = find_roles(list(header.cells), options)
    if options.relation:
        return True
    keys = {role: column_key(header.cells[roles[role]]) if role in roles else "" for role in TRIPLE}
    everyday = {role for role, key in keys.items() if key in _EVERYDAY_NAMES[role] or not key}
    everyday -= {"subject"} if options.subject else set()
    at = {role: roles.get(role, position) for position, role in enumerate(TRIPLE)}
    if not everyday or (not everyday & {"subject", "object"}):
        return True
    ends = [column(below, at[end]) for end in ("subject", "object")]
    if keys["subject"] == "from" and all(holds_values(own) and any(map(is_period, own)) for own in ends):
        return False
    relations = column(below, at["relation"])
    if holds_values(relations) and "relation" in everyday:
        return False
    if _PAIRS.fullmatch(f"{keys['subject']} {keys['object']}") and (
        "relation" not in everyday or keys["relation"] in ("p", "r", "edge")
    ):
        return True
    taken = {*at.values(), *roles.values(), *(named_column(list(header.cells), n) for n in options.ignore)}
    further = [position for position, cell in enumerate(header.cells) if cell and position not in taken]
    if "subject" in everyday:
        return not further and ("relation" not in everyday or all(map(_is_predicate, relations)))
    return "relation" not in everyday or all(position > min(at.values()) for position in further)


def _is_in_place(header: Row, below: Sequence[Row], options: BuildOptions) -> bool:
    """Whether the first three columns are a triple, although not all have a usual name."""
    roles = find_roles(list(header.cells), options)
    missing = [position for position, role in enumerate(TRIPLE) if role not in roles]
    if header.filled < len(TRIPLE) or any(roles.get(role, at) != at for at, role in enumerate(TRIPLE)):
        return False
    if any(roles.get(role) in missing for role in TIMES) or any(
        is_period(header.cells[at]) for at in missing
    ):
        return False
    if options.header:
        is_wide = header.filled > len(TRIPLE) + 2
        if "relation" not in roles and (is_wide or holds_values(column(below, 1))):
            return False
        return not options.subject or header.filled <= len(roles) + len(missing)
    return "relation" in roles and len(missing) == 1 and _names_a_triple(header, below, options)


def _is_predicate(cell: str) -> bool:
    """Whether it is spelled as relations are: `works at`, `WORKS_AT`, `<worksAt>`, `P108`."""
    return cell[0].islower() or bool(re.fullmatch(r"[A-Z]+(_[A-Z]+)+|[</_].*|[PR]\d+", cell))


def _are_triples(top: Row, below: Sequence[Row], sheet: Sheet) -> bool:
    """Whether the first row is no header, and the columns are a triple and at most two times."""
    rows = [top, *below]
    used = _used([row for row in rows if row.width <= top.width] if top.filled > 3 else rows)
    if len(used) < len(TRIPLE) or not all(top.cells[at] for at in used[: len(TRIPLE)]):
        return False
    subject, relation, object_ = (top.cells[at] for at in used[: len(TRIPLE)])
    times = [column(rows, at) for at in used[len(TRIPLE) :]]
    if len(times) > 2 or not all(is_time_cell(top.cells[at]) for at in used[len(TRIPLE) :]):
        return False
    if all(map(str.isdecimal, (subject, relation, object_))):
        return True
    if holds_values(column(rows, used[1])) or any(
        2 * sum(map(is_time_cell, own)) < len(own) for own in times
    ):
        return False
    if times and any(times) and header_evidence(top, below) < 0:
        return True
    subjects, relations, objects = (
        sheet.rows.filter(sheet.rows["line"] > top.line, sheet.rows[str(used[0])] != subject)[str(at)]
        for at in used[: len(TRIPLE)]
    )
    if relation in relations or any(
        row.cells[used[1]] == relation for row in below if row.cells != top.cells
    ):
        return True
    evidence = header_evidence(top, below)
    is_linked = subject in objects or object_ in subjects or subject in column(below, used[0])
    is_sentence = _is_predicate(relation) and (not below or not subject[0].islower() or " " in relation)
    if is_sentence and all(map(_is_predicate, column(below, used[1]))):
        return evidence <= 0 or is_linked
    return is_linked and evidence <= 0 and all(row.cells != top.cells for row in below)


def has_headings_of(sheet: Sheet, headings: Sequence[str]) -> bool:
    """Whether one of the first rows is mostly these headings, and is not the header of a plain triple."""
    wanted = set(map(column_key, headings))
    for row in first_rows(sheet)[: 1 if sheet.named else _ROWS_SEARCHED]:
        own = {column_key(cell) for cell in row.cells if cell}
        if own == wanted:
            return True
        if 2 * len(own & wanted) > max(len(own), 2):
            return not find_roles(list(row.cells), BuildOptions()).keys() >= set(TRIPLE)
    return False


def is_prose(sheet: Sheet) -> bool:
    """Whether this is a cover or a page of notes: a few lines of text, or of labels with a value each."""
    rows = first_rows(sheet)
    if sheet.named or sheet.rows.height > len(rows):
        return False
    top, *below = rows[after_titles(rows, sheet) :]
    if not below:
        return top.filled == 1 or not top.may_be_headings
    if max(row.filled for row in rows) == 1:
        cells = [cell for row in rows for cell in row.cells if cell]
        is_apart = any(upper.next_line < lower.line for upper, lower in pairwise(rows))
        is_named = bool(_COVER.search(sheet.source))
        return (
            is_apart
            or is_named
            or any(len(cell.split()) > 6 or cell.endswith(":") or ": " in cell for cell in cells)
        )
    if max(row.filled for row in rows) > 2:
        return False
    first = next(filter(None, top.cells))
    is_ragged = 2 * sum(row.filled == 2 for row in rows) <= len(rows) and top is not rows[0]
    return (
        first.endswith(":")
        or is_ragged
        or (top is not rows[0] and header_evidence(top, below) <= 0 < len(below) < 6)
    )
