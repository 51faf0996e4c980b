"""Whether what a user has stated about a table fits its data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from indices.errors import InputError
from indices.reading.columns import TIMES, named_column
from indices.reading.problems import shown
from indices.tables.content import RawTable
from indices.tables.editing import TableEdit, no_such
from indices.tables.encoding import CellState, written_column
from indices.tables.inference.draft import Draft, Profile
from indices.tables.inference.periods import periods_of
from indices.text import loose

_FEW_ROWS = 2
_TYPE_OF_ROLE = {"measure": "number", "time": "time"}
_TYPE_WITH_FIELD = {"day_first": "time"} | dict.fromkeys(
    ("unit", "unit_column", "over_time", "decimal_comma"), "number"
)


def fault(edit: TableEdit, reason: str) -> InputError:
    return InputError(f"{edit.origin}, table {shown(edit.name)}: {reason}")


def edits_by_table(edits: Sequence[TableEdit], raws: Sequence[RawTable]) -> dict[str, TableEdit]:
    """Each edit under its table's own name, and with the columns' own headings."""
    by_name = {loose(raw.name): raw for raw in raws} | {raw.name: raw for raw in raws}
    found = {}
    for edit in edits:
        raw = by_name.get(edit.name) or by_name.get(loose(edit.name))
        if raw is None:
            raise InputError(f"{edit.origin}: {no_such('table', edit.name, (one.name for one in raws))}")
        if raw.name in found:
            raise fault(edit, "the table is listed twice.")
        found[raw.name] = with_own_headings(edit, raw)
    return found


def with_own_headings(edit: TableEdit, raw: RawTable) -> TableEdit:
    """A heading may be written in another letter case or spacing. One that the table lacks is an error."""
    headings = list(raw.headings)
    ignored = [
        raw.headings[at]
        for name in edit.fields.get("ignore", ())
        if (at := named_column(headings, name)) is not None
    ]

    def heading(name: str, field: str) -> str:
        at = named_column(headings, name)
        if at is None:
            raise fault(edit, f"in {field}, {no_such('column', name, headings)}")
        if headings[at] in ignored and field not in ("ignore", "columns"):
            raise fault(edit, f"{shown(name)} is in both {field} and ignore.")
        return headings[at]

    def respelt(value: Any, field: str) -> Any:
        if field == "foreign_keys":
            return tuple(
                one.model_copy(update={"columns": respelt(one.columns, "a foreign key")}) for one in value
            )
        if isinstance(value, Mapping):
            return {word: respelt(own, field) for word, own in value.items()}
        if isinstance(value, tuple):
            return tuple(dict.fromkeys(respelt(own, field) for own in value))
        return None if value is None else heading(value, field)

    naming = ("key", "label", "foreign_keys", *TIMES, "succession", "participants", "ignore")
    fields = {name: respelt(value, name) if name in naming else value for name, value in edit.fields.items()}
    columns = {
        heading(name, "columns"): {
            field: respelt(value, field) if field == "unit_column" else value for field, value in own.items()
        }
        for name, own in edit.columns.items()
    }
    if len(columns) < len(edit.columns):
        raise fault(edit, "a column is listed twice, in two spellings.")
    return replace(edit, name=raw.name, fields=fields, columns=columns)


def with_implied_types(edit: TableEdit) -> TableEdit:
    """The row's time must be read as a time, and a measure as a number. The role then follows the type."""
    if edit.fields.get("time") and (edit.fields.get("start") or edit.fields.get("end")):
        raise fault(edit, "a row has a time, or a start and an end, and not both.")
    if edit.fields.get("start") and edit.fields["start"] == edit.fields.get("end"):
        raise fault(edit, "the start and the end are one column. Make that the time.")
    if not edit.fields.get("noun", "row").strip():
        raise fault(edit, 'the noun is empty. Say what one row is: noun = "order".')
    if not all(edit.fields.get("participants", {}).values()):
        raise fault(edit, "an entry of participants has no columns.")
    for name in filter(None, map(edit.fields.get, TIMES)):
        edit = edit.stating_column(name, type="time", role="time")
    for name, stated in edit.columns.items():
        needed = _TYPE_OF_ROLE.get(stated.get("role", ""))
        if needed and stated.get("type", needed) != needed:
            raise fault(
                edit,
                f"{shown(name)} has the role {stated['role']}, which needs the type {needed}, "
                f"but its type is {stated['type']}. Change one of the two.",
            )
        if stated.get("unit_column") == name:
            raise fault(edit, f"{shown(name)} cannot be its own unit_column.")
        if (period := stated.get("period")) and periods_of([period]).get(period) != period:
            raise fault(edit, f"the period of {shown(name)}, {shown(period)}, is not a time such as 2024-03.")
        implied = [needed, *(own for field, own in _TYPE_WITH_FIELD.items() if stated.get(field) is not None)]
        if "type" not in stated and any(implied):
            edit = edit.stating_column(name, type=next(filter(None, implied)))
    return edit


def check_cells(draft: Draft) -> None:
    """A column that is stated to hold numbers or times must hold some."""
    for profile in draft.profiles:
        stated = profile.stated.get("type")
        if stated in ("number", "time") and (example := _example_if_unread(draft, profile)):
            raise fault(
                draft.edit, f"{shown(profile.name)} does not hold {stated}s: it has {shown(example)}."
            )
        if profile.column.type != "number" and (
            profile.stated.get("unit_column") or profile.stated.get("over_time")
        ):
            raise fault(draft.edit, f"{shown(profile.name)} holds no numbers, so it cannot be a measure.")


def check_times(draft: Draft) -> None:
    """Of a schema's times. A few rows that end before they start are mistakes in the data."""
    schema = draft.schema
    if draft.is_given:
        return
    if draft.row_time and draft.row_time.column.period:
        raise fault(draft.edit, f"{shown(draft.row_time.name)} holds one period's values, and not a time.")
    if schema.start and schema.end and draft.is_stated("start") and draft.is_stated("end"):
        starts, ends = draft[schema.start].starts, draft[schema.end].starts
        if (ends < starts).sum() > max((ends >= starts).sum(), _FEW_ROWS):
            raise fault(
                draft.edit, f"in most rows {shown(schema.end)} is before {shown(schema.start)}. Swap the two."
            )


def _example_if_unread(draft: Draft, profile: Profile) -> str | None:
    if profile.states is None or profile.filled_share > 0:
        return None
    strays = draft.table.rows[written_column(profile.position)].filter(
        profile.states == CellState.STRAY.value
    )
    return strays[0] if len(strays) else None
