"""The rows that a reading's tests, times and anchors choose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from agent.routes.planner.tables.actions import ANCHORS, SCOPES, TESTS, Action, flattened, tables_in
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.joins import Joined, NoPlanError, any_of, filtered
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.terms import Terms, operator_of
from agent.routes.planner.tables.wording import Wording
from indices.time.value import Precision
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.timex.cycles import Cycle

Alternatives = list[Action]
"""Tests of which a row must pass one."""

POSITION = e.RowNumber()


def scopes(steps: Sequence[Action]) -> list[tuple[Action | None, list[Action]]]:
    """The steps before any scope, and then each scope with its own."""
    found: list[tuple[Action | None, list[Action]]] = [(None, [])]
    for step in steps:
        if step.name in SCOPES:
            found.append((step, []))
        else:
            found[-1][1].append(step)
    return found


def alternatives(steps: Sequence[Action]) -> list[Alternatives]:
    """Two values of one column are alternatives even without `or`, since no row has both."""
    groups: list[Alternatives] = []
    for previous, step in zip([None, *steps], steps, strict=False):
        if step.name in TESTS:
            alike = [group for group in groups if _exclude_each_other(group[-1], step)]
            if alike or (previous and previous.name == "or" and groups):
                (alike or groups)[-1].append(step)
            else:
                groups.append([step])
    return groups


def _exclude_each_other(one: Action, other: Action) -> bool:
    if not all(own.name == "where" and operator_of(own) == "=" for own in (one, other)):
        return False
    kinds = [own.recurring for own in cast(list[Mention], [one.args[0], other.args[0]])]
    if isinstance(one.args[1], Field) and one.args[1].sides:
        return False
    return (
        one.args[1] == other.args[1] and type(kinds[0]) is type(kinds[1]) and not isinstance(kinds[0], Cycle)
    )


class Selection:
    """Tests may be taken out of `groups`, and tables put in `latest`, before `rows` is called."""

    def __init__(self, tables: Sequence[Table], steps: Sequence[Action], wording: Wording) -> None:
        self.anchors = [step for step in steps if step.name in ANCHORS]
        stints = [own for table in tables_in(self.anchors) for own in _stints_of(table)]
        self.joined = Joined([*tables, *tables_in(steps), *stints], wording)
        self.terms = Terms(self.joined, wording)
        self.groups = alternatives(steps)
        self.current = [cast(Table, step.args[0]) for step in steps if step.name == "current"]
        self.further: list[r.Operand] = []
        self.levels: set[Table] = set()
        """The tables whose measures hold until the next row, so that "as of" takes the latest."""
        self._place: r.Operand | None = None
        self._steps, self._wording = steps, wording
        if len(self.anchors) > 1:
            raise NoPlanError

    def is_timed(self, table: Table) -> bool:
        return bool(self.anchors) or any(own in (table, table.time) for own in flattened(self._steps))

    def take_sides(self) -> list[r.Operand]:
        """The two tests that a contrast compares. A range of time gives its ends."""
        for group in reversed(self.groups):
            if len(group) == 2:
                return [self.terms.test(step) for step in group]
        for group in reversed(self.groups):
            if (
                group[0].name == "where"
                and len(group) == 1
                and (ends := _ends(cast(Mention, group[0].args[0])))
            ):
                group[:] = [Action("where", (end, group[0].args[1], Action("="))) for end in ends]
                return [self.terms.test(step) for step in group]
        return []

    def rows(self) -> r.Rows:
        own: dict[Table, list[Action]] = defaultdict(list)
        conditions = []
        for group in self.groups:
            if len(group) == 1 and (table := _timed_table(group[0])):
                own[table] += group
            else:
                conditions.append(any_of([self.terms.test(step) for step in group]))
        anchor = self.anchors[0] if self.anchors else None
        by_position = anchor is not None and self.goes_by_position(anchor.name, tables_in([anchor])[0])
        self._place = self._listed_beside(anchor) if anchor and by_position else None
        series: list[n.Times | None] = []
        rows = self.joined.rows(lambda table: self._scan(table, own[table], series))
        rows = filtered(rows, [*conditions, *self.further])
        for time in series:
            rows = r.Latest(rows, time)
        if anchor is None or (by_position and anchor.name in ("after", "before")):
            return rows
        if by_position:
            return r.Best("bottom" if anchor.name.startswith("next") else "top", rows, POSITION)
        return self._anchored(rows, anchor)

    def _listed_beside(self, step: Action) -> r.Operand:
        value, holder = cast(tuple[Mention, Field], step.args)
        name = "row number"
        numbered = r.Project("extend", r.Scan(holder.table.name), (e.Renamed(name, POSITION),))
        edge = e.Summary("max" if step.name.startswith("next") else "min", e.Column(name))
        place = r.Grouping(r.Filter(numbered, self.terms.compared(value, holder, "=")), (), (edge,))
        return e.Comparison(">" if step.name.startswith(("after", "next")) else "<", POSITION, e.Value(place))

    def timed_table(self, table: Table) -> Table:
        """The table whose time a row of this one has once it is joined."""
        timed = [own for own in self.joined.tables if own.time]
        return min(timed, key=lambda own: (self.joined.is_repeated(own), own is not table), default=table)

    def goes_by_position(self, name: str, table: Table) -> bool:
        table = self.timed_table(table)
        is_so = name.endswith("-listed") or (table.goes_by_position and name != "while")
        if is_so and len(self.joined.tables) > 1:
            if table.time is None:
                raise NoPlanError
            return False
        return is_so

    def _scan(self, table: Table, steps: Sequence[Action], series: list[n.Times | None]) -> r.Rows:
        """A table with no key is one series only once it is filtered, so `series` gets its times."""
        rows: r.Rows = r.Scan(table.name)
        if self._place is not None:
            rows = r.Filter(rows, self._place)
        latest: list[n.Times | None] = []
        if table in self.current and not steps:
            if table.time is None:
                raise NoPlanError
            rows = r.TimedRows("during", rows, n.Now()) if table.has_intervals else rows
            latest += [] if table.has_intervals else [None]
        for step in steps:
            value, operator = cast(Mention, step.args[0]), operator_of(step)
            assert value.time
            times, is_now = (
                value.time.times,
                isinstance(value.time.times, n.Now) and "today" not in value.text.lower(),
            )
            is_standing = not table.has_intervals and (value.is_as_of or (is_now and operator == "="))
            if is_standing and table in self.levels:
                latest.append(None if is_now else times)
            elif operator in ("<", ">"):
                rows = r.TimedRows("before" if operator == "<" else "after", rows, times)
            else:
                ends = {">=": n.Range(times, None), "<=": n.Range(None, times)}
                is_moment = (
                    is_now
                    or value.is_as_of
                    or (isinstance(times, n.Date) and times.time.precision >= Precision.DAY)
                )
                test: n.TimeTest = "starts-in" if table.is_brief and not is_moment else "during"
                rows = r.TimedRows(test, rows, ends.get("<=" if is_standing else operator, times))
        if latest and table.schema.key_repeats:
            return r.Latest(rows, latest[0])
        series += latest[:1]
        return rows

    def _anchored(self, rows: r.Rows, step: Action) -> r.Rows:
        value, holder = cast(tuple[Mention, Field], step.args)
        name, table = step.name.removesuffix("-listed"), self.timed_table(holder.table)
        is_later, is_adjacent = name in ("after", "next"), name in ("next", "previous")
        # One who held several posts is followed in the post that is asked about.
        is_line = table.has_intervals and name != "while"
        shared = [group for group in self.groups if is_line and _names_a_cell(group[0])]
        tables = tables_in([table, holder, *(own for group in shared for own in group)])
        terms = Terms(Joined(tables, self._wording), self._wording)
        tests = [terms.compared(value, holder, "="), *(any_of(list(map(terms.test, own))) for own in shared)]
        anchor = filtered(terms.joined.rows(), tests)
        if name == "while":
            return r.TimedRows("during", rows, r.RowTimes("when", anchor))
        for own in _line_of_succession(table, holder) if is_line and not shared else ():
            theirs = r.Project("select", anchor, (terms.value(own),))
            rows = r.Filter(rows, e.Among(self.terms.value(own), theirs))
        rows = r.TimedRows("after" if is_later else "before", rows, r.RowTimes("start", anchor))
        return r.ExtremeRows("first" if is_later else "last", rows) if is_adjacent else rows


def _line_of_succession(table: Table, holder: Field) -> Sequence[Field]:
    """The columns in which a successor agrees with the row that it follows."""
    lines = [tuple(map(table.find, names)) for names in table.schema.succession]
    own = [holder, *(link.columns[0] for link in table.links if link.target is holder.table)]
    return next((line for line in lines if not set(line) & set(own)), ())


def _stints_of(table: Table) -> list[Table]:
    """Of things with no time, such as people, the one table that gives their intervals."""
    found = {link.source for link in table.links if link.source.has_intervals and link.source is not table}
    return list(found) if len(found) == 1 and table.time is None else []


def _names_a_cell(step: Action) -> bool:
    return (
        step.name == "where"
        and step.args[1] in cast(Mention, step.args[0]).cells
        and operator_of(step) == "="
    )


def _timed_table(step: Action) -> Table | None:
    """The table whose rows' own time a test is about."""
    if step.name != "where" or operator_of(step) not in ("=", "<", "<=", ">", ">="):
        return None
    value, tested, _ = cast(Any, step.args)
    if isinstance(tested, Field) and value.time and tested not in value.cells:
        return tested.table if tested.name == tested.table.schema.time else None
    return tested if isinstance(tested, Table) else None


def _ends(value: Mention) -> list[Mention]:
    if value.time and isinstance(times := value.time.times, n.Range) and times.first and times.last:
        ends = (replace(value.time, times=end, relation="in") for end in (times.first, times.last))
        return [Mention(value.first, value.last, value.text, time=end) for end in ends]
    return [
        Mention(value.first, value.last, value.text, numbers=(own,))
        for own in value.numbers
        if len(value.numbers) > 1
    ]
