"""A workbook's value as text, with what its number format says about it."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from indices.reading.units import is_currency, known_unit

_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
"""What a number format prints as it is, and its padding, colours and locales."""


@lru_cache(maxsize=1024)
def _read_format(number_format: str) -> tuple[str, str | None]:
    """The format without its literal text, and the unit or currency in that text."""
    pattern, positive = _LITERALS.sub("", number_format).lower(), number_format.partition(";")[0]
    # A comma after the digits divides by a thousand, and the text then names that scale.
    is_scaled = bool(re.search(r"[0#],+(?![,0#])", pattern))
    printed = re.sub(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]', r"\1", positive)
    units = (known_unit(text.strip(" ()")) for text in re.split(r"[0#?][0#?,. ]*", printed))
    return pattern, next((unit for unit in units if unit and (is_currency(unit) or not is_scaled)), None)


def length_text(seconds: float) -> str:
    """With letters, since `1:30:00` may as well be a time of day."""
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:.0f}h {minutes % 60:.0f}m {round(rest, 3):g}s"


def cell_text(value: object, number_format: str) -> str:
    if isinstance(value, str):
        return value
    pattern, unit = _read_format(number_format)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        if "y" in pattern and not set(pattern) & set("dh"):
            return value.isoformat()[: 7 if "m" in pattern else 4]
        if isinstance(value, datetime) and value.time() != time():
            return value.isoformat(timespec="seconds" if "s" in pattern or value.second else "minutes")
        return value.isoformat() if "h" in pattern else value.isoformat()[:10]
    if isinstance(value, timedelta):
        return length_text(value.total_seconds())
    if isinstance(value, time) and "s" in pattern and "h" not in pattern:
        return length_text(3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6)
    if isinstance(value, int | float):
        return number_text(value, pattern, unit)
    return "" if value is None else str(value)


def number_text(value: float, pattern: str, unit: str | None) -> str:
    # A spreadsheet keeps 15 digits. The rest is what binary fractions leave.
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    if "%" in pattern:
        return f"{(100 * number).normalize():f}%"
    digits = f"{number.normalize():f}"
    if unit and len(unit) == 1 and is_currency(unit):
        return f"{'-' * (number < 0)}{unit}{digits.removeprefix('-')}"
    return f"{digits} {unit}" if unit else digits.zfill(len(pattern) if set(pattern) == {"0"} else 0)
