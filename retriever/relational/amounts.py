"""Arithmetic that keeps exact numbers exact, and amounts in their units."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from indices.tables.sql import literal
from retriever.relational import checks
from retriever.relational.values import MOST_DECIMAL_PLACES, CannotComputeError, Value, derived, number

UnitPair = tuple[Value, Value, tuple[str, str]]
"""Two amounts whose units must agree in each row, and the SQL for those units."""

OPERATOR_NAMES = {"+": "plus", "-": "minus", "*": "times", "/": "per"}


def has_unit(value: Value) -> bool:
    return value.unit is not None or value.unit_sql is not None


def in_one_unit(left: Value, right: Value, pairs: list[UnitPair]) -> Value:
    """The right amount in the unit of the left one. What can only be checked row by row goes to `pairs`."""
    if not has_unit(left) or not has_unit(right):
        return right
    if left.unit_sql or right.unit_sql:
        mine, theirs = (value.unit_sql or literal(value.unit or "") for value in (left, right))
        pairs += [(left, right, (mine, theirs))] if mine != theirs else []
        return right
    if left.unit == right.unit:
        return right

    from indices.tables.cells.conversion import conversions
    from indices.tables.cells.headings import Heading

    assert left.unit and right.unit
    found = conversions([right.unit], left.unit, Heading(right.name))
    if found is None:
        raise CannotComputeError(checks.unit_clash(left, right)(left.unit, right.unit))
    factor, offset = (number(Decimal(part.numerator) / part.denominator) for part in found[right.unit])
    converted = _computed("+", _computed("*", right, factor), offset)
    return replace(converted, name=right.name, unit=left.unit, is_level=right.is_level)


def arithmetic(operator: str, left: Value, right: Value, pairs: list[UnitPair]) -> Value:
    left, right = (value.need("number", f"({operator} ...)") for value in (left, right))
    name = f"{left.name or left.sql} {OPERATOR_NAMES[operator]} {right.name or right.sql}"
    measured = [value for value in (left, right) if has_unit(value)]
    levels = [value.is_level for value in (left, right) if value.constant is None]
    if operator in "+-":
        right = in_one_unit(left, right, pairs)
        # The difference between two levels is a change, which does add up.
        is_level = levels == [True] or (operator == "+" and any(levels))
    else:
        if operator == "/" and len(measured) == 2:
            right = _for_ratio(left, right, pairs)
        is_unchanged = len(measured) == 1 and (operator == "*" or measured[0] is left)
        measured, is_level = measured * is_unchanged, bool(levels) and all(levels)
        if (
            any(value.constant is not None for value in (left, right))
            and measured
            and not measured[0].unit_sql
        ):
            # A constant factor may well be a change of unit.
            measured = []
    unit, unit_sql = (measured[0].unit, measured[0].unit_sql) if measured else (None, None)
    name = "value" if "\0" in name else name
    return replace(
        _computed(operator, left, right), name=name, unit=unit, unit_sql=unit_sql, is_level=is_level
    )


def _for_ratio(left: Value, right: Value, pairs: list[UnitPair]) -> Value:
    """Kilometres per hour are fine as they are, but metres per kilometre are a plain number."""
    if left.unit_sql and right.unit_sql:
        return in_one_unit(left, right, pairs)
    try:
        return in_one_unit(left, right, [])
    except CannotComputeError:
        return right


def _computed(operator: str, left: Value, right: Value) -> Value:
    if operator == "/":
        return derived(f"({left.sql}::DOUBLE / nullif({right.sql}, 0))", "number", left, right)
    scale = None
    if left.scale is not None and right.scale is not None:
        scale = left.scale + right.scale if operator == "*" else max(left.scale, right.scale)
    if scale is None or scale > MOST_DECIMAL_PLACES:
        return derived(f"({left.sql}::DOUBLE {operator} {right.sql})", "number", left, right)
    # DuckDB keeps a result within the 18 digits of its operands unless one of them is wider.
    wide = f"::DECIMAL(38, {left.scale})" if scale else "::HUGEINT" * (operator == "*")
    return derived(f"({left.sql}{wide} {operator} {right.sql})", "number", left, right, scale=scale)


def first_number(text: Value) -> Value:
    """Commas part only groups of three digits, and a dash after a letter or digit is no sign."""
    digits = r"(?:[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)?|\B\.[0-9]+"
    found = f"regexp_extract(replace({text.sql}, '−', '-'), '(?:\\B-)?(?:{digits})')"
    return derived(
        f"TRY_CAST(replace({found}, ',', '') AS DECIMAL(38, 9))", "number", text, scale=9, name=text.name
    )
