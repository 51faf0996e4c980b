"""Keeps the rows at one end of an order, with all that tie."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.time.value import Precision
from retriever.plan import rows as r
from retriever.relational import checks, times
from retriever.relational.relation import Relation, order_by, over, sort_keys
from retriever.relational.statement import all_of, negated
from retriever.relational.values import Value

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

CUTS_A_TIE = "the limit cuts a tie"
_MOST_ROWS = 2**60


def limit(compiler: Compiler, rows: Relation, count: int) -> Relation:
    count = min(count, _MOST_ROWS)
    if rows.sorting:
        ranks = (
            f"SELECT rank() {over((), rows.sorting)} AS place, row_number() {over((), rows.order)} AS number"
        )
        compiler.checks.append(
            checks.Check(
                f"SELECT count(*) FROM ({ranks} {rows.clauses}) WHERE place <= {count} AND number > {count} "
                "HAVING count(*) > 0",
                lambda cut: f"{CUTS_A_TIE}, and leaves out {checks.counted(cut, 'row')} of equal rank",
            )
        )
    return rows.sealed(compiler.statement, "limited", f"{order_by(rows.order)} LIMIT {count}")


def best(compiler: Compiler, rows: Relation, plan: r.Best) -> Relation:
    rows, (*by, value) = compiler.usable(rows, [*plan.by, plan.value])
    compiler.checks += [*checks.strays(rows, value), *checks.empty_dates(rows, [value])]
    return ranked(compiler, rows, value, plan.kind == "top", range(1, plan.count + 1), by)


def extreme(compiler: Compiler, rows: Relation, plan: r.ExtremeRows | r.NthRow) -> Relation:
    if isinstance(plan, r.NthRow):
        operator, descending, places = (
            "nth",
            plan.position < 0,
            range(abs(plan.position), abs(plan.position) + 1),
        )
    else:
        operator, descending, places = plan.kind, plan.kind in ("last", "longest"), range(1, plan.count + 1)
    is_length = operator in ("longest", "shortest")
    rows, by = compiler.usable(rows, plan.by)
    time = rows.timed(operator)
    if is_length and time.end is None:
        raise InputError(f"({operator} ...) needs rows with a start and an end, and these have one time.")
    seconds = times.whole_units(times.lo(time.start), time.stop(compiler.now), Precision.SECOND)
    value = Value(seconds, "number") if is_length else time.start
    compiler.checks.append(
        checks.undated(rows, all_of([f"({value.sql} IS NULL)", *[time.lasts] * is_length]))
    )
    return ranked(compiler, rows, value, descending, places, by)


def ranked(
    compiler: Compiler, rows: Relation, value: Value, descending: bool, places: range, by: Sequence[Value]
) -> Relation:
    """A row ties for all the places that it and its equals take. One with no value has no place."""
    keys, order = [own.key for own in by], sort_keys(value, descending)
    rows = _without_unnamed(compiler, rows).where(f"{value.sql} IS NOT NULL")
    compiler.checks += checks.one_unit(rows, value, keys)
    window = over(keys, order)
    test = f"rank() {window} < {min(places.stop, _MOST_ROWS)}"
    if places.start > 1:
        test += f" AND count(*) {window} >= {min(places.start, _MOST_ROWS)}"
    groups = [key for own in by for key in sort_keys(own)]
    rows = replace(rows, sorting=(*groups, *order, *rows.sorting))
    return rows.sealed(compiler.statement, "ranked", f"QUALIFY {test}")


def _without_unnamed(compiler: Compiler, rows: Relation) -> Relation:
    """The rows that lack a key are not one thing, so their group cannot be the one with the most."""
    if not rows.group_keys:
        return rows
    is_unnamed = all_of(f"({key.sql} IS NULL)" for key in rows.group_keys)
    names = " or ".join(key.name for key in rows.group_keys)
    compiler.checks.append(
        checks.row_count(rows.where(is_unnamed), lambda _: f"rows with no {names} were not ranked")
    )
    return rows.where(negated(is_unnamed))
