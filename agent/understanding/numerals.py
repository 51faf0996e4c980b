"""Numbers and positions in a question, in digits or words: "2.5m", "half a million", "twenty-first"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from retriever.linking.tokens import Token
from retriever.timex.words import CARDINALS, ORDINALS

_POSITIONS = ORDINALS | {f"{word[:-1]}ieth": n for word, n in CARDINALS.items() if n >= 20}
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SUFFIXES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_DIGITS = re.compile(
    r"(?P<sign>(?<!\S)[-−])?(?P<digits>(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18})?|(?<![\w.])\.\d{1,18})"
    rf"(?P<power>e-?\d\d?)?(?:(?P<suffix>{'|'.join(_SUFFIXES)})| (?P<spaced>k|mn|bn))?\b(?![.,]\d)",
    re.I | re.ASCII,
)


class Numeral(NamedTuple):
    first: int
    last: int
    value: Decimal
    position: bool
    wording: str


def numerals(question: str, tokens: Sequence[Token]) -> Iterator[Numeral]:
    at = 0
    while at < len(tokens):
        found = _in_digits(question, tokens, at) or _in_words(tokens, at)
        if found and not found.position:
            found = _scaled(tokens, found)
        if found:
            yield found
        at = (found.last if found else at) + 1


def _in_digits(question: str, tokens: Sequence[Token], at: int) -> Numeral | None:
    if written := re.fullmatch(r"([0-9]{1,6})(?:st|nd|rd|th)", tokens[at].word):
        return Numeral(at, at, Decimal(written[1]), True, "digits")
    if not (match := _DIGITS.match(question, tokens[at].start)):
        return None
    value = Decimal(match["digits"].replace(",", "") + (match["power"] or ""))
    value *= _SUFFIXES.get((match["suffix"] or match["spaced"] or "").lower(), 1) * (
        -1 if match["sign"] else 1
    )
    last = at
    while last + 1 < len(tokens) and tokens[last + 1].start < match.end():
        last += 1
    return Numeral(at, last, value, False, "digits")


def _in_words(tokens: Sequence[Token], at: int) -> Numeral | None:
    word, *rest = (token.word for token in tokens[at : at + 3])
    if word in _REPEATS:
        return Numeral(at, at, Decimal(_REPEATS[word]), False, word)
    if word == "half" and rest[:1] == ["a"] and not _SCALES.keys().isdisjoint(rest):
        return Numeral(at, at + 1, Decimal("0.5"), False, "words")
    if word == "a" and not _SCALES.keys().isdisjoint(rest[:1]):
        return Numeral(at, at, Decimal(1), False, "words")
    if (value := CARDINALS.get(word) or _POSITIONS.get(word)) is None:
        return None
    hyphen = rest[:1] == ["-"]
    unit = "".join(rest[hyphen : hyphen + 1])
    if CARDINALS.get(word, 0) >= 20 and 0 < (more := CARDINALS.get(unit) or _POSITIONS.get(unit, 0)) < 10:
        return Numeral(at, at + 1 + hyphen, Decimal(value + more), unit in _POSITIONS, "words")
    return Numeral(at, at, Decimal(value), word in _POSITIONS, word)


def _scaled(tokens: Sequence[Token], found: Numeral) -> Numeral:
    """The number with the scale words after it, and the smaller parts after those: "two hundred and ten"."""
    total, part, last = Decimal(0), found.value, found.last
    while last + 1 < len(tokens) and (scale := _SCALES.get(tokens[last + 1].word)):
        last += 1
        total, part = (total, part * scale) if scale < 1000 else (total + (part or 1) * scale, Decimal(0))
        ahead = last + 1 + (last + 1 < len(tokens) and tokens[last + 1].word == "and" and scale == 100)
        more = _in_words(tokens, ahead) if ahead < len(tokens) and tokens[ahead].word in CARDINALS else None
        if more and not more.position:
            part, last = part + more.value, more.last
    return found._replace(last=last, value=total + part)
