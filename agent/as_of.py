"""Reads the date that "now" means, wherever a user gives one."""

from __future__ import annotations

import re
from datetime import UTC, date

from indices.errors import InputError
from indices.time.value import Time
from indices.time.written import day_and_month, read_time


def read_as_of(value: str | date | Time) -> Time:
    """Any spelling that files of facts may use, if it can mean only one date. A zone is converted to UTC."""
    if isinstance(value, Time):
        return value
    if isinstance(value, date):
        return Time.of(value.year, value.month, value.day)
    text = str(value).strip()
    first, second = day_and_month(text) or (0, 0)
    # A longer number may be a year, a compact date or a spreadsheet's count of days.
    if re.fullmatch(r"\d{5,}", text) or (first != second and max(first, second) <= 12):
        raise InputError(f"The as_of date {text!r} is ambiguous. Write it like 2024-03-05.")
    try:
        return read_time(text, first > 12, UTC)
    except ValueError as error:
        raise InputError(f"The as_of date {text!r} {error}. Write it like 2024-03-05.") from None
