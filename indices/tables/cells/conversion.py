"""Brings the amounts of a column to one unit, where that can be done."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from indices.reading.units import PINT_NAMES, SAME_CURRENCY, SHARED_SIGNS
from indices.tables.cells.headings import Heading

_CALENDAR = {"month", "year"}
"""They convert to each other, but have no fixed number of days."""


class Conversion(NamedTuple):
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    def apply(self, amount: Decimal) -> Decimal:
        exact = Fraction(amount) * self.factor + self.offset
        return Decimal(exact.numerator) / exact.denominator


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def _conversion(unit: str, target: str, heading: Heading) -> Conversion | None:
    if SAME_CURRENCY.get(unit, unit) == SAME_CURRENCY.get(target, target):
        return Conversion()
    if unit in SHARED_SIGNS and target == heading.unit and re.fullmatch(SHARED_SIGNS[unit], target):
        return Conversion()
    if unit not in PINT_NAMES or target not in PINT_NAMES or (unit in _CALENDAR) != (target in _CALENDAR):
        return None
    zero, one = (_registry().Quantity(Fraction(amount), PINT_NAMES[unit]) for amount in (0, 1))
    if not one.is_compatible_with(PINT_NAMES[target]):
        return None
    offset, above = (Fraction(amount.to(PINT_NAMES[target]).magnitude) for amount in (zero, one))
    # A rise of 9 °F is one of 5 °C, whatever the two scales call zero.
    is_difference = heading.has("change|difference|diff|delta|anomaly|rise|drop|increase|decrease|range")
    return Conversion(above - offset, Fraction(0) if is_difference else offset)


def conversions(units: Collection[str], target: str, heading: Heading) -> dict[str, Conversion] | None:
    """For each of the units, unless one of them cannot be converted."""
    found = {unit: conversion for unit in units if (conversion := _conversion(unit, target, heading))}
    return found if len(found) == len(units) else None


def families(units: Sequence[str], heading: Heading) -> dict[str, tuple[str, Conversion]]:
    """For each unit, the first of them that it converts to, and how."""
    return {
        unit: next((target, found) for target in units if (found := _conversion(unit, target, heading)))
        for unit in units
    }
