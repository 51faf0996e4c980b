"""The values that DuckDB returns, as the text of an answer and the cells of its table."""

from __future__ import annotations

import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

Cell = str | int | float | None

_SURE_DIGITS = 15
"""A double's further digits are mostly rounding error, as in 0.1 + 0.2."""


def cell(value: object) -> Cell:
    """A number stays one, if JSON can hold it without loss. NULL is None, and all else is text."""
    if value is None or isinstance(value, str) or type(value) is int:
        return value
    plain = text(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal) or not math.isfinite(value):
        return plain
    if "." not in plain:
        return int(plain)
    return float(plain) if written(float(plain)) == plain else plain


def written(shown: Cell) -> str:
    """A cell as text. Unlike `text`, this keeps every digit of a number."""
    if not isinstance(shown, float):
        return "" if shown is None else str(shown)
    digits = repr(shown)
    return text(Decimal(digits)) if "e" in digits else digits.removesuffix(".0")


def text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case float() if math.isfinite(value):
            return text(Decimal(f"{value:.{_SURE_DIGITS}g}"))
        case Decimal():
            plain = f"{value:f}"
            return plain.rstrip("0").rstrip(".") if "." in plain else plain
        case datetime() if value.time() == time.min and value.tzinfo is None:
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case timedelta():
            return _length(value)
        case bytes():
            return value.hex()
        case list() | tuple():
            return f"[{', '.join(map(text, value))}]"
        case {"start": _, "stop": _, "text": period, **rest} if not rest:
            return text(period)
        case {"amount": amount, "unit": unit, **rest} if not rest:
            return f"{text(amount)} {text(unit)}".strip()
        case dict():
            return "{" + ", ".join(f"{text(key)}: {text(own)}" for key, own in value.items()) + "}"
    return str(value)


def _length(length: timedelta) -> str:
    """`3 days`, `1 day, 2:30:00`. Python would write minus one hour as `-1 day, 23:00:00`."""
    sign = "-" if length < timedelta(0) else ""
    return sign + str(abs(length)).removesuffix(", 0:00:00")
