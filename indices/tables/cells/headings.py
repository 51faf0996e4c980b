"""What a heading hints about the cells under it. The cells have the last word."""

from __future__ import annotations

import re
from collections.abc import Collection

from indices.reading.units import CURRENCY, SCALE_LETTERS, SCALE_WORDS, is_currency, known_unit
from indices.reading.values import AMOUNT_WORD, TEXT_WORD, TIME_WORD
from indices.text import relation_words

_MONEY = (
    "sales?|profit|income|fees?|pay|wages?|balance|spend|spent|purse|prize money|earnings|gross|amount|price|"
    "cost|revenue|budget|salary|debit|credit"
)
_COUNT = (
    "attendance|crowd|population|votes|capacity|employees|count|seats|visitors|inhabitants|views|viewers|"
    "followers|users|passengers|downloads"
)
_AMOUNT = f"{_MONEY}|{_COUNT}|qty|units|goals|pts|elo|calories|width|depth|volume|sum|per|avg|average|mean"
_TIME = (
    "years|yr|dates|season|dob|birthday|birthdate|dateof\\w+|\\w+date|\\w+year|timestamp|datetime|month|period|"
    "term|tenure|from|to|start|end|started|ended|joined|left|elected|hired|created|updated|when|fy|fiscal|"
    "^day$|yyyymmdd|datum|jahr|fecha|año|année"
)
_CODE = "zip|zipcode|postcode|postal|post code|phone|telephone|tel|fax|version|isbn|issn|ssn|iban|ean|upc"
_LONG_CODE = r"mobile|cell|contact|whatsapp|telefono?|card|account|acct|barcode|passport|tracking|\w*nummer"
_VERSION = "build|release|firmware|ver|revision|os|sdk|kernel"
_LABEL = (
    "id|code|key|sku|ref|no|nr|number|route|line|room|seat|gate|platform|model|size|class|grade|name|title"
)
_ADDRESS = re.compile(r"((1?\d?\d|2[0-4]\d|25[0-5])(\.|$)){4}")
"""An IP address, whose points may look like those between thousands."""
_SCALES = {
    r"(?:[x×*] ?|(?<![\w.,]))1[,. ]?000[,. ]?000s?\b|(?i:\b(?:mio|mil)\b\.?)": "million",
    r"(?:[x×*] ?|(?<![\w.,]))1[,. ]?000s?\b(?![,.]\d)|(?<![\w.])(?<!\d[, ])['’]?000s?\b": "thousand",
    r"(?i)\b(?:thou|thous|ths|thsd|tsd)\b\.?": "thousand",
    r"(?i)\b(?:bil|mrd)\b\.?": "billion",
}
"""Other ways in which a heading writes a scale."""
_RATE = re.compile(r"\bper\b|[/%=]")


