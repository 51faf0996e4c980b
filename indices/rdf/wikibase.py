"""What Wikibase's RDF format says beside a simple value: its rank, unit, precision and calendar."""

from __future__ import annotations

import re
from typing import NamedTuple

from indices.rdf.iris import RDF, WIKIBASE, local_name, wikibase_property
from indices.rdf.triples import Literal, Node, Triples, is_blank
from indices.time.value import DAY, Precision, Time

RANK, PREFERRED, DEPRECATED = (WIKIBASE + name for name in ("rank", "PreferredRank", "DeprecatedRank"))
PRECISION, CALENDAR = f"{WIKIBASE}timePrecision", f"{WIKIBASE}timeCalendarModel"
AMOUNT, UNIT = f"{WIKIBASE}quantityAmount", f"{WIKIBASE}quantityUnit"
SKOLEM = "/.well-known/genid/"
"""The query service writes an unknown value as an IRI with this in it, and a dump as a blank node."""
UNKNOWN_VALUE = "unknown value"
UNIT_QUALIFIER, STATED_QUALIFIER, JULIAN_QUALIFIER = "unit", "stated as", "Julian date"

CENTURY_CODE, DECADE_CODE, _MILLENNIUM_CODE, _DAY_CODE = 7, 8, 6, 11
PRECISIONS = {
    CENTURY_CODE: Precision.CENTURY,
    DECADE_CODE: Precision.DECADE,
    9: Precision.YEAR,
    10: Precision.MONTH,
    _DAY_CODE: Precision.DAY,
}
_JULIAN, _NO_UNIT = "Q1985786", "Q199"
_YEAR = re.compile(r"([-+]?)(\d{1,16})-", re.ASCII)
_JULIAN_MARCH_OF_YEAR_0 = Time.of(0, 2, 28).lo // DAY


class Quantity(NamedTuple):
    amount: Literal
    unit: str | None


def is_unknown(node: Node | None) -> bool:
    """For the value of a Wikibase property."""
    return isinstance(node, str) and (is_blank(node) or SKOLEM in node)


def is_sitelink(triples: Triples, node: str) -> bool:
    """A page about an item, which has the item's name."""
    return "http://schema.org/Article" in triples.values(node, f"{RDF}type") and any(
        isinstance(item, str) and re.search(r"/entity/Q\d+$", item)
        for item in triples.values(node, "http://schema.org/about")
    )


def value_predicate(predicate: str, normalised: bool = False) -> str | None:
    """The way from a statement to the node that describes a qualifier's value or its own."""
    if (found := wikibase_property(predicate)) is None:
        return None
    site, kind, id = found
    form = "value-normalized" if normalised else "value"
    return f"{site}prop/{'qualifier' if kind == 'qualifier/' else 'statement'}/{form}/{id}"


def _value_node(
    triples: Triples, statement: Node | None, predicate: str, normalised: bool = False
) -> Node | None:
    return triples.value(statement, value_predicate(predicate, normalised) or "")


def quantity(
    triples: Triples, statement: Node | None, predicate: str, normalised: bool = False
) -> Quantity | None:
    node = _value_node(triples, statement, predicate, normalised)
    amount, unit = triples.value(node, AMOUNT), triples.value(node, UNIT)
    if not isinstance(amount, Literal):
        return None
    return Quantity(amount, unit if isinstance(unit, str) and local_name(unit) != _NO_UNIT else None)


def precision_code(triples: Triples, statement: Node | None, predicate: str) -> int | None:
    code = triples.value(_value_node(triples, statement, predicate), PRECISION)
    return int(code.value) if isinstance(code, Literal) and re.fullmatch("[0-9]{1,2}", code.value) else None


def at_precision(time: Time, code: int) -> Time:
    """Wikibase's 20th century runs from 1901 to 2000, and its decades and centuries BCE have no year 0."""
    year = time.calendar[0]
    if (code == CENTURY_CODE and year > 0) or (code == DECADE_CODE and year < 0):
        time = Time.of(year - 1)
    return time.coarsen(PRECISIONS.get(code, Precision.SECOND))


def era_name(literal: Literal, code: int | None) -> str | None:
    """Words for a time that is coarser than a century, which no `Time` can hold."""
    if code is None or code >= CENTURY_CODE or (found := _YEAR.match(literal.value)) is None:
        return None
    year, era = int(found[2]), " BCE" * (found[1] == "-")
    if code != _MILLENNIUM_CODE:
        return f"about {year:,}{era}"
    number = -(-year // 1000)
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 // 10 != 1 else None
    return f"{number}{suffix or 'th'} millennium{era}"


def is_julian_day(triples: Triples, statement: Node | None, predicate: str) -> bool:
    """The RDF has such a day converted to the Gregorian calendar. Months and years are left as they are."""
    calendar = triples.value(_value_node(triples, statement, predicate), CALENDAR)
    is_julian = isinstance(calendar, str) and local_name(calendar) == _JULIAN
    return is_julian and (precision_code(triples, statement, predicate) or 0) >= _DAY_CODE


def julian_text(time: Time) -> str:
    """The day in the Julian calendar. Years are counted from March, so that a leap day comes last."""
    year, quarter_days = divmod(4 * (time.lo // DAY - _JULIAN_MARCH_OF_YEAR_0) + 3, 1461)
    month, fifth_days = divmod(5 * (quarter_days // 4) + 2, 153)
    years, month = divmod(month + 2, 12)
    return f"{Time.of(year + years)}-{month + 1:02d}-{fifth_days // 5 + 1:02d}"
