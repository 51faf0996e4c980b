"""Makes the plan that a list of steps stands for. What the steps leave open, the schema settles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from agent.routes.planner.tables.actions import (
    CONTRASTS,
    OUTPUTS,
    RANKINGS,
    SORTINGS,
    Action,
    Node,
    flattened,
    in_order,
    is_measure,
    tables_in,
)
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.joins import NoPlanError, all_of, any_of, filtered
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.selecting import POSITION, Selection, alternatives, scopes
from agent.routes.planner.tables.terms import is_time
from agent.routes.planner.tables.wording import Wording
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r

_INNER = "amount"
_MOSTLY = 0.7


class Built(NamedTuple):
    plan: n.Plan
    guesses: tuple[str, ...]
    """What the question left open and the plan had to assume."""


def build(steps: Sequence[Action], wording: Wording) -> Built | None:
    """None if the steps do not fit together."""
    try:
        builder = _Builder(steps, wording)
        return Built(builder.plan(), tuple(dict.fromkeys(builder.selection.joined.guesses)))
    except NoPlanError:
        return None


class _Builder:
    def __init__(self, steps: Sequence[Action], wording: Wording) -> None:
        _check_values(steps)
        (_, main), *self._scopes = scopes(steps)
        self._wording, self._steps = wording, in_order(main)
        self._items = set(flattened(steps))
        self._outputs = self._named(*OUTPUTS)
        self._shown = [step.args[0] for step in self._outputs if step.name == "show"]
        self._per = [step.args[0] for step in self._named("per")]
        self._ranking = next(iter(self._named(*RANKINGS)), None)
        parts = [step for scope, own in self._scopes if scope and scope.name == "part" for step in own]
        if not self._outputs or (len(self._outputs) > 1 and len(self._shown) < len(self._outputs)):
            raise NoPlanError
        if len(set(main)) < len(main) - main.count(Action("or")) or (parts and "share" not in self._items):
            raise NoPlanError
        self.selection = Selection(tables_in([*self._steps, *parts]), self._steps, wording)
        self._terms = self.selection.terms
        for own in flattened([step for step in self._steps if step.name != "where"]):
            if isinstance(own, Field) and self._terms.is_either_side(own):
                self.selection.joined.guesses.append(f"goes by {own.name} alone")
        self._terms.part = [any_of(list(map(self._terms.test, group))) for group in alternatives(parts)]

    def _named(self, *names: str) -> list[Action]:
        return [step for step in self._steps if step.name in names]

    def plan(self) -> n.Plan:
        self._settle_levels()
        self.selection.further += [
            self._scoped(*own) for own in self._scopes if own[0] and own[0].name != "part"
        ]
        if self._items & CONTRASTS.keys():
            self._terms.sides = self.selection.take_sides() or self._first_and_last()
        if "streak" in self._items:
            return self._streak()
        for step in self._steps:
            # Each name that a foreign key stands for must be known before the tables are joined.
            if step.args and isinstance(step.args[0], Action) and step.args[0].name == "name-of":
                self._terms.value(step.args[0])
        rows = self.selection.rows()
        is_by_group = self._ranking is not None and is_measure(self._ranking.args[0])
        if self._ranking and not is_by_group:
            rows = self._ranked(rows, tuple(map(self._terms.value, self._per)))
            self._shown = [*self._per, *self._shown] if not any(map(is_measure, self._shown)) else self._shown
        sortings = [step.args[0] for step in self._named(*SORTINGS)]
        if is_by_group or self._named("having") or any(map(is_measure, [*self._shown, *sortings])):
            return self._grouped(rows, is_by_group)
        return self._listed(rows)

    def _settle_levels(self) -> None:
        """A level that is asked for with no time is the latest."""
        nodes = [*self._shown, *(step.args[0] for step in self._named("top", "bottom"))]
        nodes += [step.args[1] for step in self._named("where")]
        nodes += [
            own.args[0]
            for own in nodes
            if isinstance(own, Action) and own.name in ("sum", "share", *CONTRASTS)
        ]
        nodes += [own.args[0] for own in nodes if isinstance(own, Action) and own.name == "sum"]
        is_over_time = self._wording.is_past or self._items & {"change", "growth", *RANKINGS} - {
            "top",
            "bottom",
        }
        levels = []
        for own in nodes:
            if isinstance(own, Field) and own.column.role == "measure" and own.table.schema.time:
                table, over_time = own.table, own.column.over_time
                if over_time == "flow" and table in self.selection.current:
                    raise NoPlanError
                if over_time == "level" or (over_time is None and table.is_panel):
                    self.selection.levels.add(table)
                if (
                    over_time == "level"
                    and table.is_panel
                    and not (is_over_time or self.selection.is_timed(table))
                ):
                    levels.append(table)
        self.selection.current += levels

    def _first_and_last(self) -> list[r.Operand]:
        """The sides of a change that names no times."""
        table = next((own for own in self.selection.joined.tables if own.schema.time), None)
        if table is None or table.time is None or not self._items & {"change", "growth"}:
            raise NoPlanError
        self.selection.joined.guesses.append(f"compares the first and the last {table.time.name}")
        time, rows = self._terms.value(table.time), self.selection.rows()
        ends = (r.Grouping(rows, (), (e.Summary(kind, time),)) for kind in ("min", "max"))
        return [e.Comparison("=", time, e.Value(end)) for end in ends]

    def _scoped(self, scope: Action | None, steps: Sequence[Action]) -> r.Operand:
        """That the thing asked for also has, or lacks, some other rows."""
        assert scope is not None
        first = next(own for own in flattened(self._outputs) if isinstance(own, Field | Table))
        table = first.table if isinstance(first, Field) else first
        others = tables_in([scope, *steps])
        is_by_key = len(table.key) == 1 and not (
            scope.name == "also" and isinstance(first, Field) and not first.is_label
        )
        referred = [link.references[0] for link in table.links if link.target is table]
        if set(others) <= {table} or not (is_by_key or referred):
            thing = first if isinstance(first, Field) else next(iter(table.key), None)
        else:
            thing = table.key[0] if is_by_key else first if isinstance(first, Field) else referred[0]
        if thing is None or not (steps or set(others) - {table}):
            raise NoPlanError
        inner = Selection([table, *others], steps, self._wording)
        if None in thing.written:
            inner.further.append(e.Negation(e.Missing(inner.terms.value(thing))))
        among = e.Among(
            self._terms.value(thing), r.Project("select", inner.rows(), (inner.terms.value(thing),))
        )
        self.selection.joined.guesses += inner.joined.guesses
        return e.Negation(among) if scope.name == "lacking" else among

    def _streak(self) -> n.Plan:
        """The longest run of rows that pass the last test."""
        if len(self._shown) != 1 or not self.selection.groups or self._ranking or self._per:
            raise NoPlanError
        groups = self.selection.groups
        last = next((own for own in reversed(groups) if not any(map(is_time, own[0].args))), groups[-1])
        groups.remove(last)
        passes = e.Renamed("passes", any_of(list(map(self._terms.test, last))))
        runs = r.Filter(r.Runs(self.selection.rows(), passes), e.Column(passes.name))
        return r.Grouping(runs, (), (e.Summary("max", e.Column("length")),))

    def _ranked(self, rows: r.Rows, by: tuple[r.Operand, ...], value: r.Operand | None = None) -> r.Rows:
        assert self._ranking
        name, taken = self._ranking.name.removesuffix("-listed"), self._named("take")
        if (
            isinstance(ranked := self._ranking.args[0], Field)
            and ranked.truths
            and ranked.column.type == "text"
        ):
            raise NoPlanError
        number = cast(Mention, taken[0].args[0]) if taken else None
        count = int(number.numbers[0]) if number else 1
        if count < 1 or (number and any(own != count for own in number.numbers)):
            raise NoPlanError
        is_nth = number is not None and number.is_ordinal and count > 1
        if name in ("first", "last") and not self.selection.goes_by_position(
            self._ranking.name, cast(Table, self._ranking.args[0])
        ):
            if is_nth:
                return r.NthRow(rows, count if name == "first" else -count, by)
            return r.ExtremeRows(cast(Any, name), rows, count, by)
        value = value or (
            POSITION if name in ("first", "last") else self._terms.amount(self._ranking.args[0])
        )
        kinds: list[Any] = ["top", "bottom"] if name in ("top", "last") else ["bottom", "top"]
        if isinstance(value, e.Length) and not is_nth:
            return r.ExtremeRows("longest" if name == "top" else "shortest", rows, count, by)
        rows = r.Best(kinds[0], rows, value, count, by)
        return r.Best(kinds[1], rows, value, 1, by) if is_nth else rows

    def _sorted(self, rows: r.Rows, usable: Sequence[Node] | None = None) -> r.Rows:
        steps = [step for step in self._named(*SORTINGS) if usable is None or step.args[0] in usable]
        keys = [(step.name, self._terms.value(step.args[0])) for step in steps]
        order = tuple(e.Descending(key) if name == "sort-down" else key for name, key in keys)
        return r.Sort(rows, order) if order else rows

    def _without_renewals(self, rows: r.Rows) -> r.Rows:
        """A pay rise splits a stint in two, and is no time at which someone joined or left."""
        shown = self._shown[0] if len(self._shown) == 1 and not self._ranking else None
        if (
            not isinstance(shown, Field)
            or not shown.table.schema.key_repeats
            or len(self.selection.joined.tables) > 1
        ):
            return rows
        table = shown.table
        ends = (table.schema.start, table.schema.end)
        is_of_one = any(step.args[1] is table.label for step in self._named("where"))
        if None in ends or shown.name not in ends or not is_of_one or not self._wording.is_about_joining:
            return rows
        other = e.Column(ends[shown.name == ends[0]] or "")
        known = r.Project("select", r.Filter(rows, e.Negation(e.Missing(other))), (other,))
        return r.Filter(rows, e.Negation(e.Among(e.Column(shown.name), known)))

    def _listed(self, rows: r.Rows) -> n.Plan:
        output, ranking = self._outputs[0], self._ranking
        if self._per and not ranking:
            raise NoPlanError
        if output.name == "exists":
            return r.RowExists(rows)
        if output.name == "when":
            return r.RowTimes("when", rows)
        shown, rows = list(dict.fromkeys(self._shown)), self._sorted(self._without_renewals(rows))
        if output.name == "show-all":
            table = cast(Table, output.args[0])
            if len(self.selection.joined.tables) == 1:
                return rows
            shown = [own for own in table.fields if not own.parts]
        fields = [own for own in shown if isinstance(own, Field)]
        is_single = any(own.is_unique and not self.selection.joined.is_repeated(own.table) for own in fields)
        has_amounts = any(own.column.role == "measure" for own in fields) or len(fields) < len(shown)
        if ranking and ranking.name in ("top", "bottom") and ranking.args[0] not in shown:
            shown.append(ranking.args[0])
        is_single |= isinstance(rows, r.Best) and rows.value == POSITION
        rows = r.Project("select", rows, tuple(map(self._terms.value, shown)))
        return rows if is_single or has_amounts else r.Distinct(rows)

    def _grouped(self, rows: r.Rows, is_ranked: bool) -> n.Plan:
        shown, terms = self._shown, self._terms
        if not shown and self._outputs[0].name != "exists":
            table = cast(Table, self._outputs[0].args[0])
            shown = [own for own in table.fields if not own.parts]
        plain = [own for own in shown if not is_measure(own)]
        keys = list(dict.fromkeys([*plain, *self._per]))
        by = tuple(dict.fromkeys(map(terms.value, [*keys, *_identities(keys)])))
        havings = self._named("having")
        measures = [own for own in shown if is_measure(own)]
        outer = [
            own
            for own in cast(list[Action], measures)
            if own.name in ("average", "median", "min", "max", "sum")
        ]
        outer = [own for own in outer if is_measure(own.args[0])]
        counts_groups = (
            bool(havings)
            and not plain
            and [cast(Action, own).name for own in measures] in (["count"], ["distinct"])
        )
        if counts_groups and not by:
            counted = cast(Any, measures[0]).args[0]
            by = tuple(map(terms.value, counted.key if isinstance(counted, Table) else [counted]))
        if not by and (is_ranked or havings or outer or any(own in self._items for own in SORTINGS)):
            raise NoPlanError
        measures = [own.args[0] for own in outer] or ([] if counts_groups else measures)
        ranked_by = [self._ranking.args[0]] if self._ranking and is_ranked else []
        sorted_by = [step.args[0] for step in self._named(*SORTINGS) if is_measure(step.args[0])]
        wanted = list(dict.fromkeys([*measures, *ranked_by, *(step.args[1] for step in havings), *sorted_by]))
        values = tuple(map(terms.measure, wanted))
        if not by and values == (e.Size(),):
            return r.RowCount(rows)
        if not by and any(isinstance(own, e.Standing) for own in values):
            raise NoPlanError
        rows = r.Grouping(rows, by, values)
        tests = [
            terms.against_number(terms.measure(measure), cast(Mention, number), cast(Action, operator).name)
            for number, measure, operator in (step.args for step in havings)
        ]
        rows = filtered(rows, [all_of(tests)] if tests else [])
        if ranked_by:
            within = tuple(terms.value(own) for own in self._per if own in plain and len(keys) > 1)
            rows = self._ranked(rows, within, terms.measure(ranked_by[0]))
        if counts_groups:
            return r.RowCount(rows)
        if not shown:
            return r.RowExists(rows)
        if outer:
            inner = r.Project("select", rows, (e.Renamed(_INNER, values[0]),))
            if len({own.args for own in outer}) > 1 or plain:
                raise NoPlanError
            return r.Grouping(
                inner, (), tuple(e.Summary(cast(Any, own.name), e.Column(_INNER)) for own in outer)
            )
        rows = self._sorted(rows, [*keys, *wanted])
        order = [*shown, *keys] if is_ranked or havings else [*keys, *shown]
        columns = tuple(dict.fromkeys([*map(terms.value, order), *values]))
        return rows if columns == (*by, *values) else r.Project("select", rows, columns)


def _identities(keys: Sequence[Node]) -> list[Field]:
    """Namesakes stay apart in a grouping by name."""
    names = [own for own in keys if isinstance(own, Field) and own.is_label and not own.is_unique]
    names = [own for own in names if len(own.counts) > _MOSTLY * own.counts.total()]
    return [
        own
        for name in names
        if not name.table.schema.key_repeats
        for own in name.table.key
        if own not in keys
    ]


def _check_values(steps: Sequence[Action]) -> None:
    """No words give two values, unless one value is looked for in two places."""
    values = [own for own in flattened(steps) if isinstance(own, Mention)]
    is_repeatable = any(step.name in ("or", "also", "lacking") for step in steps)
    for at, one in enumerate(values):
        if any(one.overlaps(other) and not (one is other and is_repeatable) for other in values[:at]):
            raise NoPlanError
