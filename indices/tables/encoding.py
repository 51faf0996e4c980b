"""How a column's values are stored. Unlike the schema, this is measured and cannot be edited."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal

from pydantic import BaseModel

from indices.time.value import Precision

ROW, SOURCE, LINE = "_row", "_source", "_line"
"""A row's position in its table (in a file, a number that is never used again), and its file and line."""

Storage = Literal["text", "integer", "decimal", "double", "amount", "year", "date", "timestamp", "period"]
"""In DuckDB's types:

- `text` VARCHAR; `integer` BIGINT; `decimal` DECIMAL(18, scale); `double` DOUBLE
- `amount` STRUCT(amount DOUBLE, unit VARCHAR), where the units differ and cannot be converted
- `year` BIGINT; `date` DATE and `timestamp` TIMESTAMP, each the start of a period of the one `precision`
- `period` STRUCT(start TIMESTAMP, stop TIMESTAMP, text VARCHAR), where `stop` is the first second after it.
  It holds mixed precisions, seasons such as 1934/35, and dates with no year.
"""


class CellState(IntEnum):
    """Why a cell that is not empty has no value. The numbers are stored in indexes and never change."""

    STRAY = 1
    """It does not fit its column, as `tbc` among numbers, or says that it is unknown."""
    ONGOING = 2
    """It says that there is no end yet: `present`, `9999-12-31`."""


class Encoding(BaseModel, frozen=True):
    storage: Storage
    scale: int = 0
    """The decimal places of a `decimal`."""
    precision: Precision | None = None
    """Of a `year`, `date` or `timestamp`."""
    yearless: bool = False
    """Whether a `period` holds dates with no year. Their `start` is in a made-up year, only to order them."""
    ambiguity: str | None = None
    """Why the values cannot be used, and the flag that decides. The column is then stored as `text`."""


def value_column(position: int) -> str:
    return f"value{position}"


def written_column(position: int) -> str:
    """Holds the cell as it was written, where that is not how its value prints. Absent if it always is."""
    return f"written{position}"


def state_column(position: int) -> str:
    """Holds a `CellState`, or null. Absent if no cell has one."""
    return f"state{position}"
