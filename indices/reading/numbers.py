"""Numbers as people write them in files.

A cell is cut into its digits and its template, which is the rest with a 0 in their place: `($1,200.50)` has
the template `($0)`. A column has few templates, so a long one is read quickly with the same patterns.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from indices.errors import InputError
from indices.reading.problems import shown
from indices.reading.units import CURRENCY, SCALE_LETTERS, SCALE_WORDS, is_currency, known_unit
from indices.time.written import FOOTNOTE

TWO_WAY = r"^-?[1-9]\d{0,2}\.\d{3}$"
"""A plain number whose point might as well group thousands."""
LOOKALIKES = dict(zip("−–\u00a0\u202f\u2009’０１２３４５６７８９．，", "--   '0123456789.,", strict=True))
DIGITS = r"(?:[0-9](?:[0-9.,' ]*[0-9])?|[.,][0-9]+)(?:[eE][-+]?[0-9][0-9]?)?"
# Longer runs of digits are codes, and a float would not hold them.
_WHOLE = (
    r"0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[%(group)s' ]\d{3}){1,4}|[1-9]\d?(?:[%(group)s]\d\d)+[%(group)s]\d{3}"
)
WELL_FORMED = {
    comma: rf"^(?:(?:{_WHOLE % {'group': group}})(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$".replace(
        r"\d", "[0-9]"
    )
    for comma, group, mark in ((False, ",", "."), (True, ".", ","))
}
"""What the digits look like, with a decimal comma or without."""
GROUPING = {False: "[,' ]", True: "[.' ]"}

_PLAIN = str.maketrans(LOOKALIKES)
_TEMPLATE = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner_sign>[-+]?)0(?:st|nd|rd|th|\.)?"
    rf"(?: ?(?P<scale>(?i:{'|'.join(SCALE_WORDS)}))s?\b)?(?P<gap> ?)(?P<unit>.*)"
)
_LENGTH_OF_TIME = re.compile(r"(-?)(\d{1,9})h (\d\d?)m (\d\d?(?:\.\d+)?)s", re.ASCII)
"""As a workbook's duration cell is read."""
_IN_OTHER_UNITS = re.compile(r" ?\([-\d.,]+ ?([^\d()]+[23]?)(?: [\d.½+⁄]+ in)?\)$")


class Template(NamedTuple):
    """What the text around a number's digits says."""

    is_negative: bool
    power: int
    """Of ten, for a word such as `million`."""
    unit: str | None
    """A unit or currency. It may also be a noun (`3 goals`) or a scale letter, for the column to judge."""

    def apply(self, digits: str) -> Decimal:
        return Decimal("-" * self.is_negative + digits).scaleb(self.power)


@lru_cache(maxsize=4096)
def read_template(template: str) -> Template | None:
    text = FOOTNOTE.sub("", template)
    is_bracketed = text.startswith("(") and text.endswith(")")
    text = f"-{text[1:-1]}" if is_bracketed else text
    if (other := _IN_OTHER_UNITS.search(text)) and known_unit(other[1]) and text[other.start() - 1] != "0":
        text = text[: other.start()]
    found = _TEMPLATE.fullmatch(text)
    if not found or (found["sign"] and found["inner_sign"]):
        return None
    power = SCALE_WORDS[found["scale"].lower()] if found["scale"] else 0
    currency, rest = found["currency"], found["unit"]
    letter, _, following = rest.partition(" ")
    if not power and letter in SCALE_LETTERS and (currency or is_currency(following)):
        power, rest = SCALE_LETTERS[letter], following
    unit = known_unit(rest or currency or "")
    if rest and currency and not (currency == "$" and is_currency(rest)):
        return None
    if rest and not unit:
        if not (re.fullmatch("[a-z]{3,}", rest) and found["gap"]) and (power or rest not in SCALE_LETTERS):
            return None
        unit = rest
    return Template("-" in (found["sign"], found["inner_sign"]), power, unit)


def split_number(cell: str) -> tuple[str, str] | None:
    """The digits as they are written, and the template."""
    text = cell.translate(_PLAIN)
    found = re.search(DIGITS, text)
    return (found[0], f"{text[: found.start()]}0{text[found.end() :]}") if found else None


def plain_digits(digits: str, decimal_comma: bool) -> str | None:
    """With a decimal point and no grouping. A leading zero, as in `007`, makes a name."""
    if not re.match(WELL_FORMED[decimal_comma], digits):
        return None
    return re.sub(GROUPING[decimal_comma], "", digits).replace(",", ".")


def canonical(number: Decimal) -> str:
    return f"{(number + 0).normalize():f}"


def read_number(cell: str, decimal_comma: bool) -> str | None:
    """In canonical digits. A fact has no unit, so `5 kg` is no number here, though `$5` and `5%` are.

    A length of time is its seconds, as in a table.
    """
    if length := _LENGTH_OF_TIME.fullmatch(cell):
        seconds = 3600 * int(length[2]) + 60 * int(length[3]) + Decimal(length[4])
        return canonical(-seconds if length[1] else seconds)
    if not (parts := split_number(cell)) or re.search(r"\d(st|nd|rd|th|\.$)", cell):
        return None
    digits, template = plain_digits(parts[0], decimal_comma), read_template(parts[1])
    if digits is None or template is None:
        return None
    if template.unit not in (None, "%") and not is_currency(template.unit or ""):
        return None
    return canonical(template.apply(digits))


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
