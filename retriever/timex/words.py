"""The vocabulary of times, and the pieces of pattern made from it. Patterns see lower-case text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from indices.time.value import MONTH_NAMES

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

MONTHS = {
    spelling: month
    for month, name in enumerate(map(str.lower, MONTH_NAMES), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}
_TENS_VALUES = {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SMALL_VALUES = {word: n for n, word in enumerate(_SMALL.split(), 1)}
ORDINALS = {word: n for n, word in enumerate(_SMALL_ORDINALS.split(), 1)} | {
    "twentieth": 20,
    "thirtieth": 30,
}
DECADES = {f"{word[:-1]}ies": n for word, n in _TENS_VALUES.items()} | {"noughties": 0}
CARDINALS = _SMALL_VALUES | _TENS_VALUES
NUMBERS = CARDINALS | ORDINALS | {"a": 1, "an": 1}

WEEKDAYS = {
    name: n
    for n, name in enumerate(
        ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"), 1
    )
}

# The first month of each meteorological season in the northern hemisphere. A winter has its January's year.
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 0}
HOLIDAYS = {
    "new years day": (1, 1),
    "new years eve": (12, 31),
    "valentines day": (2, 14),
    "st patricks day": (3, 17),
    "april fools day": (4, 1),
    "may day": (5, 1),
    "bastille day": (7, 14),
    "halloween": (10, 31),
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "boxing day": (12, 26),
}


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


def pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern in which a space stands for any run of white space."""
    return re.compile(source.replace(" ?", r"\s*").replace(" ", r"\s+"))


def number(text: str) -> int:
    """The value of `12`, `12th`, `twelve` or `twenty-first`."""
    if text[0].isdigit():
        return int(text.rstrip("stndrh"))
    return sum(NUMBERS[word] for word in text.replace("-", " ").split())


def month_number(text: str) -> int:
    return MONTHS[text.rstrip(".")]


MONTH = rf"{any_of(MONTHS)}\b\.?"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[-\s])?{any_of(ORDINALS)})\b"
DAY = rf"(?:{ORDINAL}|\d\d?\b)"
COUNT = rf"(?:\d{{1,4}}|(?:{any_of(_TENS_VALUES)}[-\s])?{any_of(_SMALL_VALUES)}|{any_of(_TENS_VALUES)}|an?)"
BEFORE_CHRIST = r"(?:bce?\b|b\.c\.(?:e\.)?)"
ERA = rf"(?:{BEFORE_CHRIST}|(?:ad|ce)\b|a\.d\.|c\.e\.)"
NUMBER_END = r"(?![\w%]|[.,]\d)"
_ERA_YEAR = rf"\d{{1,4}} ?{ERA}|(?:ad|a\.d\.) ?\d{{1,4}}\b"
YEAR = rf"(?:{_ERA_YEAR}|\d{{3,4}}{NUMBER_END}|'\d\d\b|(?:this|last|next) year\b)"
OF = r"(?:(?: ?, ?| (?:of|in) | )the year (?:of )?| ?, ?| (?:of|in) | |-)"
UP_TO = r"(?: ?(?:-|\.\.) ?| (?:up )?(?:to|through|thru|until|till) )"
