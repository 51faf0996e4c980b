"""The column that gives a measure's unit or currency, row by row."""

from __future__ import annotations

from indices.tables.inference.draft import Draft, Profile
from indices.tables.inference.headings import Words, thing_named, vocabulary

_MONEY = vocabulary(
    "amount price cost total subtotal value salary pay fee revenue sale profit balance tax budget income "
    "debit credit charge spend"
)
_CURRENCY = vocabulary("currency ccy curr cur")
_UNIT = vocabulary("unit uom")
_UNIT_FILLER = vocabulary("of measure measurement iso")


def infer_unit_columns(draft: Draft) -> None:
    """`salary currency` is for `salary`. Plain `currency` is for the money, or else the nearest measure."""
    measures = [one for one in draft.profiles if one.column.role == "measure" and not one.column.unit]
    for profile in draft.profiles if measures else ():
        words = [word for word in thing_named(profile.words) if word not in _UNIT_FILLER]
        if profile.is_text and words and words[-1] in _CURRENCY | _UNIT and _holds_symbols(profile):
            for measure in _measured_in(profile, tuple(words), measures):
                if measure.column.unit_column is None or len(words) > 1:
                    measure.infer(unit_column=profile.name)


def _holds_symbols(profile: Profile) -> bool:
    """A business unit or a hospital's unit has a name, and a unit of measure has a symbol."""
    if not profile.mentions(_UNIT) or profile.mentions(_UNIT_FILLER):
        return len(profile.distinct) > 0
    symbols = profile.distinct.str.contains(r"^([^A-Z]|.{1,3}$|.*[a-z][A-Z])|[/%$]")
    return symbols.sum() > len(symbols) / 2


def _measured_in(unit: Profile, words: Words, measures: list[Profile]) -> list[Profile]:
    is_currency = words[-1] in _CURRENCY
    if named := [one for one in measures if words[:-1] and set(words[:-1]) <= set(one.words)]:
        return named
    if periods := [one for one in measures if one.column.period]:
        return periods
    # `amount usd` beside `amount` has been converted already.
    money = [one for one in measures if one.mentions(_MONEY) and not one.mentions(_converted(unit))]
    if is_currency and money:
        return money
    fitting = [
        one for one in measures if is_currency or one not in money or one.words[-1] in ("value", "amount")
    ]
    beside = [one for one in fitting if abs(one.position - unit.position) == 1 or len(measures) == 1]
    return beside[:1] if len(words) == 1 and not (is_currency and unit.is_unique) else []


def _converted(unit: Profile) -> frozenset[str]:
    return frozenset({"usd", "eur", "gbp", *unit.distinct.head(200).str.to_lowercase()})
