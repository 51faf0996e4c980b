"""Whether a relation's objects are entities, numbers, times or text, and their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence

from indices.reading.numbers import is_number
from indices.reading.times import NO_VALUE, UNKNOWN, is_date
from indices.terms import TermKind
from indices.text import relation_words

_MOSTLY = 0.8
_SAMPLED = 1000
WORDS_IN_TEXT = 10
TIME_WORD = re.compile(
    r"\b(year|date|born|birth|died|death|founded|established|inception|released|published|opened|closed|"
    r"built|since|until)\b"
)
AMOUNT_WORD = re.compile(
    r"\b(age|amount|area|attendance|budget|capacity|cost|count|distance|elevation|employees|height|length|"
    r"number|pages|points|population|price|quantity|rank|rating|rent|revenue|salary|score|seats|size|total|"
    r"value|votes|weight)\b"
)
TEXT_WORD = re.compile(r"\b(abstract|bio|biography|comment|description|motto|notes?|summary)$")
_MISSING = NO_VALUE | UNKNOWN
ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
"""What a spreadsheet saves for a formula that failed."""


def _share(cells: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(cell)) for cell in cells) / max(len(cells), 1)


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d{3,4}(\.0)?|[12]\d{7}", cell)) and is_date(cell, plain_years=True)


def decide_kind(name: str, objects: Sequence[str], subjects: Container[str], ids: Container[str]) -> TermKind:
    """The kind of a relation's distinct objects. `ids` are the keys known to stand for entities."""
    cells = [cell for cell in objects[:: len(objects) // _SAMPLED + 1] if cell.lower() not in _MISSING]
    words = relation_words(name)
    measuring = bool(AMOUNT_WORD.search(words))
    dating = bool(TIME_WORD.search(words)) and not measuring
    if not cells or _share(cells, ids.__contains__) > (_MOSTLY if dating else 0.5):
        return TermKind.ENTITY
    if not dating and not measuring and _share(cells, subjects.__contains__) > 0.5:
        return TermKind.ENTITY
    if _share(cells, re.compile(r"\d").search) >= _MOSTLY:
        if dating and _share(cells, lambda cell: _is_year(cell) or is_date(cell)) >= _MOSTLY:
            return TermKind.TIME
        if any(re.fullmatch(r"0\d+", cell) for cell in objects):
            return TermKind.ENTITY
        numbers = [cell for cell in cells if is_number(cell)]
        if len(numbers) >= _MOSTLY * len(cells) and (measuring or not all(map(is_date, numbers))):
            return TermKind.NUMBER
        if _share(cells, is_date) >= _MOSTLY:
            return TermKind.TIME
    is_prose = TEXT_WORD.search(words) or _share(cells, lambda cell: cell.count(" ") >= WORDS_IN_TEXT) > 0.5
    return TermKind.TEXT if is_prose else TermKind.ENTITY


def may_be_value(kind: TermKind, cell: str) -> bool:
    """An event, and `NA` among numbers or times, stays a name."""
    return not cell.startswith("_:") and (kind == TermKind.TEXT or cell.lower() not in _MISSING)
