"""Calendar arithmetic on compiled values. As everywhere, a time stands for its whole period."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from indices.errors import InputError
from indices.tables.sql import literal, time_text
from indices.time.value import DAY, MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution.spans import check_shift
from retriever.plan.expressions import CalendarPart
from retriever.relational.statement import FALSE, TRUE, all_of, negated
from retriever.relational.values import CannotComputeError, Value, derived, like, number

Grain = Precision | Literal["week"]

_FOUR_DIGITS = range(Time.of(1).lo, Time.of(10_000).lo)
_WITHIN_REACH = range(Time.of(-250_000).lo, Time.of(250_000).lo)
_PART_PRECISIONS: dict[CalendarPart, Precision] = {"week": Precision.DAY, "weekday": Precision.DAY}


def instant(second: int) -> str:
    if second not in _WITHIN_REACH:
        return f"TIMESTAMP '{'-' * (second < 0)}infinity'"
    if second not in _FOUR_DIGITS:
        return f"make_timestamp({second * 1_000_000})"
    if second % DAY:
        return f"TIMESTAMP '{Time(second, Precision.SECOND)}'"
    return f"DATE '{Time(second, Precision.DAY)}'"


def constant(time: Time) -> Value:
    sql = number(time.calendar[0]).sql if time.precision is Precision.YEAR else instant(time.lo)
    return Value(sql, "time", constant=time, precision=time.precision)


def length_of(grain: Grain, count: int = 1) -> str:
    if grain == "week":
        return f"to_days({7 * count})"
    if grain in MONTHS_IN:
        return f"to_months({MONTHS_IN[grain] * count})"
    return f"to_{grain.name.lower()}s({count})"


def lo(time: Value) -> str:
    """The period's first moment."""
    if isinstance(time.constant, Time):
        return instant(time.constant.lo)
    if time.precision is None:
        return f"({time.sql}).start"
    return f"make_date({time.sql}, 1, 1)" if time.precision is Precision.YEAR else time.sql


def hi(time: Value) -> str:
    """The first moment after the period."""
    if isinstance(time.constant, Time):
        return instant(time.constant.hi)
    if time.precision is None:
        return f"({time.sql}).stop"
    return f"({lo(time)} + {length_of(time.precision)})"


def text_of(time: Value) -> str:
    if isinstance(time.constant, Time):
        return literal(str(time.constant))
    return f"({time.sql}).text" if time.precision is None else time_text(lo(time), time.precision)


def sort_key(time: Value) -> str:
    return lo(time) if time.precision is None else time.sql


def as_period(time: Value) -> Value:
    """The form in which times of different precisions can stand in one column."""
    if time.precision is None:
        return time
    # DuckDB does not pad a year before 0 to four digits.
    text = f"regexp_replace(regexp_replace({text_of(time)}, '^-', '-000'), '^-0*([0-9X]{{4}})', '-\\1')"
    return replace(like(time, period(lo(time), hi(time), text)), precision=None)


def alike(values: Sequence[Value]) -> list[Value]:
    """The times in one form."""
    for other in values[1:]:
        check_comparable(values[0], other)
    is_uniform = len({time.precision for time in values}) == 1
    return list(values) if is_uniform else list(map(as_period, values))


def period(start: str, stop: str, text: str) -> str:
    parts = f"start := {start}::TIMESTAMP, stop := {stop}::TIMESTAMP, text := {text}"
    return f"(CASE WHEN {start} IS NOT NULL THEN struct_pack({parts}) END)"


def check_comparable(one: Value, other: Value) -> None:
    if one.yearless != other.yearless:
        raise _no_year(one if one.yearless else other)


def _no_year(time: Value) -> CannotComputeError:
    return CannotComputeError(f"The dates in {time.called} have no year.")


def starts_before(one: Value, other: Value, edge: Literal["start", "end"]) -> str:
    """Whether one period begins before the other begins, or before it is over."""
    check_comparable(one, other)
    mine, theirs = one.constant, other.constant
    if isinstance(mine, Time) and isinstance(theirs, Time):
        return TRUE if mine.lo < (theirs.lo if edge == "start" else theirs.hi) else FALSE
    # A constant is brought to the column's precision, so that DuckDB can skip what is out of range.
    if isinstance(theirs, Time) and one.precision is not None:
        bound = theirs.lo if edge == "start" else theirs.hi
        return f"({one.sql} <= {_holding(bound - 1, one.precision)})"
    if isinstance(mine, Time) and other.precision is not None:
        return f"({other.sql} {'>' if edge == 'start' else '>='} {_holding(mine.lo, other.precision)})"
    if one.precision == other.precision and one.precision is not None:
        return f"({one.sql} {'<' if edge == 'start' else '<='} {other.sql})"
    return f"({lo(one)} < {lo(other) if edge == 'start' else hi(other)})"


