"""Word classes and word forms."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

from indices.text import fold

DATA = Path(__file__).parent / "data"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = word_set("be is are was were been being am")
DO = word_set("do does did")
HAVE = word_set("have has had having")
MODALS = word_set("can could would will should might may shall must")
AUXILIARIES = BE | DO | HAVE | MODALS
DETERMINERS = word_set("the a an any some all each every this that these those")
PREPOSITIONS = word_set(
    "of in on at to for from by with against about as into onto over under up out off down through"
    " towards toward upon within between among across away back via"
)
QUESTION_WORDS = word_set("who whom whose what which when where how why")
PRONOUNS = word_set("he him his she her hers it its they them their theirs there")
POSSESSIVES = word_set("his her its their")
FUNCTION_WORDS = (
    AUXILIARIES
    | DETERMINERS
    | PREPOSITIONS
    | QUESTION_WORDS
    | PRONOUNS
    | word_set("'s and or but nor not i me my we us our you your so if than then too please")
)

LIGHT_VERBS = word_set(
    "get take go come make give put see bring turn set keep pay hold use engage carry conduct issue"
    " express provide perform stage"
)
"""Verbs that leave most of the meaning to the word after them."""

_AGENT_ENDING = re.compile(r"(?<=\w{3})(?:ership|orship|ship|er|or|ist)$")
_PLURAL_ENDINGS = ("s", "men", "children", "people", "a", "i")
_DOUBLED = re.compile(r"(\w)\1$|e$")
_local = threading.local()


def data_lines(name: str) -> Iterator[str]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return (line for line in lines if line.strip() and not line.startswith("#"))


@cache
def irregular_forms() -> dict[str, str]:
    rows = [line.split() for line in data_lines("irregular.txt")]
    return {form: base for base, *forms in rows for form in forms}


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """What the inflections of a word share: `wrote`, `writes` and `writing` give one stem."""
    # A stemmer keeps state while it works, so each thread has its own.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(irregular_forms().get(word, word)))


@lru_cache(maxsize=200_000)
def lemma(word: str) -> str:
    """Like `stem`, but a noun for the doer stays apart from its verb: `employer` is not `employ`."""
    doer = re.fullmatch(r"(\w{3,}(?:er|or|ee|ant|ent|ive))s?", word)
    return doer[1] if doer and word not in irregular_forms() else stem(word)


@lru_cache(maxsize=200_000)
def root(word: str) -> str:
    """What a family of words shares: `win`, `won` and `winners` give one root."""
    return _DOUBLED.sub(lambda ending: ending[1] or "", _AGENT_ENDING.sub("", stem(word)))


def is_participle(word: str) -> bool:
    return word.endswith("ed") or (word in irregular_forms() and not word.endswith(_PLURAL_ENDINGS))


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    table: dict[str, frozenset[str]] = {}
    for line in data_lines("synonyms.txt"):
        group = frozenset(map(root, fold(line).split()))
        table.update({word: table.get(word, group) | group for word in group})
    return table


def synonyms(word_root: str) -> frozenset[str]:
    """The roots of the words that may stand for a word."""
    return _synonyms().get(word_root, frozenset())


@cache
def other_names() -> dict[tuple[str, ...], list[tuple[str, ...]]]:
    """Demonyms, abbreviations and nicknames, each with the words that it may stand for."""
    table: dict[tuple[str, ...], list[tuple[str, ...]]] = {}

    def add(written: str, meant: str) -> None:
        table.setdefault(tuple(fold(written).split()), []).append(tuple(fold(meant).split()))

    for line in data_lines("demonyms.txt"):
        place, _, others = line.partition(":")
        for other in others.split(","):
            add(other, place)
            add(place, other)
    for line in data_lines("short_forms.txt"):
        short, _, longs = line.partition(":")
        for long in longs.split(","):
            add(short, long)
            add(long, short)
    return table
