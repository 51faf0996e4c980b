"""How a fact stands in time."""

from enum import IntEnum


class Timing(IntEnum):
    """The numbers are stored in indexes and never change.

    A fact with one known end holds that time in both its `start` and `end` columns, and a fact with
    neither holds zero in both.
    """

    UNDATED = 0
    POINT = 1
    INTERVAL = 2
    ONGOING = 3
    UNKNOWN_END = 4
    UNKNOWN_START = 5
    UNKNOWN_START_ONGOING = 6


WITH_START = (Timing.POINT, Timing.INTERVAL, Timing.ONGOING, Timing.UNKNOWN_END)
WITH_END = (Timing.POINT, Timing.INTERVAL, Timing.UNKNOWN_START)
