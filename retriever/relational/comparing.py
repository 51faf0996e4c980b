"""Compares two values, after reading a constant as what it stands beside."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.tables.sql import identifier, literal
from indices.time.parsing import parse_time
from retriever.plan.syntax import quote
from retriever.relational import times
from retriever.relational.amounts import UnitPair, has_unit, in_one_unit
from retriever.relational.statement import all_of, negated
from retriever.relational.values import Value, folded_text, number, text

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_TRUTHS = {"yes": "TRUE", "true": "TRUE", "no": "FALSE", "false": "FALSE"}
_MIRRORED = {"<": ">", "<=": ">=", ">=": "<=", ">": "<"}
_MOST_SPELLINGS = 100
_SHOWN = 60


def read_as(value: Value, other: Value) -> Value:
    """The value in the other's type, if it can be read so."""
    words = value.constant
    if isinstance(words, str):
        if other.type == "number" and _NUMBER.fullmatch(words.strip()):
            return number(Decimal(words))
        if other.type == "truth" and words.lower() in _TRUTHS:
            return Value(_TRUTHS[words.lower()], "truth")
        if other.type == "time" and not other.yearless:
            try:
                return times.constant(parse_time(words))
            except InputError:
                return value
    return (
        times.read_year(value)
        if value.type == "number" and other.type == "time" and value.scale == 0
        else value
    )


def as_text(value: Value) -> Value:
    match value.type:
        case "text":
            return value
        case "time":
            sql = times.text_of(value)
        case "truth":
            sql = f"(CASE {value.sql} WHEN TRUE THEN 'yes' WHEN FALSE THEN 'no' END)"
        case "number" if value.constant is not None:
            return text(str(value.constant))
        case "number":
            sql = f"regexp_replace({value.sql}::VARCHAR, '(\\.[0-9]*[1-9])0+$|\\.0+$', '\\1')"
    return Value(sql, "text", value.name, origins=value.origins, strays=value.strays)


def as_written(value: Value) -> Value:
    if value.written is None:
        return as_text(value)
    return Value(value.written, "text", value.name, origins=value.origins)


def compare(compiler: Compiler, operator: str, left: Value, right: Value, pairs: list[UnitPair]) -> str:
    if left.constant is not None and right.constant is None:
        return compare(compiler, _MIRRORED.get(operator, operator), right, left, pairs)
    if operator == "!=":
        return negated(compare(compiler, "=", left, right, pairs))
    right = read_as(right, left)
    left, right = _of_one_type(operator, read_as(left, right), right)
    if left.type == "time":
        return times.compare(operator, left, right)
    if left.type == "number":
        right = in_one_unit(left, right, pairs)
    elif left.type == "text":
        if operator != "=":
            return f"({folded_text(left.sql)} {operator} {folded_text(right.sql)})"
        return _same_text(compiler, left, right)
    return f"({left.sql} {operator} {right.sql})"


def _of_one_type(operator: str, left: Value, right: Value) -> tuple[Value, Value]:
    types = {left.type, right.type}
    if len(types) == 1:
        return left, right
    if operator == "=" and isinstance(right.constant, str) and left.written:
        # A cell such as "tbc" or "1934/35" can be found as it was written.
        return as_written(left), right
    if operator == "=" and "text" in types and not isinstance(right.constant, str):
        return as_text(left), as_text(right)
    if types == {"number", "text"} and not isinstance(right.constant, str):
        ids = [value for value in (left, right) if value.base and value.base.column.role == "identifier"]
        if ids and ids[0].type == "text":
            numeric = replace(ids[0], sql=f"TRY_CAST({ids[0].sql} AS DOUBLE)", type="number")
            return (numeric, right) if ids[0] is left else (left, numeric)
    wanted = right.type if left.type == "text" else left.type
    return left.need(wanted, "This comparison"), right.need(wanted, "This comparison")


def _same_text(compiler: Compiler, left: Value, right: Value) -> str:
    if isinstance(right.constant, str) and left.base and not left.ambiguity:
        spellings = ", ".join(map(literal, _spellings(compiler, left, right.constant)))
        return f"({left.sql} IN ({spellings}))" if "', '" in spellings else f"({left.sql} = {spellings})"
    return " = ".join(matching_keys(left, right)).join("()")


def matching_keys(left: Value, right: Value) -> tuple[str, str]:
    """For two texts. Ids must agree exactly, and names whatever their case, accents or spacing."""
    if left.is_term and right.is_term:
        return left.key, right.key
    is_same_column = left.base is not None and left.base == right.base
    if is_same_column or any(
        value.base and value.base.column.role == "identifier" for value in (left, right)
    ):
        return left.sql, right.sql
    return folded_text(left.sql), folded_text(right.sql)


def _spellings(compiler: Compiler, value: Value, words: str) -> list[str]:
    """How the column writes the text. If no row has it, a note gives the nearest."""
    assert value.base is not None
    table, column = f"main.{identifier(value.base.table.name)}", identifier(value.base.column.name)
    if compiler.fetch(f"SELECT 1 FROM {table} WHERE {column} = {literal(words)} LIMIT 1"):
        return [words]
    cells = f"SELECT DISTINCT {column} AS cell FROM {table} WHERE {column} IS NOT NULL"
    mine, wanted = folded_text("cell"), folded_text(literal(words))
    if found := compiler.fetch(
        f"FROM ({cells}) WHERE {mine} = {wanted} ORDER BY cell LIMIT {_MOST_SPELLINGS}"
    ):
        return [cell for (cell,) in found]
    likeness = f"jaro_winkler_similarity(left({mine}, 100), left({wanted}, 100))"
    near = compiler.fetch(
        f"FROM ({cells}) WHERE {likeness} > 0.8 OR contains({mine}, {wanted}) "
        f"ORDER BY {likeness} DESC, cell LIMIT 3"
    )
    nearest = f" (the nearest: {', '.join(quote(cell[:_SHOWN]) for (cell,) in near)})" if near else ""
    compiler.notes.append(
        f"no {value.base.table.meaning.noun} has {quote(words[:_SHOWN])} as its {value.name}{nearest}"
    )
    return [words]


def equality_keys(left: Value, right: Value) -> tuple[str, str] | None:
    """SQL for each value that is equal just where they are, if there is such."""
    if left.type == right.type == "text":
        return matching_keys(left, right)
    is_plain = left.type == right.type and not (
        has_unit(left) and has_unit(right) and not _same_unit(left, right)
    )
    if is_plain and (
        left.type != "time" or (left.precision is not None and left.precision == right.precision)
    ):
        return left.sql, right.sql
    return (as_text(left).sql, as_text(right).sql) if "text" in (left.type, right.type) else None


def _same_unit(left: Value, right: Value) -> bool:
    return left.unit == right.unit and not left.unit_sql and not right.unit_sql


def compare_strictly(compiler: Compiler, left: Value, right: Value) -> str:
    """Equality across two sets of rows. Amounts in units that differ from row to row are just unequal."""
    pairs: list[UnitPair] = []
    same = compare(compiler, "=", left, right, pairs)
    return all_of([same, *(f"({mine} IS NOT DISTINCT FROM {theirs})" for _, _, (mine, theirs) in pairs)])
