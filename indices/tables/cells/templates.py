"""Which of the texts around a column's numbers make sense together."""

from __future__ import annotations

from collections.abc import Mapping

from indices.reading.numbers import Template
from indices.reading.units import SCALE_LETTERS, is_currency, known_unit
from indices.tables.cells.headings import Heading

_NOT_SCALED = "distance|race|event|resolution|length|height|depth|width|class|seat|room|model|type|format"


def _letters_are_scales(units: set[str], heading: Heading) -> bool:
    """`5k` and `1.2M` are, but `12B` alone may be a seat and `5m` a length."""
    if heading.has(_NOT_SCALED) or not all(unit in SCALE_LETTERS or is_currency(unit) for unit in units):
        return False
    if heading.unit:
        return is_currency(heading.unit)
    return bool(units & {"k", "K"}) or any(map(is_currency, units)) or (heading.is_amount and "M" in units)


def fit_templates(templates: Mapping[str, Template], heading: Heading) -> dict[str, Template]:
    """Settles the scale letters and nouns, and leaves out the templates that make no number here."""
    units = {template.unit for template in templates.values() if template.unit}
    nouns = {unit for unit in units if unit not in SCALE_LETTERS and not known_unit(unit)}
    # `1 goal` and `3 goals` count one thing. `4 seats` and `2 doors` are phrases.
    is_one_noun = len({unit.removesuffix("s") for unit in units}) == 1 and any(n[-1] == "s" for n in nouns)
    is_scaled = _letters_are_scales(units - nouns, heading)
    fitted = {}
    for key, template in templates.items():
        unit = template.unit
        if key.startswith("(") and heading.has("rank|pos|position|place|seed|no|year|round"):
            continue
        if unit in SCALE_LETTERS and is_scaled:
            fitted[key] = template._replace(power=SCALE_LETTERS[unit], unit=None)
        elif unit in nouns and is_one_noun:
            fitted[key] = template._replace(unit=max(nouns, key=len))
        elif unit is None or known_unit(unit):
            fitted[key] = template
    return fitted
