"""Adds to a result per period the periods that have no rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from indices.time.value import DAY, MONTHS_IN, SECONDS_IN
from retriever.execution.calendar import MEAN_MONTH
from retriever.execution.empty_periods import MOST_PERIODS
from retriever.plan import nodes as n
from retriever.relational import checks, times
from retriever.relational.intervals import RowTime, same_period
from retriever.relational.relation import Relation, SortKey, sort_keys
from retriever.relational.summaries import Measure

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler


def with_empty_periods(
    compiler: Compiler,
    groups: Relation,
    grain: times.Grain,
    measures: Mapping[n.Plan, Measure],
    asked: tuple[int | None, int | None],
) -> Relation:
    """Only a count or a sum has a value for no rows. What is still to come is not known to be empty."""
    [key] = groups.group_keys
    is_own_grain = key.precision is None or key.precision == grain
    if not is_own_grain or all(measure.of_nothing is None for measure in measures.values()):
        return groups
    lo, hi = (None if second is None else times.instant(second) for second in asked)
    latest = f"max({times.lo(key)})"
    first = times.floor(lo or f"min({times.lo(key)})", grain)
    now = times.instant(compiler.now.lo)
    last = f"least({hi} - to_seconds(1), greatest({latest}, {now}))" if hi else latest
    seconds = 7 * DAY if grain == "week" else SECONDS_IN.get(grain) or MONTHS_IN[grain] * MEAN_MONTH
    is_short = f"epoch({last}) - epoch({first}) < {seconds * MOST_PERIODS}"
    series = (
        f"generate_series({first}::TIMESTAMP, CASE WHEN {is_short} THEN {last} END, {times.length_of(grain)})"
    )
    compiler.checks.append(
        checks.Check(
            f"SELECT 1 FROM {groups.source} HAVING NOT {is_short}",
            lambda _: f"empty periods are not listed, as the range has more than {MOST_PERIODS:,}",
        )
    )
    step = compiler.statement.step(
        "periods", f"FROM (SELECT unnest({series}) AS moment FROM {groups.source} HAVING count(*) > 0)"
    )
    period = times.holding("moment", grain)
    period = (period if key.precision is not None else times.as_period(period)).moved(step.select)
    # Within a time that is only known more coarsely, no period is known to be empty.
    is_open = f"NOT EXISTS (SELECT 1 FROM {groups.source} WHERE {times.overlap(key, period)})"
    is_listed = () if key.precision is not None else (f"({key.sql} IS NOT NULL OR {is_open})",)
    both = replace(key, sql=f"coalesce({key.sql}, {period.sql})")
    computed = {
        node: replace(value, sql=f"(CASE WHEN {key.sql} IS NULL THEN {nothing} ELSE {value.sql} END)")
        if isinstance(node, n.Plan) and node in measures and (nothing := measures[node].of_nothing)
        else both
        if value.sql == key.sql
        else value
        for node, value in groups.computed.items()
    }
    return replace(
        groups,
        source=f"{groups.source} FULL JOIN {step.sql} ON {same_period(key, period)}",
        conditions=is_listed,
        fields=(both,),
        computed=computed,
        group_keys=(both,),
        time=RowTime(both),
        origins=(replace(groups.origins[0], identity=(both.sql,), moment=times.sort_key(both)),),
        natural=(*sort_keys(both), SortKey(both.sql)),
    ).sealed(compiler.statement, "listed")
