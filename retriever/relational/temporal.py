"""The operators that follow rows through time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.time.value import Time
from retriever.execution.spans import FOREVER
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import children
from retriever.relational import anchors, checks, comparing, times
from retriever.relational.expressions import Thing, parts
from retriever.relational.grouping import aggregate, grouped
from retriever.relational.intervals import RowTime, interval
from retriever.relational.ranking import ranked
from retriever.relational.relation import Relation, SortKey, over
from retriever.relational.statement import all_of, any_of, listed, negated, surely
from retriever.relational.summaries import Measure
from retriever.relational.values import Value, group_by, like
from retriever.relational.windows import sequence, with_windows

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler


def timed(compiler: Compiler, rows: Relation, plan: r.TimedRows, is_lenient: bool) -> Relation:
    tested = anchors.time_test(compiler, rows, plan.test, plan.times, plan.test)
    compiler.checks.append(checks.undated(rows, all_of([tested.may_pass, negated(surely(tested.passes))])))
    rows = rows.citing(tested.citations).where(
        any_of([tested.passes, tested.may_pass]) if is_lenient else tested.passes
    )
    return replace(rows, asked=_narrowed(rows, plan.test, tested.fixed)) if tested.fixed else rows


def _narrowed(rows: Relation, test: n.TimeTest, fixed: RowTime) -> tuple[int | None, int | None]:
    first, last = fixed.start.constant, fixed.last.constant
    assert isinstance(first, Time) and isinstance(last, Time)
    lo, hi = {"before": (None, first.lo), "after": (last.hi, None), "ends-in": (None, None)}.get(
        test, (first.lo, last.hi)
    )
    los, his = (
        [own for own in pair if own is not None and abs(own) < FOREVER]
        for pair in zip((lo, hi), rows.asked, strict=True)
    )
    return max(los, default=None), min(his, default=None)


def dated(compiler: Compiler, rows: Relation, plan: r.DatedRows) -> Relation:
    rows, values = compiler.usable(rows, [plan.start, *filter(None, [plan.end])])
    start, *end = (
        comparing.read_as(value, Value("", "time")).need("time", "(dated ...)") for value in values
    )
    time = interval(start, end[0], "ongoing") if end else RowTime(start)
    return replace(rows, time=time, asked=(None, None), whole_rows_of=None)


def _things(rows: Relation, by: Sequence[n.Plan]) -> Sequence[n.Plan]:
    return by or [Thing(position) for position in range(len(rows.things))]


def latest(compiler: Compiler, rows: Relation, plan: r.Latest) -> Relation:
    rows, (*by, at) = compiler.usable(rows, [*_things(rows, plan.by), plan.at or n.Now()])
    start = rows.timed("latest").start
    compiler.checks.append(checks.undated(rows, f"{start.sql} IS NULL"))
    if not start.yearless or plan.at:
        rows = rows.where(times.starts_before(start, at, "end"))
    rows = rows.knowing({("things", plan, position): value for position, value in enumerate(by)})
    rows = ranked(compiler, rows, start, True, range(1, 2), by)
    keys = listed(rows.computed["things", plan, position].key for position in range(len(by))) or "()"
    moment = times.text_of(rows.timed("latest").start)
    compiler.checks.append(
        checks.Check(
            f"SELECT count(*), min({moment}) {rows.clauses} GROUP BY {keys} "
            "HAVING count(*) > 1 ORDER BY 2 LIMIT 1",
            lambda count, time: f"{count:,} rows are equally late ({time}), and all were kept",
        )
    )
    return replace(rows, sorting=())


def change(compiler: Compiler, rows: Relation, plan: r.Change) -> Relation:
    """A plain value must be one value at each time. A summary is taken over the rows of each time."""
    is_summary = any(isinstance(part, e.GroupValue) for part in parts(plan.value))
    value = plan.value if is_summary else e.Summary("only", plan.value)
    before, after = (_during(value, e.Holds(when)) for when in (plan.first, plan.second))
    difference = e.Arithmetic("-", after, before)
    percent = e.Arithmetic("/", e.Arithmetic("*", n.Constant(100), difference), e.Function("abs", before))
    rows, either = compiler.condition(rows, [e.Connective("or", (e.Holds(plan.first), e.Holds(plan.second)))])
    columns = {"change": difference, "before": before, "after": after, "percent change": percent}
    by = plan.by if is_summary else _things(rows, plan.by)
    result = aggregate(
        compiler, rows.where(either.sql), by, [e.Renamed(*column) for column in columns.items()]
    )
    *others, last = result.fields
    return replace(result, fields=(*others, replace(last, unit="%", unit_sql=None)))


def _during(node: r.Operand, holds: e.Holds) -> r.Operand:
    if isinstance(node, e.Summary | e.Size):
        return replace(node, where=(*node.where, holds))
    if isinstance(node, e.Percent):
        part, whole = e.Size((node.condition, holds)), e.Size((e.Negation(e.Missing(node.condition)), holds))
        return e.Arithmetic("/", e.Arithmetic("*", n.Constant(100), part), whole)
    if isinstance(node, e.GroupValue | e.Windowed):
        raise InputError("(change ...) takes a column, or sums, counts and the like.")
    if not isinstance(node, r.Expression) or not any(isinstance(own, r.Expression) for own in children(node)):
        return node

    def changed(field: object) -> object:
        if isinstance(field, tuple):
            return tuple(map(changed, field))
        return _during(field, holds) if isinstance(field, r.Expression) else field

    return type(node)(*(changed(getattr(node, field.name)) for field in fields(node)))  # type: ignore[arg-type]


def runs(compiler: Compiler, rows: Relation, plan: r.Runs) -> Relation:
    """A run is numbered by how often the value has changed before it."""
    nodes = [*plan.by, plan.value]
    rows = with_windows(compiler, rows, [*nodes, *plan.order])
    rows, keys = compiler.usable(rows, nodes)
    rows, order, is_placed = sequence(compiler, rows, plan.order)
    compiler.checks.append(checks.undated(rows, negated(is_placed)))
    *by, value = keys
    window = over(group_by(by), order)
    same = all_of(f"({sql} IS NOT DISTINCT FROM lag({sql}) {window})" for sql in group_by([value]))
    marks = {"opens": f"(NOT {same})::INTEGER", "place": f"row_number() {window}"}
    known: dict[object, Value] = {(name, plan): Value(sql, "number", name) for name, sql in marks.items()}
    known |= {("key", plan, at): key for at, key in enumerate(keys)}
    if plan.order:
        first = plan.order[0]
        known["mark", plan] = compiler.usable(
            rows, [first.value if isinstance(first, e.Descending) else first]
        )[1][0]
    rows = rows.where(is_placed).knowing(known).sealed(compiler.statement, "marked")
    by = [rows.computed["key", plan, at] for at in range(len(by))]
    opens, place = (rows.computed[name, plan].sql for name in marks)
    number = f"sum({opens}) {over(group_by(by), [SortKey(place)])}"
    rows = rows.knowing({("run", plan): Value(number, "number", "run")}).sealed(
        compiler.statement, "numbered"
    )
    return _one_row_each(compiler, rows, plan)


def _one_row_each(compiler: Compiler, rows: Relation, plan: r.Runs) -> Relation:
    keys = [rows.computed["key", plan, at] for at in range(len(plan.by) + 1)]
    place, mark = rows.computed["place", plan], rows.computed.get(("mark", plan))
    first, last = (mark, mark) if mark else (rows.time.start, rows.time.last) if rows.time else (place, place)
    start, end, size = e.OwnTime("start"), e.OwnTime("end"), e.Size()
    measures: dict[n.Plan, Measure] = {
        size: Measure(Value("count(*)", "number", "length", scale=0)),
        start: Measure(
            replace(like(first, f"arg_min_null({first.sql}, {place.sql})"), name="start", strays=())
        ),
        end: Measure(replace(like(last, f"arg_max_null({last.sql}, {place.sql})"), name="end", strays=())),
    }
    result = grouped(compiler, rows, [*keys[:-1], rows.computed["run", plan], keys[-1]], measures)
    *by, _, value = result.fields
    ends = result.computed[start], result.computed[end]
    time = interval(*ends, "ongoing") if first.type == "time" else None
    columns = (*by, value, *(result.computed[node] for node in measures))
    return replace(result, fields=columns, time=time, things=tuple(by), computed={}, group_keys=())
