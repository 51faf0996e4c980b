"""The steps that a question leaves unsaid, and that the schema supplies."""

from __future__ import annotations

from agent.routes.planner.tables.actions import Action, Steps, fits, flattened, is_measure, tables_in
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.wording import Wording
from retriever.lexicon.words import lemma

_IN_ORDER = ("first", "last", "next", "previous")
_PLAIN = ("show", "where", "or", "yes", "no", "with")


def with_defaults(steps: Steps, wording: Wording) -> Steps:
    steps = tuple(_as_its_namesake(step, wording) for step in _with_flags_tested(steps))
    if "who" in wording.lemmas:
        steps = tuple(map(_by_name, steps))
    if wording.is_about_the_order and len(tables := tables_in(steps)) == 1 and not tables[0].links:
        steps = tuple(
            own._replace(name=f"{own.name}-listed") if own.name in _IN_ORDER else own for own in steps
        )
    if lemma("current") in wording.lemmas and not any(step.name in ("take", "current") for step in steps):
        lasting = [Action("last", (own,)) for own in tables_in(steps) if own.has_intervals]
        steps = tuple(own._replace(name="current") if own in lasting else own for own in steps)
    if all(step.name in _PLAIN for step in steps):
        steps = _in_the_present(_with_flow_added(steps, wording), wording)
    return _with_listed_periods(steps, wording)


def _with_listed_periods(steps: Steps, wording: Wording) -> Steps:
    """Sales by state and year are also grouped by the year of the row's time."""
    items, shown = set(flattened(steps)), [step for step in steps if step.name == "show"]
    named = {word for own in items if isinstance(own, Field) for word in own.words}
    lacking = [period for period in wording.periods if period not in items and period not in named]
    times = {own.time for own in tables_in(steps) if own.time and not own.has_intervals}
    if not lacking or len(times) != 1 or len(shown) < 2 or not is_measure(shown[-1]):
        return steps
    (time,), at = times, steps.index(shown[-1])
    return (*steps[:at], *(Action("show", (Action(period, (time,)),)) for period in lacking), *steps[at:])


def _with_flags_tested(steps: Steps) -> Steps:
    """To have a car is to have "yes" under that heading. The managers are those who have it under theirs."""
    names = {"present": "yes", "missing": "no"}
    flags = {own for own in flattened(steps) if isinstance(own, Field) and own.truths}
    steps = tuple(
        own._replace(name=names[own.name]) if own.name in names and own.args[0] in flags else own
        for own in steps
    )
    shown, tests = steps[0].args[0], steps[1:]
    if (
        isinstance(shown, Field)
        and shown in flags
        and shown.table.label
        and tests
        and all(own.name in ("yes", "no") for own in tests)
    ):
        return (Action("show", (shown.table.label,)), *dict.fromkeys([Action("yes", (shown,)), *tests]))
    return steps


def _as_its_namesake(step: Action, wording: Wording) -> Action:
    """Where the table "sales" has a flow of that name, the word means the amount, unless rows are counted."""
    counted = step.args[0] if step.name == "show" else None
    if not isinstance(counted, Action) or counted.name != "count" or wording.is_counting:
        return step
    table = counted.args[0]
    flows = (
        (own for own in table.fields if own.column.over_time == "flow") if isinstance(table, Table) else ()
    )
    flow = next(
        (own for own in flows if own.words == own.table.words and wording.share_of(own.words) == 1), None
    )
    return Action("show", (Action("sum", (flow,)),)) if flow else step


def _by_name(step: Action) -> Action:
    """A question of who asks for a name, and not for the id that refers to it."""
    shown = step.args[0] if step.name == "show" else None
    if isinstance(shown, Field) and shown.column.role == "identifier" and fits(shown, "reference", None):
        return Action("show", (Action("name-of", (shown,)),))
    return step


def _tested(steps: Steps) -> set[Field]:
    return {own for step in steps if step.name == "where" and isinstance(own := step.args[1], Field)}


def _with_flow_added(steps: Steps, wording: Wording) -> Steps:
    """Sales in 2020, or sales by state, are totals."""
    *keys, last = [step.args[0] for step in steps if step.name == "show"]
    if not isinstance(last, Field) or last.column.role != "measure" or wording.is_listing:
        return steps
    is_counted = last.column.over_time is None and lemma("many") in wording.lemmas and not last.table.is_panel
    if last.column.over_time != "flow" and not is_counted:
        return steps
    tested, table = _tested(steps), last.table
    is_of_one = any(own.is_unique and not own.is_time and own.column.role != "measure" for own in tested)
    is_of_one |= table.is_panel and {*table.key, table.time} <= tested
    is_grouped = all(isinstance(own, Field) and own.column.role == "category" for own in keys)
    if is_of_one or (keys and not (is_grouped and wording.lemmas & {"by", "per"})):
        return steps
    return tuple(
        Action("show", (Action("sum", (last,)),)) if step.args == (last,) else step for step in steps
    )


def _in_the_present(steps: Steps, wording: Wording) -> Steps:
    """Of a post that passes from one holder to the next, the present tense asks who holds it now."""
    table = next((own for own in tables_in(steps) if own.has_intervals and not own.is_brief), None)
    items = set(flattened(steps))
    if (
        table is None
        or not wording.is_present
        or any(isinstance(own, Mention) and own.is_time for own in items)
    ):
        return steps
    is_about_time = any(isinstance(own, Field) and own.is_time for own in items) or "length" in items
    is_of_one = any(own.is_label and own.table is table for own in _tested(steps))
    is_held = bool(table.schema.succession) and bool(_tested(steps)) and not is_of_one
    is_changing = is_of_one and table.schema.key_repeats
    is_asked = isinstance(steps[0].args[0], Field) and (is_held or is_changing)
    return (*steps, Action("current", (table,))) if is_asked and not is_about_time else steps
