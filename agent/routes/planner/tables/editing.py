"""The last reading, and the changes that a follow-up can make to its steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from agent.routes.planner.tables.actions import (
    ANCHORS,
    CONTRASTS,
    OUTPUTS,
    RANKINGS,
    SCOPES,
    SORTINGS,
    TESTS,
    Action,
    Node,
    Steps,
    fits,
    flattened,
    in_order,
    is_measure,
    tables_in,
)
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.mentions import Cells, Mention
from agent.routes.planner.tables.wording import Wording

_MOST_NAMED = 50


@dataclass(frozen=True)
class Last:
    """The reading that was last answered."""

    steps: Steps
    wording: Wording
    confidence: float
    run: Callable[[], Sequence[str]]

    @cached_property
    def answers(self) -> Sequence[str]:
        return list(dict.fromkeys(self.run()))

    @cached_property
    def shown(self) -> Field | None:
        """The column of the answers, if they are names."""
        own: object = self.steps[0].args[0]
        match own:
            case Action("name-of", (Field() as key,)) if key.reference:
                own = key.reference.target.label
        return own if isinstance(own, Field) and own.column.type == "text" else None

    def referent(self) -> tuple[Field, str] | None:
        """The one thing that "she" or "it" means: the answer, or else what the question was about."""
        values = [
            (step.args[1], step.args[0])
            for step in self.steps
            if step.name == "where" or step.name in ANCHORS
        ]
        named = [
            (own, value.cells[own].values[0])
            for own, value in values
            if isinstance(own, Field) and isinstance(value, Mention) and own in value.cells
        ]
        named.sort(key=lambda one: (not one[0].is_label, one[0].column.role != "name"))
        is_attribute = (
            self.shown is not None
            and self.shown.column.role != "name"
            and bool(named)
            and named[0][0].is_label
        )
        if self.shown and not is_attribute:
            return (self.shown, self.answers[0]) if len(self.answers) == 1 else None
        return next(iter(named), None)


def with_inherited(steps: Steps, inherited: Steps) -> Steps:
    """Outputs and tests go before any scope."""
    is_ranked = any(step.name in RANKINGS for step in steps)
    new = [
        own
        for own in inherited
        if (own not in steps or own.name == "or") and not (is_ranked and own.name in (*RANKINGS, "take"))
    ]
    (main, scoped), (more, more_scoped) = _split(steps), _split(tuple(new))
    return (*in_order([*main, *more]), *scoped, *more_scoped)


def _split(steps: Steps) -> tuple[Steps, Steps]:
    at = next((at for at, step in enumerate(steps) if step.name in SCOPES), len(steps))
    return steps[:at], steps[at:]


def plural_of(last: Last) -> str:
    own = last.steps[0].args[0]
    own = own.args[0] if isinstance(own, Action) and own.name == "distinct" else own
    is_named = isinstance(own, Field) and own.column.type == "text" and own.words[-1:] != ("name",)
    words = own.words if is_named and isinstance(own, Field) else tables_in(last.steps)[0].noun
    return " ".join(words) + "s"


def selection_of(last: Last) -> Steps:
    """The steps that choose the rows which the last answer was about. Ranked things are named outright."""
    steps = tuple(step for step in last.steps if step.name not in (*OUTPUTS, *SORTINGS, "part"))
    if not any(step.name in (*RANKINGS, "having") for step in steps):
        return tuple(step for step in steps if step.name != "per")
    if last.shown is None or last.shown.parts or not 0 < len(last.answers) <= _MOST_NAMED:
        return steps
    named = Mention(
        0, 0, ", ".join(last.answers), "the last answer", {last.shown: Cells(tuple(last.answers), 1, "exact")}
    )
    tests = (step for step in steps if step.name in (*TESTS, *ANCHORS, *SCOPES, "or", "current"))
    return (Action("where", (named, last.shown, Action("="))), *tests)


def timed_table(tables: Sequence[Table]) -> Table | None:
    near = [own for table in tables for own in table.neighbours if own.time]
    return next((own for own in tables if own.time), near[0] if len(set(near)) == 1 else None)


def _is_about_time(step: Action) -> bool:
    value = step.args[0] if step.args else None
    return step.name == "current" or (step.name == "where" and isinstance(value, Mention) and value.is_time)


def beside(last: Last, way: str) -> Steps | None:
    """ "And after her?" """
    if (referent := last.referent()) is None or referent[0] is not last.shown:
        return None
    field, name = referent
    parts = (
        dict(zip((field.parts[0], field.parts[-1]), name.rsplit(" ", 1), strict=False)) if field.parts else {}
    )
    value = Mention(0, 0, name, "the last answer", {field: Cells((name,), 1, "exact")}, name_parts=parts)
    kept = [
        own for own in last.steps if own.name not in (*RANKINGS, *ANCHORS, "take") and not _is_about_time(own)
    ]
    timed = [Action("with", (own,)) for own in tables_in(last.steps) if own not in tables_in(kept)]
    return (*kept, *timed, Action(way, (value, field)))


def asked_again(last: Last, is_count: bool) -> Steps | None:
    """ "When?" or "How many?" """
    table = timed_table(tables_in(last.steps)) or tables_in(last.steps)[0]
    if is_count:
        return with_inherited(
            (
                Action(
                    "show", (Action("distinct", (last.shown,)) if last.shown else Action("count", (table,)),)
                ),
            ),
            selection_of(last),
        )
    asked = Action("when", (table,)) if table.has_intervals else table.time and Action("show", (table.time,))
    return with_inherited((asked,), selection_of(last)) if asked and not is_measure(last.steps[0]) else None


def with_top(steps: Steps, count: Mention) -> Steps | None:
    measure = next((step.args[0] for step in steps if step.name == "show" and is_measure(step)), None)
    ranking = (
        []
        if any(step.name in RANKINGS for step in steps)
        else [Action("top", (measure,))]
        if measure
        else None
    )
    if ranking is None:
        return None
    main, scoped = _split(tuple(step for step in steps if step.name != "take"))
    return (*in_order([*main, *ranking, Action("take", (count,))]), *scoped)


def regrouped(steps: Steps, key: Node) -> Steps | None:
    if not any(map(is_measure, steps)):
        return None
    is_time = isinstance(key, Action) or (isinstance(key, Field) and key.is_time)
    kept = [
        own
        for own in steps
        if not (own.name in ("show", "per") and not is_measure(own)) and own.args[1:] != (key, Action("="))
    ]
    return (Action("show", (key,)), *(own for own in kept if not (is_time and own.name == "current")))


def remeasured(steps: Steps, new: Field) -> Steps | None:
    """ "And profit?" swaps the measure. Another column is shown in place of the last."""
    asking = [step for step in steps if step.name in ("show", "top", "bottom")]
    measures = {own for own in flattened(asking) if isinstance(own, Field) and own.column.role == "measure"}
    if new.column.role == "measure" and len(measures) == 1:

        def swapped(node: Node) -> Node:
            return (
                Action(node.name, tuple(map(swapped, node.args)))
                if isinstance(node, Action)
                else new
                if node in measures
                else node
            )

        return tuple(
            Action(step.name, tuple(map(swapped, step.args))) if step in asking else step for step in steps
        )
    if any(map(is_measure, steps)):
        return regrouped(steps, new) if new.column.role != "measure" and not is_measure(steps[0]) else None
    return (Action("show", (new,)), *(step for step in steps if step.name not in OUTPUTS))


def with_value(steps: Steps, earlier: Steps, value: Mention, is_denied: bool) -> Steps | None:
    """It takes the place of the earlier values of its column, or else narrows the rows."""
    tables = tables_in(steps)
    valued = [
        step for step in steps if step in earlier and step.args[1:] and isinstance(step.args[0], Mention)
    ]
    best = max((cells.score for cells in value.cells.values()), default=0)
    columns = [
        own for own, cells in value.cells.items() if cells.score == best and own.table in tables[0].reachable
    ]
    if value.is_time:
        alike = [step for step in valued if _is_about_time(step) and fits(step.args[1], "tested", value)]  # type: ignore[arg-type]
    else:
        alike = [
            step
            for step in valued
            if step.args[1] in columns
            or (value.numbers and cast(Mention, step.args[0]).numbers and not columns)
        ]
    if len({step.args[1] for step in alike}) > 1 or (
        len(alike) > 1 and any(map(is_measure, steps)) and _contrasts(steps)
    ):
        return None
    if alike and not is_denied:
        old = alike[0]
        is_kept = old.name != "where" or (not value.is_time and old.args[2] != Action("!="))
        new = (
            Action(old.name, (value, *old.args[1:]))
            if is_kept
            else Action("where", (value, old.args[1], Action("=")))
        )
        return tuple(
            new if step is old else step
            for step in steps
            if step is old or (step not in alike and step.name != "or")
        )
    columns = [own for own in columns if own.table in tables] or columns
    timed = timed_table(tables) if value.is_time else None
    tested = (
        timed
        if timed and timed.has_intervals and value.time
        else timed.time
        if timed
        else columns[0]
        if len(columns) == 1
        else None
    )
    if tested is None:
        return None
    kept = tuple(step for step in steps if not (value.is_time and step.name == "current"))
    return with_inherited(kept, (Action("where", (value, tested, Action("!=" if is_denied else "="))),))


def _contrasts(steps: Steps) -> bool:
    return not CONTRASTS.keys().isdisjoint(own for own in flattened(steps) if isinstance(own, str))
