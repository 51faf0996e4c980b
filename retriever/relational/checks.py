"""Small queries that run beside a plan's own: some refuse a meaningless figure, and some add a note."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from retriever.plan.phrases import plural
from retriever.relational.relation import Origin, Relation, order_by
from retriever.relational.statement import TRUE, all_of, any_of, listed
from retriever.relational.values import Value


class Check(NamedTuple):
    """If the query gives a row, `message` is called with its cells."""

    sql: str
    message: Callable[..., str]
    refuses: bool = False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def _grouped(keys: Sequence[str]) -> str:
    return f"GROUP BY {listed(keys) or '()'}"


def one_unit(rows: Relation, value: Value, keys: Sequence[str] = ()) -> Iterator[Check]:
    """Within each group, the amounts must have one unit. An amount with none is not known to have it."""
    if value.unit_sql is None:
        return
    unit = f"coalesce({value.unit_sql}, 'no unit')"
    rows = rows.where(f"{value.sql} IS NOT NULL")
    yield Check(
        f"SELECT min({unit}), max({unit}) {rows.clauses} {_grouped(keys)} "
        f"HAVING min({unit}) < max({unit}) ORDER BY 1, 2 LIMIT 1",
        lambda one, other: (
            f"{value.called} has amounts in {one} and in {other}, which cannot be added or compared. "
            "Keep to one unit, or group by it."
        ),
        refuses=True,
    )


def same_unit(rows: Relation, one: Value, other: Value, units: tuple[str, str]) -> Check:
    """Within each row, the two amounts must have one unit."""
    mine, theirs = (f"coalesce({unit}, 'no unit')" for unit in units)
    rows = rows.where(f"{one.sql} IS NOT NULL", f"{other.sql} IS NOT NULL", f"{mine} != {theirs}")
    return Check(f"SELECT {mine}, {theirs} {rows.clauses} LIMIT 1", unit_clash(one, other), refuses=True)


def unit_clash(one: Value, other: Value) -> Callable[[str, str], str]:
    return lambda mine, theirs: (
        f"An amount of {one.called} is in {mine} and one of {other.called} in {theirs}, "
        "so they cannot be added or compared."
    )


def one_time(rows: Relation, value: Value, keys: Sequence[str] = ()) -> Iterator[Check]:
    """A level may be added across things, but each thing only once."""
    rows = rows.where(f"{value.sql} IS NOT NULL")
    for origin in rows.origins:
        if value.is_level and origin.number in value.origins and origin.moment:
            occasion = origin.identity[0] if origin.thing and origin.table else origin.moment
            yield Check(
                f"SELECT 1 {rows.clauses} {_grouped([*keys, *origin.thing])} "
                f"HAVING min({occasion}) < max({occasion}) LIMIT 1",
                lambda _: (
                    f"{value.called} is a level, such as a balance, so its values at several times cannot be "
                    "added. Keep to one time, or take (latest ...). If it does add up over time, set "
                    'over_time = "flow" in the schema.'
                ),
                refuses=True,
            )


def one_value(rows: Relation, value: Value, keys: Sequence[str], remedy: str, among: str = TRUE) -> Check:
    """`among` is a further condition on the groups that are checked."""
    return Check(
        f"SELECT count(DISTINCT {value.key}) {rows.clauses} {_grouped(keys)} "
        f"HAVING count(DISTINCT {value.key}) > 1 AND {among} LIMIT 1",
        lambda count: f"One value of {value.called} is needed, and there are {count:,}. {remedy}",
        refuses=True,
    )


def strays(rows: Relation, value: Value) -> Iterator[Check]:
    """Notes the rows in which the value is missing because a cell does not fit its column."""
    for stray in value.strays:
        found = rows.where(f"{stray.sql} IS NOT NULL", f"{value.sql} IS NULL")
        yield Check(
            f"SELECT count(*) OVER (), {stray.sql} {found.clauses} {order_by(found.natural)} LIMIT 1",
            _stray_note(stray.column),
        )


def _stray_note(column: str) -> Callable[[int, str], str]:
    return lambda count, first: (
        f"left out {counted(count, 'row')} with no usable {column}: {first}{', and others' * (count > 1)}"
    )


def row_count(rows: Relation, message: Callable[[int], str], least: int = 1) -> Check:
    return Check(f"SELECT count(*) {rows.clauses} HAVING count(*) >= {least}", message)


def undated(rows: Relation, condition: str) -> Check:
    return row_count(
        rows.where(condition), lambda count: f"left out {counted(count, 'row')} for want of a date"
    )


def empty_dates(rows: Relation, values: Sequence[Value]) -> Iterator[Check]:
    """Notes the rows in which one of the times is empty. `strays` notes the cells that do not fit."""
    empty = [
        all_of(f"({sql} IS NULL)" for sql in (value.sql, *(stray.sql for stray in value.strays)))
        for value in values
        if value.type == "time"
    ]
    if empty:
        yield undated(rows, any_of(empty))


def repeats(rows: Relation, value: Value, origins: Sequence[Origin], keys: Sequence[str]) -> Iterator[Check]:
    """Says that a value which a join repeats was counted once, and whether it counts in several groups."""
    rows = rows.where(f"{value.sql} IS NOT NULL")
    identity = [sql for origin in origins for sql in origin.identity]
    noun = " and ".join(origin.noun for origin in origins)

    def note(text: str) -> Callable[[Any], str]:
        return lambda _: text

    yield Check(
        f"SELECT 1 {rows.clauses} {_grouped([*keys, *identity])} HAVING count(*) > 1 LIMIT 1",
        note(f"each {noun} counts once, though the join repeats it"),
    )
    if keys:
        yield Check(
            f"SELECT 1 {rows.clauses} {_grouped(identity)} "
            f"HAVING count(DISTINCT row({listed(keys)})) > 1 LIMIT 1",
            note(f"one {noun} can count in several groups, so the groups do not add up to a total"),
        )
