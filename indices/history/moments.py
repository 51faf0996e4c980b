"""Which version `--known-at` means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from indices.errors import InputError
from indices.storage.history import Version
from indices.time.value import Time

KnownAt = int | str | date | Time
"""A version's number, or a time."""
_EPOCH = datetime(1970, 1, 1)
_FIRST_YEAR = 1900
"""A smaller number is never taken for a year."""


def zone_of(name: str) -> tzinfo:
    return UTC if name.upper() == "UTC" else ZoneInfo(name)


def time_of(version: Version, zone: str) -> str:
    """As `--known-at` reads it."""
    return version.time.astimezone(zone_of(zone)).isoformat(timespec="seconds")


def version_at(versions: Sequence[Version], known_at: KnownAt, zone: str) -> Version:
    """A period means its end, so what was known on a day includes that day's changes."""
    first, last, text = versions[0], versions[-1], str(known_at).strip()
    number = int(found[1]) if (found := re.fullmatch(r"(?i)(?:v|version )?(-?[0-9]{1,18})", text)) else None
    if number is not None and first.number <= number <= last.number:
        return versions[number - first.number]
    is_year = number is not None and not isinstance(known_at, int) and text.isdigit() and len(text) in (4, 8)
    if number is not None and not (is_year and number > max(_FIRST_YEAR, last.number)):
        kept = f"versions {first.number} to {last.number}" if first != last else f"only version {last.number}"
        raise InputError(f"There is no version {number}. The index has {kept}; `tkgqa history` lists them.")
    moment = _last_moment(known_at, zone)
    if known := [version for version in versions if version.time <= moment]:
        return known[-1]
    raise InputError(
        f"Nothing is recorded for {text:.60}. The earliest version is {first.number}, from "
        f"{time_of(first, zone)}. For what was true then, put the date in the question or use --as-of."
    )


def _last_moment(known_at: KnownAt, zone: str) -> datetime:
    text = str(known_at).strip()
    try:
        if isinstance(known_at, datetime) or re.search(r":[0-9]{2}\.[0-9]", text):
            moment = datetime.fromisoformat(text)
        else:
            moment = _EPOCH + timedelta(seconds=_period(known_at, zone).hi, microseconds=-1)
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"known_at {text!r:.60} is neither a version nor a time such as 2024-03-05 or 2024-03-05T14:30."
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=zone_of(zone))


def _period(known_at: KnownAt, zone: str) -> Time:
    from indices.time.written import day_and_month, read_time

    if isinstance(known_at, Time):
        return known_at
    text = str(known_at).strip()
    if (pair := day_and_month(text)) and pair[0] != pair[1] and max(pair) <= 12:
        raise ValueError("The day cannot be told from the month.")
    return read_time(text, bool(pair and pair[0] > 12), zone_of(zone))
