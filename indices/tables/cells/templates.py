"""What the texts around a column's numbers mean. Some have a meaning only beside the others."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal

from indices.reading.numbers import Template, read_template
from indices.reading.units import CURRENCY, SCALE_LETTERS, SCALE_WORDS, is_currency, known_unit
from indices.tables.cells.headings import Heading

_NOT_SCALED = "distance|race|event|resolution|length|height|depth|width|class|seat|room|model|type|format"
_RANK = "rank|ranking|pos|position|place|placing|finish|seed"
_BRACKETED = re.compile(rf"({CURRENCY})? ?\( ?([^()]*0[^()]*?) ?\) ?(%|{CURRENCY})?")
_REMARK = re.compile(r"([^()]*0[^()]*?)\s*\(([^()]*)\)")
_STATUS = re.compile(r"0 [bcdefnprsuz]{1,3}")
"""The letters by which statistics offices mark a figure as provisional, estimated and so on."""
_PARTS = [
    (re.compile(rf"(\d+) ?(?:{large}) ?(\d\d?(?:\.\d+)?) ?(?:{small})(?:\s*\(.*\))?"), factor, unit)
    for large, small, factor, unit in (
        ("ft|feet|['′’]", "in|inches|''|[\"″”]|", 12, "in"),
        ("lbs?", "oz", 16, "oz"),
        ("st", "lbs?", 14, "lb"),
    )
]
_NIL = re.compile(rf"({CURRENCY}) *[-–]|[-–] *({CURRENCY})")
PADDING = r"^(-?)0+([0-9])"
MAY_SIMPLIFY = r"^[0-9]+ ?(?:ft|feet|lb|st |['′’]) ?[^.]{1,8}|^[^0-9]+$"
"""Finds the few cells for which `simplified` is worth calling."""


def simplified(cell: str) -> str:
    """As one number with one unit: `5 ft 10 in` in inches, and an accountant's `$ -` as zero."""
    if found := _NIL.fullmatch(cell):
        return f"{found[1] or found[2]}0"
    for pattern, factor, unit in _PARTS:
        if (found := pattern.fullmatch(cell)) and Decimal(found[2]) < factor and int(found[1]) < 10 * factor:
            return f"{factor * int(found[1]) + Decimal(found[2])} {unit}"
    return cell


def _without_remarks(template: str, others: Collection[str], heading: Heading) -> str:
    template = re.sub(r"(?<=0)(?:[¹²³⁴⁵⁶⁷⁸⁹^]+|[.,]--?(?= |$))", "", template)
    if heading.is_label:
        return template
    if found := _REMARK.fullmatch(template):
        is_unit = found[1].endswith("0") and (known_unit(found[2]) or found[2] in SCALE_WORDS)
        # A single letter is more often a remark, such as (h) for a heat.
        template = f"{found[1]} {found[2]}" if is_unit and len(found[2]) > 1 else found[1]
    if heading.has(_RANK):
        return re.sub(r"^(?:T-?|= ?|#)(?=0)| ?[=T]$", "", template)
    is_flagged = "0" in others or heading.text.isdecimal()
    return "0" if is_flagged and template != "0 s" and _STATUS.fullmatch(template) else template


def _with_sign(template: str, others: Collection[str], heading: Heading) -> str:
    """Accountants write a negative amount as `$(5)`, `5-` or `5 Dr`."""
    if (found := _BRACKETED.fullmatch(template)) and (found[1] or found[3]):
        return f"-{found[1] or ''}{found[2]} {found[3] or ''}".strip()
    if template.endswith("0-") and template[:-1] in others and not heading.is_label:
        return f"-{template[:-1]}"
    # With no debit beside it, Cr may be a crore.
    if (found := re.fullmatch(r"(?i)(.*0) ?([cd])r\.?", template)) and (
        heading.has("balance") or any(other.lower().endswith(("dr", "dr.")) for other in others)
    ):
        return "-" * (found[2] in "dD") + found[1]
    return template


def _letters_are_scales(units: set[str], heading: Heading) -> bool:
    """`5k` and `1.2M` are, but `12B` alone may be a seat and `5m` a length."""
    if heading.has(_NOT_SCALED) or not all(unit in SCALE_LETTERS or is_currency(unit) for unit in units):
        return False
    if heading.unit:
        return is_currency(heading.unit)
    is_large = heading.is_count or heading.is_money or (heading.is_amount and "M" in units)
    return is_large or bool(units & {"k", "K"}) or any(map(is_currency, units))


def fit_templates(written: Collection[str], heading: Heading) -> dict[str, Template]:
    """The meaning of each template that makes a number in this column."""
    plain = {key: _with_sign(_without_remarks(key, written, heading), written, heading) for key in written}
    templates = {key: found for key, text in plain.items() if (found := read_template(text))}
    units = {template.unit for template in templates.values() if template.unit}
    nouns = {unit for unit in units if unit not in SCALE_LETTERS and not known_unit(unit)}
    # `1 goal` and `3 goals` count one thing. `4 seats` and `2 doors` are phrases.
    is_one_noun = len({unit.removesuffix("s") for unit in units}) == 1 and any(n[-1] == "s" for n in nouns)
    is_scaled = _letters_are_scales(units - nouns, heading)
    fitted = {}
    for key, template in templates.items():
        unit = template.unit
        if key.startswith("(") and heading.has(f"{_RANK}|no|year|round"):
            continue
        if unit in SCALE_LETTERS and is_scaled:
            fitted[key] = template._replace(power=SCALE_LETTERS[unit], unit=None)
        elif unit in nouns and is_one_noun:
            fitted[key] = template._replace(unit=max(nouns, key=len))
        elif unit is None or known_unit(unit):
            fitted[key] = template
    return fitted
