"""The words for things that are measured: "weight", "heavy", "heaviest" and "lightest" speak of one."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from retriever.lexicon.words import data_lines


class Measured(NamedTuple):
    quantity: str
    degree: int
    """1 for a word for more of it, -1 for less, 0 for a noun or plain adjective."""


@cache
def measure_words() -> dict[str, Measured]:
    return {
        word: Measured(line.split()[0], degree)
        for line in data_lines("quantities.txt")
        for words, degree in zip(line.split("|"), (0, 1, -1), strict=True)
        for word in words.split()
    }


def quantity_of(word: str) -> str | None:
    found = measure_words().get(word) or measure_words().get(word.removesuffix("s"))
    return found.quantity if found else None


def quantities_in(words: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(quantity_of, words)))
