"""Names that fit several of a table's things."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agent.routes.planner.tables.actions import ANCHORS, Action, Steps, flattened
from agent.routes.planner.tables.catalog import Field
from agent.routes.planner.tables.mentions import Cells, Mention

_MOST = 10
_TOLD_BY = 3


class Namesake(NamedTuple):
    name: str
    hint: str
    steps: Steps
    """The reading for this one alone."""


def namesakes(steps: Steps) -> list[Namesake]:
    """Of the first name in the steps that fits several things, where the question is about one."""
    is_search = any(
        step.name == "show" and isinstance(own := step.args[0], Field) and own.is_label for step in steps
    )
    for step in steps:
        is_anchor = step.name in (*ANCHORS, "more", "less", "same")
        if is_anchor or (step.name == "where" and step.args[2] == Action("=") and not is_search):
            value, field = step.args[:2]
            if (
                isinstance(value, Mention)
                and isinstance(field, Field)
                and field in value.cells
                and not _counts(steps, field)
            ):
                found = list(_things(steps, step, value, field))
                if 1 < len(found) <= _MOST:
                    return found
    return []


def _counts(steps: Steps, field: Field) -> bool:
    """ "How many Smiths are there?" is about them all."""
    items = list(flattened(steps[:1]))
    return items[1:] == ["count", field.table] and not field.table.schema.key_repeats


def _things(steps: Steps, step: Action, value: Mention, field: Field) -> Iterator[Namesake]:
    table, cells = field.table, value.cells[field]
    if field.name not in table.schema.label and not field.is_label:
        return
    key = table.key[0] if len(table.key) == 1 and table.key[0].column.role == "identifier" else table.label
    if key is None or key.parts or table.label is None:
        return
    others = [
        own for own in table.fields if own not in (key, table.label) and own.name not in table.schema.label
    ]
    rows = [at for at, cell in enumerate(field.written) if cell in cells.values]
    for other in steps:
        # A further test may tell them apart.
        if other is not step and other.name == "where" and other.args[2] == Action("="):
            named, tested = other.args[:2]
            if (
                isinstance(named, Mention)
                and isinstance(tested, Field)
                and tested.table is table
                and tested in named.cells
                and tested is not field
            ):
                rows = [at for at in rows if tested.written[at] in named.cells[tested].values]
    for own, at in {key.written[at]: at for at in rows}.items():
        if own is not None:
            one = replace(value, cells={key: Cells((own,), 1, "exact")}, numbers=(), time=None)
            hint = ", ".join(
                [f"{column.name} {column.written[at]}" for column in others if column.written[at]][:_TOLD_BY]
            )
            changed = Action(step.name, (one, key, *step.args[2:]))
            yield Namesake(
                table.label.written[at] or own,
                hint,
                tuple(changed if other is step else other for other in steps),
            )
