"""One encoding for rows that were typed apart, such as whole numbers and decimals added later."""

from __future__ import annotations

from indices.tables.encoding import Encoding
from indices.tables.sql import literal, printed
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision

_NUMBERS = ("integer", "decimal", "double", "amount")
"""Each holds the values of those before it."""
_DECIMAL_DIGITS = 18
_TYPES = {
    "text": "VARCHAR",
    "integer": "BIGINT",
    "double": "DOUBLE",
    "amount": "STRUCT(amount DOUBLE, unit VARCHAR)",
    "year": "BIGINT",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "period": "STRUCT(start TIMESTAMP, stop TIMESTAMP, text VARCHAR)",
}


def sql_type(encoding: Encoding) -> str:
    return _TYPES.get(encoding.storage) or f"DECIMAL({_DECIMAL_DIGITS}, {encoding.scale})"


def widened(one: Encoding, other: Encoding, largest: float = 0) -> Encoding | None:
    """An encoding for the values of both, if there is one. `largest` is the greatest of their numbers."""
    if one == other:
        return one
    if "text" in (one.storage, other.storage) or one.yearless != other.yearless:
        return None
    if (one.storage in _NUMBERS) != (other.storage in _NUMBERS):
        return None
    if {one.precision, other.precision} == {Precision.MINUTE, Precision.SECOND}:
        return Encoding(storage="timestamp", precision=Precision.SECOND)
    if one.storage not in _NUMBERS:
        return Encoding(storage="period", yearless=one.yearless)
    storage, scale = max(one.storage, other.storage, key=_NUMBERS.index), max(one.scale, other.scale)
    if storage != "decimal":
        return Encoding(storage=storage)
    fits = largest < 10 ** (_DECIMAL_DIGITS - scale)
    return Encoding(storage="decimal", scale=scale) if fits else Encoding(storage="double")


def _widens(own: Encoding, wanted: Encoding) -> bool:
    if own.storage in _NUMBERS and wanted.storage in _NUMBERS:
        return own.storage != "amount" or wanted.storage == "amount"
    return own.storage == wanted.storage or widened(own, wanted) == wanted


def converted(value: str, own: Encoding | None, wanted: Encoding, unit: str | None = None) -> str:
    """SQL for a stored value in a wider encoding. `unit` is that of the column's plain numbers.

    A column may also have changed its kind altogether, while all its cells were empty.
    """
    if own is None or not _widens(own, wanted):
        return f"NULL::{sql_type(wanted)}"
    if own.storage != "amount" and wanted.storage == "amount":
        fields = f"amount: {value}::DOUBLE, unit: {literal(unit) if unit else 'NULL::VARCHAR'}"
    elif own.storage != "period" and wanted.storage == "period":
        precision = Precision.DAY if own.precision is None else own.precision
        start = f"make_date({value}, 1, 1)::TIMESTAMP" if own.storage == "year" else f"{value}::TIMESTAMP"
        if precision in MONTHS_IN:
            length = f"to_months({MONTHS_IN[precision]})"
        else:
            length = f"to_seconds({SECONDS_IN[precision]})"
        fields = f"start: {start}, stop: {start} + {length}, text: {printed(value, own)}"
    else:
        return value if own == wanted else f"TRY_CAST({value} AS {sql_type(wanted)})"
    return f"CASE WHEN {value} IS NOT NULL THEN {{{fields}}} END"
