"""Seconds as the integers of the RDF time model: 20060105093000 is 2006-01-05T09:30:00.

They order as times do, also before the year 0, and a query can take a year or month from one by division.
"""

from indices.time.value import DAY, Precision, Time

YEAR, MONTH, ONE_DAY, HOUR, MINUTE = (10**digits for digits in (10, 8, 6, 4, 2))


def packed(second: int) -> int:
    year, month, day = Time(second, Precision.SECOND).calendar
    clock = second % DAY
    return (
        year * YEAR
        + month * MONTH
        + day * ONE_DAY
        + clock // 3600 * HOUR
        + clock // 60 % 60 * MINUTE
        + clock % 60
    )


def unpacked(number: int, precision: Precision) -> Time:
    """The period that holds the second."""
    day = Time.of(number // YEAR, number // MONTH % 100, number // ONE_DAY % 100)
    clock = number // HOUR % 100 * 3600 + number // MINUTE % 100 * 60 + number % 100
    return Time(day.lo + clock, Precision.SECOND).coarsen(precision)


def bounds(time: Time) -> tuple[int, int]:
    """The period's first and last second."""
    return packed(time.lo), packed(time.hi - 1)
