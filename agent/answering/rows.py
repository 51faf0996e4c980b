"""The result of a plan over rows, as a sentence."""

from __future__ import annotations

import re

from agent.answering.wording import dated, listed, period, rounded, sentence
from indices.time.value import Precision
from retriever.plan.phrases import units
from retriever.result import Result
from retriever.sql.values import Cell, written

_DATED_NAMES = 10
_MOST_PLACES = 6
"""A number with more decimal places comes from a division, and is rounded."""
_MOST_LISTED_COLUMNS = 4
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PLURALS = {units(unit, 1): units(unit) for unit in Precision}
_SIGNS = "$£€¥₹"


def amount(cell: Cell, unit: str | None = None) -> str:
    text = written(cell)
    if cell is None:
        return "no value"
    about = ""
    if isinstance(cell, float) and len(text.partition(".")[2]) > _MOST_PLACES:
        about, text = "about ", rounded(cell)
    if unit is None or not _NUMBER.fullmatch(text):
        return about + text
    if unit in _SIGNS:
        return f"{about}{'-' * text.startswith('-')}{unit}{text.removeprefix('-')}"
    return f"{about}{text}{' ' * (unit != '%')}{unit if text == '1' else _PLURALS.get(unit, unit)}"


def rows_text(result: Result, max_names: int) -> str:
    if result.table is None:
        return _one_column(result, max_names)
    columns, rows = result.table.columns, result.table.rows
    cells = [list(map(amount, row, result.units)) for row in rows[: max_names + 1]]
    if len(rows) == 1 and not isinstance(rows[0][0], str):
        text = "; ".join(f"{column}: {cell}" for column, cell in zip(columns, cells[0], strict=True))
        return sentence(text[0].upper() + text[1:])
    if len(columns) > _MOST_LISTED_COLUMNS:
        items = [row[0] for row in cells]
    elif len(columns) == 2:
        items = [f"{name} ({value})" for name, value in cells]
    else:
        items = [
            f"{row[0]} ({', '.join(map(' '.join, zip(columns[1:], row[1:], strict=True)))})" for row in cells
        ]
    return sentence(listed(items + [""] * (len(rows) - len(items)), max_names))


def _one_column(result: Result, max_names: int) -> str:
    numbers = [
        float(text) if "." in text and _NUMBER.fullmatch(text) and len(text) < 18 else text
        for text in result.answers
    ]
    items = [
        amount(number, result.units[0]) if written(number) == text else text
        for number, text in zip(numbers, result.answers, strict=True)
    ]
    if len(items) == 1:
        is_plain = items[0] in ("yes", "no") or items[0].startswith("about ")
        text = items[0][0].upper() + items[0][1:] if is_plain else items[0]
        return sentence(f"{text}, {dated(result.dates[0])}" if result.dates[0] else text)
    if len(items) <= _DATED_NAMES:
        items = [
            f"{item} ({period(date)})" if date else item
            for item, date in zip(items, result.dates, strict=True)
        ]
    return sentence(listed(items, max_names))
