"""Numbers as people write them in files."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from decimal import Decimal

from indices.errors import InputError
from indices.reading.problems import shown

_DRESSED = re.compile(r"([-+]?)[$€£¥₹]? ?([-+]?)([\d.,' ]*\d(?:[eE][-+]?\d\d?)?) ?[%$€£¥₹]?", re.ASCII)
TWO_WAY = r"^-?[1-9]\d{0,2}\.\d{3}$"
"""A plain number whose point might as well group thousands."""
_PLAIN = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": "'"}) | str.maketrans(
    "０１２３４５６７８９．，", "0123456789.,"
)
# Longer runs of digits are codes, and a float would not hold them.
_WHOLE = (
    r"0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[%(group)s' ]\d{3}){1,4}|[1-9]\d?(?:[%(group)s]\d\d)+[%(group)s]\d{3}"
)
_DIGITS = {
    comma: re.compile(
        rf"(?:{_WHOLE % {'group': group}})?(?:[{mark}]\d+)?(?<=\d)(?:e[-+]?\d+)?", re.IGNORECASE
    )
    for comma, group, mark in ((False, ",", "."), (True, ".", ","))
}


def read_number(cell: str, decimal_comma: bool) -> str | None:
    """The number in canonical digits. A leading zero, as in `007`, makes a name."""
    text = cell.translate(_PLAIN)
    found = _DRESSED.fullmatch(f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text)
    if not found or (found[1] and found[2]) or not _DIGITS[decimal_comma].fullmatch(found[3]):
        return None
    digits = re.sub("[.' ]" if decimal_comma else "[,' ]", "", found[3]).replace(",", ".")
    return f"{(Decimal(found[1] + found[2] + digits) + 0).normalize():f}"


def is_number(cell: str) -> bool:
    return read_number(cell, False) is not None or read_number(cell, True) is not None


class NumberColumn:
    """A column's cells under each decimal mark. Those in `exact` were stored as numbers, and need none."""

    def __init__(self, cells: Iterable[str], exact: Container[str] = ()) -> None:
        self._read: tuple[dict[str, str], ...] = ({}, {})
        for cell in cells:
            for comma, read in enumerate(self._read):
                if (number := read_number(cell, bool(comma) and cell not in exact)) is not None:
                    read[cell] = number

    @property
    def needs_comma(self) -> bool | None:
        """The mark under which more of the cells are numbers, if there is one."""
        point, comma = map(len, self._read)
        return None if point == comma else comma > point

    def numbers(self, decimal_comma: bool | None, where: str) -> dict[str, str]:
        point, comma = self._read
        for cell in point if decimal_comma is None else ():
            if comma.get(cell, point[cell]) != point[cell]:
                raise InputError(
                    f"{where}: {shown(cell)} may be {point[cell]} or {comma[cell]}. "
                    "Pass --decimal-point or --decimal-comma."
                )
        return comma if decimal_comma else point