def _holding(second: int, precision: Precision) -> str:
    return constant(Time(second, Precision.SECOND).coarsen(precision)).sql


def overlap(one: Value, other: Value) -> str:
    check_comparable(one, other)
    if one.precision == other.precision and one.precision is not None:
        return f"({one.sql} = {other.sql})"
    return all_of([starts_before(other, one, "end"), starts_before(one, other, "end")])


def compare(operator: str, left: Value, right: Value) -> str:
    """By the rules of `where` in docs/plans.md."""
    match operator:
        case "<":
            return starts_before(left, right, "start")
        case "<=":
            return starts_before(left, right, "end")
        case ">":
            return negated(starts_before(left, right, "end"))
        case ">=":
            return starts_before(right, left, "end")
    return overlap(left, right) if operator == "=" else negated(overlap(left, right))


def floor(moment: str, grain: Grain) -> str:
    if grain in (Precision.CENTURY, Precision.DECADE):
        years = 100 if grain is Precision.CENTURY else 10
        return f"make_date((floor(year({moment}) / {years}) * {years})::BIGINT, 1, 1)"
    if grain == "week":
        return f"date_trunc('week', {moment})::DATE"
    return f"date_trunc('{grain.name.lower()}', {moment})" + "::DATE" * (grain <= Precision.DAY)


def holding(moment: str, grain: Grain) -> Value:
    """The period of that grain in which the moment lies."""
    start = floor(moment, grain)
    if grain == "week":
        return Value(period(start, f"({start} + 7)", f"strftime({start}, '%G-W%V')"), "time")
    return Value(f"year({moment})" if grain is Precision.YEAR else start, "time", precision=grain)


def coarse(time: Value, grain: Grain) -> Value:
    """A time that no one period of the grain holds stays as it is."""
    if time.yearless:
        raise _no_year(time)
    finest = Precision.MONTH if grain == "week" else grain
    if time.precision is not None and time.precision <= finest:
        return like(time, time.sql)
    wider = holding(lo(time), grain)
    if time.precision is None:
        fits = f"{hi(wider)} >= {hi(time)}"
        return like(time, f"(CASE WHEN {fits} THEN {as_period(wider).sql} ELSE {time.sql} END)")
    return derived(wider.sql, "time", time, precision=wider.precision)


def shifted(time: Value, amount: int, unit: Precision) -> Value:
    check_shift(amount, unit)
    moment = f"({lo(time)} + {length_of(unit, amount)})"
    if time.precision is not None:
        return like(time, holding(moment, time.precision).sql)
    cases = " ".join(
        f"WHEN {hi(time)} <= {lo(time)} + {length_of(precision)} "
        f"THEN {as_period(holding(moment, precision)).sql}"
        for precision in sorted(Precision, reverse=True)
    )
    return like(time, f"(CASE {cases} END)")


def part(time: Value, name: CalendarPart) -> Value:
    """Missing where the time is too coarse to tell."""
    needed = _PART_PRECISIONS[name] if name in _PART_PRECISIONS else Precision[name.upper()]
    if time.yearless and name in ("year", "week", "weekday"):
        raise _no_year(time)
    if time.precision is not None and time.precision < needed:
        raise CannotComputeError(
            f"{time.called} gives only the {time.precision.name.lower()}, not the {name}."
        )
    sql = f"{'isodow' if name == 'weekday' else name}({lo(time)})"
    if time.precision is None:
        sql = f"(CASE WHEN {floor(lo(time), needed)} + {length_of(needed)} >= {hi(time)} THEN {sql} END)"
    names = {"month": "monthname", "weekday": "dayname"}
    written = f"(CASE WHEN {sql} IS NOT NULL THEN {names[name]}({lo(time)}) END)" if name in names else None
    return derived(sql, "number", time, scale=0, written=written)


def whole_units(start: str, stop: str, unit: Precision) -> str:
    """From one moment to another. Months and longer units follow the calendar."""
    between = f"{start}::TIMESTAMP, {stop}::TIMESTAMP"
    if unit in SECONDS_IN:
        return f"date_sub('{unit.name.lower()}', {between})"
    months = f"date_sub('month', {between})"
    return months if unit is Precision.MONTH else f"({months} // {MONTHS_IN[unit]})"


def read_year(amount: Value) -> Value:
    """A number beside a time is a year."""
    if amount.scale != 0:
        raise InputError(f"{amount.called} is not a year, so it cannot stand beside a time.")
    if amount.constant is not None and abs(year := int(str(amount.constant))) < 10**6:
        return constant(Time.of(year))
    return derived(f"{amount.sql}::BIGINT", "time", amount, precision=Precision.YEAR)