class Heading:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = relation_words(text)
        self.unit, self.power = _unit_and_power(text)
        """Of `Revenue ($ millions)`: the dollar, and 6."""

    def has(self, words: str) -> bool:
        """`words` is a pattern of whole words, such as "from|to"."""
        return bool(re.search(rf"\b(?:{words})\b", self.words))

    @property
    def is_amount(self) -> bool:
        own = self.unit or known_unit(self.text)
        is_measured = own not in (None, "year", "month", "week", "day", "h", "in") or bool(self.power)
        is_measured |= self.unit not in (None, "year")
        return is_measured or self.has(_AMOUNT) or bool(AMOUNT_WORD.search(self.words))

    @property
    def is_money(self) -> bool:
        return self.has(_MONEY)

    @property
    def is_count(self) -> bool:
        return self.has(_COUNT)

    @property
    def may_pad(self) -> bool:
        """Whether `05` under it is five, and not a code."""
        is_plain = self.has("(hour|day|week|month|minute|rank|pos|position|place|qty|quantity|age)$")
        return is_plain or self.has(f"({_MONEY}|{_COUNT})$")

    def makes_codes_of(self, cells: Collection[str]) -> bool:
        """`Mobile` or `Account` may head amounts, but not long ones of one length. `Build` heads versions."""
        if self.has(f"(?:{_VERSION})$"):
            return all(re.fullmatch(r"\d+(\.\d+)*", cell) for cell in cells) and "." in "".join(cells)
        if all(_ADDRESS.fullmatch(cell) for cell in cells):
            return True
        if self.is_label and any(re.fullmatch(r"\d+[Ee]\d+", cell) for cell in cells):
            return True
        if self.has("(id|code|sku)$") and any(re.fullmatch(r"\d+\.\d*[1-9]\d*", cell) for cell in cells):
            return True
        lengths = [len(cell) if cell.isdecimal() else 0 for cell in cells]
        is_long = min(lengths) >= 7 and max(lengths) - min(lengths) <= 3
        return is_long and self.has(f"(?:{_LONG_CODE})(?: number| no)?$")

    @property
    def is_time(self) -> bool:
        if re.search(r"^(year|date) (of|id)\b|(?<!per )(?<!this )(?<!last )\b(date|year)$", self.words):
            return not self.has("per") and self.unit in (None, "year")
        return not self.is_amount and (self.has(_TIME) or bool(TIME_WORD.search(self.words)))

    @property
    def is_birth(self) -> bool:
        return self.has("born|birth|dob|birthday|birthdate|dateofbirth")

    @property
    def is_code(self) -> bool:
        """Whether digits under it are never a number."""
        ending = "number|no|nr|code|[0-9]+"
        return bool(re.search(rf"\b({_CODE}|mobile(?= (number|no)))( ?({ending}))?$", self.words))

    @property
    def is_label(self) -> bool:
        """Whether its cells name things, so that `12A` among numbers is as good as the others."""
        return self.text == "#" or bool(re.search(rf"\b({_LABEL})$", self.words))

    @property
    def is_id(self) -> bool:
        return bool(re.search(r"(^id\b|\b(id|code|key|sku|uuid|no|nr|number)$)", self.words))

    @property
    def is_prose(self) -> bool:
        return bool(TEXT_WORD.search(self.words))


def _unit_and_power(heading: str) -> tuple[str | None, int]:
    heading = " ".join(heading.split())
    heading = re.sub(r"(?i)(?<=[a-z])(?<!time)(?<!duration)\(s\)$", "s", heading)
    if found := re.search(r"[(\[]([^()\[\]]+)[)\]]$", heading) or re.search(r"(?:, | in )(.+)$", heading):
        text = found[1].strip().removeprefix("in ")
        if unit := known_unit(text):
            return unit, 0
        for spelling, scale in _SCALES.items():
            text = re.sub(spelling, f" {scale} ", text)
        words = [word for word in re.split(rf"({CURRENCY})|[\s,]", text) if word and word != "of"]
        units = [unit for word in words if word not in SCALE_LETTERS and (unit := known_unit(word))]
        scales = SCALE_WORDS | (SCALE_LETTERS if any(map(is_currency, units)) else {})
        powers = [scales[key] for word in words if (key := word.lower().removesuffix("s")) in scales]
        if len(units) <= 1 and len(powers) <= 1 and len(units) + len(powers) == len(words):
            return next(iter(units), None), sum(powers)
        # Other words, as in `constant 2015 US$`, change neither a currency nor a scale.
        currencies = list(filter(is_currency, units))
        if len(currencies) <= 1 and len(powers) <= 1 and (currencies or powers) and not _RATE.search(text):
            return next(iter(currencies), None), sum(powers)
    if "%" in heading:
        return "%", 0
    # Without brackets, a single letter or a word such as `in`, `min` or `year` is seldom a unit.
    *others, last = re.split("[ _]", heading)
    unit = known_unit(last) or (last.upper() if last in ("usd", "eur", "gbp") else None)
    is_word = unit in ("in", "min", "ms", "day", "week", "month", "year", "°") or "per" in others
    is_letter = len(last) == 1 and last.isalpha()
    return (unit if others and not is_word and not is_letter else None), 0
