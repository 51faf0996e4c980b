"""A plan over rows in plain English. Each operator adds a clause to the phrase for the rows before it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.expression_reading import ExpressionReader
from retriever.plan.phrases import listed, ordinal, plural, units


class _Phrase(NamedTuple):
    text: str
    is_simple: bool = True
    """Whether it is a noun with its conditions, to which more can be added without a comma."""

    @property
    def nested(self) -> str:
        return self.text if self.is_simple else f"({self.text})"

    def narrowed(self, words: str) -> _Phrase:
        return _Phrase(f"{self.text} {words}") if self.is_simple else self.then(f"keeping those {words}")

    def then(self, clause: str) -> _Phrase:
        return _Phrase(f"{self.text}, {clause}", False)


def _is_bare(plan: r.Rows) -> bool:
    """Whether it joins a whole table along a key."""
    match plan:
        case r.Join("join", _, r.Scan(), None):
            return True
    return False


def _numbered_rows(plan: r.Rows) -> r.Rows | None:
    """The rows whose position in their table the plan gives, if that is what it does."""
    match plan:
        case r.Grouping(
            r.Filter(
                r.Project("extend", r.Scan() as table, (e.Renamed(name, e.RowNumber((), ())),)), condition
            ),
            (),
            (e.Summary("min" | "max", e.Column(used), ()),),
        ) if used == name:
            return r.Filter(table, condition)
    return None


class RowReader(ExpressionReader):
    def phrase(self, plan: n.Plan) -> str:
        match plan:
            case r.Rows():
                return self._rows(plan).text
            case r.RowCount(rows):
                return f"the number of {self._rows(rows).nested.removeprefix('the ')}"
            case r.RowDuration(rows, unit):
                return f"the number of {units(unit)} covered by {self.rows(rows)}"
            case r.RowExists(rows):
                return f"there are any {self.rows(rows).removeprefix('the ')}"
            case r.RowTimes(part, rows) if part != "times":
                return f"the {'time' if part == 'when' else part} of {self.rows(rows)}"
            case r.RowTimes(_, rows) | r.RowTerms(rows):
                return self._rows(rows).text
        return f"whether {self.claim(plan)}" if self.is_claim(plan) else self.noun(plan)

    def rows(self, plan: r.Rows) -> str:
        return self._rows(plan).nested

    def _each(self, by: Sequence[n.Plan]) -> str:
        return f" for each {self.names(by)}" if by else ""

    def _rows(self, plan: r.Rows) -> _Phrase:
        match plan:
            case r.Scan(name):
                noun = self.glossary.noun(name)
                return _Phrase(f"the {plural(noun)}" if noun else f"the rows of {name}")
            case r.FactScan(facts):
                return _Phrase(self.facts.phrase(facts))
            case r.Members(name):
                return _Phrase(f"the members of the class {name}")
            case r.Alias(name, rows):
                inner = self._rows(rows)
                return inner._replace(text=f'{inner.text} (called "{name}")')
            case r.Filter(rows, e.Comparison("<" | ">" as sign, e.RowNumber((), ()), e.Value(place))) if (
                anchor := _numbered_rows(place)
            ):
                way = "before" if sign == "<" else "after"
                return self._rows(rows).narrowed(f"listed {way} ({self._rows(anchor).text})")
            case r.Grouping(
                r.Filter(r.Runs(rows, e.Renamed(name, test), (), ()), e.Column(kept)),
                (),
                (e.Summary("max", e.Column("length"), ()),),
            ) if kept == name:
                return _Phrase(
                    f"the longest unbroken run of {self.rows(rows)} where {self.claim(test)}", False
                )
            case r.Filter(rows, condition):
                joint = "and" if isinstance(rows, r.Filter) and self._rows(rows).is_simple else "where"
                return self._rows(rows).narrowed(f"{joint} {self.claim(condition, joint == 'and')}")
            case r.TimedRows(test, rows, times):
                return self._rows(rows).narrowed(self.facts.time_test(test, times))
            case r.Project("select", rows, columns):
                return self._selected(rows, columns)
            case r.Project(_, rows, columns):
                return self._rows(rows).then(f"each with {listed(list(map(self.defined, columns)), 'and')}")
            case r.Distinct(rows):
                return self._rows(rows).then("without repeats")
            case r.Join():
                return self._joined(plan)
            case r.RowSet(operator, operands):
                joint = {"and": ", that are also among ", "or": ", together with ", "except": ", except "}[
                    operator
                ]
                return _Phrase(joint.join(map(self.rows, operands)), False)
            case r.Grouping(rows, by, measures):
                return self._grouped(rows, by, measures)
            case r.Sort(rows, keys):
                return self._rows(rows).then(f"sorted by {self.order(keys)}")
            case r.Limit(rows, count):
                return self._rows(rows).then(f"keeping the first {'one' if count == 1 else count}")
            case r.DatedRows(rows, start, end):
                time = f"from {self.name(start)} to {self.name(end)}" if end else f"by {self.name(start)}"
                inner = self._rows(rows)
                return inner._replace(text=f"{inner.text} (dated {time})")
        return self._ranked(plan)

    def _selected(self, rows: r.Rows, columns: Sequence[n.Plan]) -> _Phrase:
        if isinstance(rows, r.Best) and isinstance(rows.rows, r.Grouping) and tuple(columns) == rows.rows.by:
            return self._rows(rows)
        if isinstance(rows, r.Change) and not rows.by and tuple(columns) == (e.Column("change"),):
            return self._rows(rows)
        inner, names = self._rows(rows), listed(list(map(self.defined, columns)), "and")
        is_noun = inner.is_simple or (isinstance(rows, r.ExtremeRows | r.NthRow | r.Latest) and not rows.by)
        if is_noun and all(isinstance(column, e.Column | e.OwnTime) for column in columns):
            return inner._replace(text=f"the {names} of {inner.text}")
        return inner.then(f"giving the {names}")

    def _joined(self, plan: r.Join) -> _Phrase:
        left, right = self._rows(plan.left), self.rows(plan.right)
        condition = f" where {self.claim(plan.condition)}" if plan.condition else ""
        if plan.kind == "concurrent":
            return left.then(f"each with {right} at the same time{condition}")
        partners = f"{right}{condition}" if condition else f"their {right.removeprefix('the ')}"
        partners = partners if condition or right.startswith("the ") else f"the related {right}"
        if plan.kind == "left-join":
            return left.then(f"with {partners}, if any")
        if not (_is_bare(plan) and left.is_simple):
            return left.then(f"with {partners}")
        return left.narrowed(f"{'and' if _is_bare(plan.left) else 'with'} {partners}")

    def _grouped(self, rows: r.Rows, by: Sequence[n.Plan], measures: Sequence[n.Plan]) -> _Phrase:
        match measures:
            case [e.Size(())]:
                text = f"the number of {self.rows(rows).removeprefix('the ')}"
            case [e.Percent(condition)]:
                text = f"the percentage of {self.rows(rows)} for which {self.claim(condition)}"
            case _:
                text = f"the {self._measured(measures, rows)}"
        return _Phrase(f"{text}, by {self.names(by)}", False) if by else _Phrase(text)

    def _measured(self, measures: Sequence[n.Plan], rows: r.Rows) -> str:
        joint = "of"
        match measures:
            case [e.Coverage()]:
                joint = "by"
            case [e.Summary("count" | "count-distinct")]:
                joint = "among"
        return f"{listed(list(map(self.defined, measures)), 'and')} {joint} {self.rows(rows)}"

    def _ranked(self, plan: r.Rows) -> _Phrase:
        match plan:
            case r.Best(kind, r.Grouping(rows, (_, *_) as keys, (measure,)), value, count, ()) if self.name(
                value
            ) in (self.name(measure), "count" * isinstance(measure, e.Size)):
                things = self.names(keys) if count == 1 else f"{count} {plural(self.names(keys))}"
                if measure == e.Size():
                    amount = f"{'most' if kind == 'top' else 'fewest'} {self.rows(rows).removeprefix('the ')}"
                else:
                    extreme = self.extreme(kind == "top", measure)
                    if isinstance(measure, e.Coverage):
                        extreme = "most" if kind == "top" else "fewest"
                    amount = f"{extreme} {self._measured([measure], rows)}"
                return _Phrase(f"the {things} with the {amount}", False)
            case r.Best(
                "top", r.Best("bottom", rows, e.RowNumber((), ()), count, ()), e.RowNumber((), ()), 1, ()
            ):
                return _Phrase(f"the {ordinal(count)} listed of {self.rows(rows)}")
            case r.Best(kind, rows, e.RowNumber((), ()), count, ()) if not isinstance(rows, r.Sort):
                end = f"{'last' if kind == 'top' else 'first'}{f' {count}' * (count > 1)}"
                return _Phrase(f"the {end} listed of {self.rows(rows)}")
            case r.Best(kind, rows, value, count, by):
                amount = f"{f'{count} ' * (count > 1)}{self.extreme(kind == 'top', value)}"
                return self._rows(rows).narrowed(f"with the {amount} {self.name(value)}{self._each(by)}")
            case r.ExtremeRows(kind, rows, count, by):
                return _Phrase(
                    f"the {kind}{f' {count}' * (count > 1)} of {self.rows(rows)}{self._each(by)}", False
                )
            case r.NthRow(rows, position, by):
                return _Phrase(f"the {ordinal(position)} of {self.rows(rows)}{self._each(by)}", False)
            case r.Latest(rows, at, by):
                when = f" as of {self.facts.phrase(at)}" if at else ""
                return _Phrase(f"the latest of {self.rows(rows)}{self._each(by)}{when}", False)
            case r.Runs(rows, value, by, order):
                how = f"{self._each(by)}{f', in order of {self.order(order)}' if order else ''}"
                return _Phrase(
                    f"the unbroken runs with the same {self.name(value)} among {self.rows(rows)}{how}", False
                )
        assert isinstance(plan, r.Change), plan
        times = f"from {self.facts.phrase(plan.first)} to {self.facts.phrase(plan.second)}"
        return _Phrase(
            f"the change in {self.name(plan.value)} of {self.rows(plan.rows)} {times}{self._each(plan.by)}",
            False,
        )
