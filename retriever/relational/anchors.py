"""The times that rows are tested against: dates, or the times of other rows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from indices.errors import InputError
from indices.time.value import Precision, Time
from retriever.execution.spans import FOREVER, Edge, Spans
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational import checks, comparing, intervals, subqueries, times
from retriever.relational.intervals import RowTime
from retriever.relational.relation import Citation, Relation, SortKey, over
from retriever.relational.statement import FALSE, TRUE, all_of, any_of, negated, surely
from retriever.relational.values import Value, like

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler
    from retriever.relational.expressions import Expressions

_NO_TIME = Value("NULL::DATE", "time", precision=Precision.DAY)


class Tested(NamedTuple):
    passes: str
    may_pass: str
    """For a row whose time is not fully known: whether it would pass with the best case for it."""
    citations: tuple[Citation, ...] = ()
    fixed: RowTime | None = None
    """The time, if it is one date or range."""


def comes_from_rows(plan: n.Times) -> bool:
    while isinstance(plan, n.Coarse | n.Shift):
        plan = plan.times
    return isinstance(plan, r.RowTimes | n.TimesOf)


def anchor_rows(compiler: Compiler, plan: n.Times) -> Relation:
    """Rows whose `time` is the plan's. Those that lack it are still among them."""
    match plan:
        case n.TimesOf(part, facts):
            return anchor_rows(compiler, r.RowTimes(part, r.FactScan(facts)))
        case r.RowTimes("times", inner):
            rows = compiler.rows(inner)
            if (first := rows.shown[0]).ambiguity:
                raise InputError(first.ambiguity)
            return replace(rows, time=RowTime(comparing.read_as(first, _NO_TIME).need("time", "(times ...)")))
        case r.RowTimes(part, inner):
            rows = compiler.rows(inner)
            time = rows.timed(part)
            if part == "end":
                rows = rows.where(negated(surely(time.ongoing)))
            return replace(
                rows, time=time if part == "when" else RowTime(time.start if part == "start" else time.last)
            )
    assert isinstance(plan, n.Coarse | n.Shift)
    rows = anchor_rows(compiler, plan.times)

    def changed(value: Value) -> Value:
        if isinstance(plan, n.Coarse):
            return times.coarse(value, plan.unit)
        return times.shifted(value, plan.amount, plan.unit)

    time = rows.timed("when")
    time = replace(time, start=changed(time.start), end=time.end and changed(time.end), succeeded=FALSE)
    # A shifted time is no longer its row's own, so that row may pass a test against it.
    return replace(rows, time=time, origins=rows.origins if isinstance(plan, n.Coarse) else ())


def fixed_times(compiler: Compiler, plan: n.Times) -> list[RowTime]:
    spans: Spans = compiler.evaluator.times(plan)
    compiler.graph_plans.append(plan)

    def at(edge: Edge, position: int) -> Value:
        second = edge.lo.item(position)
        precision = Precision.SECOND if abs(second) == FOREVER else Precision(edge.precision.item(position))
        return times.constant(Time(second, precision))

    pairs = [(at(spans.first, position), at(spans.last, position)) for position in spans.distinct().tolist()]
    return [RowTime(first, None if first == last else last) for first, last in pairs]


def time_test(compiler: Compiler, rows: Relation, test: n.TimeTest, plan: n.Times, operator: str) -> Tested:
    mine, now = rows.timed(operator), compiler.now
    if not comes_from_rows(plan):
        fixed = fixed_times(compiler, plan)[: 1 if test in ("before", "after") else None]
        return Tested(
            any_of(intervals.passes(test, mine, theirs, now) for theirs in fixed),
            any_of(intervals.may_pass(test, mine, theirs, now) for theirs in fixed),
            fixed=fixed[0] if len(fixed) == 1 else None,
        )
    every = used = anchor_rows(compiler, plan).sealed(compiler.statement, "anchors")
    if test in ("before", "after"):
        used = _earliest(compiler, every)
    theirs = used.timed(operator)
    if test == "during" and isinstance(plan, n.Coarse | n.Shift):
        theirs = replace(theirs, lasts=FALSE)
    # An anchor is no answer to "who else", but it does hold at its own time.
    dated = every.where(f"{every.timed(operator).lo(now)} IS NOT NULL")
    is_other, is_no_anchor = (
        TRUE if operator == "holds" else negated(_is_among(rows, anchors)) for anchors in (dated, every)
    )

    def some(anchors: Relation, condition: str) -> str:
        return FALSE if condition == FALSE else f"EXISTS (SELECT 1 {anchors.where(condition).clauses})"

    doubts = [
        some(used, intervals.may_pass(test, mine, theirs, now)),
        some(every, intervals.may_be_passed(test, mine, every.timed(operator), now)),
    ]
    if test == "before":
        # The earliest anchor counts, so beside a dated one an undated one can only make fewer rows pass.
        doubts[1] = all_of([doubts[1], negated(some(used, TRUE))])
    return Tested(
        all_of([some(used, intervals.passes(test, mine, theirs, now)), is_other]),
        all_of([any_of(doubts), is_no_anchor]),
        (Citation((), used, hop=1),),
    )


def _earliest(compiler: Compiler, anchors: Relation) -> Relation:
    time, now = anchors.timed("when"), compiler.now
    lo, hi = time.lo(now), time.hi(now)
    dated = anchors.where(f"{lo} IS NOT NULL")
    compiler.checks.append(
        checks.Check(
            f"SELECT count(DISTINCT {time.text()}), arg_min({time.text()}, row({lo}, {hi})) {dated.clauses} "
            f"HAVING count(DISTINCT {time.text()}) > 1",
            lambda count, first: f"the earliest of {count:,} times was used ({first.replace('/', ' to ')})",
        )
    )
    rank = f"rank() {over((), [SortKey(lo), SortKey(hi)])}"
    return dated.sealed(compiler.statement, "earliest", f"QUALIFY {rank} = 1")


def _own_rows(rows: Relation) -> dict[str, str]:
    """For each table whose rows these are, and not merely refer to, the row's id."""
    stored = [origin for origin in rows.origins if origin.table]
    own = [origin for origin in stored if not origin.is_repeated] or stored
    return {origin.table.name: origin.identity[0] for origin in reversed(own) if origin.table}


def same_row(one: Relation, other: Relation) -> str:
    mine, theirs = _own_rows(one), _own_rows(other)
    equal = [f"({mine[table]} = {theirs[table]})" for table in mine if table in theirs]
    return all_of(equal) if equal else FALSE


def _is_among(rows: Relation, anchors: Relation) -> str:
    same = same_row(rows, anchors)
    return FALSE if same == FALSE else f"EXISTS (SELECT 1 {anchors.where(same).clauses})"


def as_value(scope: Expressions, plan: n.Times) -> Value:
    """One time, where an expression is expected. An interval becomes one long period."""
    compiler = scope.compiler
    if comes_from_rows(plan):
        rows = anchor_rows(compiler, plan)
        return subqueries.scalar(
            scope, replace(rows, fields=(as_one_period(rows.timed("when"), compiler.now),))
        )
    fixed = fixed_times(compiler, plan)
    if len(fixed) > 1:
        raise InputError(f"One time is needed here, and there are {len(fixed):,}.")
    return replace(as_one_period(fixed[0], compiler.now), name="time") if fixed else _NO_TIME


def as_one_period(time: RowTime, now: Time) -> Value:
    if time.end is None:
        return time.start
    whole = like(time.start, times.period(time.lo(now), time.hi(now), time.text()), time.end)
    return replace(whole, name="time", precision=None)
