"""Checks a summary: a sentence stays only if it cites facts, and they hold its names and dates."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent.answering.wording import fact_line
from agent.routes.read.prompt import Sheet
from agent.routes.read.reply import CITATION, citations
from indices.text import fold
from indices.time.parsing import parse_time
from indices.time.value import MONTH_NAMES, Time
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import other_names, word_set
from retriever.linking.tokens import Token, tokenize
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.result import Evidence
from retriever.timex.finder import find_times

_SENTENCE_END = re.compile(r"(?<=\])[.!?]*\s+(?![\[a-z,;(])|(?<=[a-z0-9)]{3}[.!?])\s+(?![\[a-z])|\n+")
_NUMBER = re.compile(r"0*(\d+)(?:st|nd|rd|th)?")
_CLOSED = re.compile(r"[.!?]\s*(\[[\d, ]+\]\s*)*$")
_OPENERS = word_set(
    "later earlier then next first last finally overall meanwhile afterwards afterward subsequently however "
    "also both relations ties throughout initially eventually early late soon still despite"
)


class Summary(NamedTuple):
    """The text's citations are positions in `rows`, from 1."""

    text: str
    rows: list[int]
    dropped: int


def check_summary(text: str, sheet: Sheet, as_of: Time) -> Summary:
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    kept = [sentence for sentence in dict.fromkeys(sentences) if _is_backed(sentence, sheet, as_of)]
    numbers = sorted(citations(" ".join(kept)))

    def renumbered(found: re.Match[str]) -> str:
        return "".join(f"[{numbers.index(number) + 1}]" for number in citations(found[0]))

    closed = (sentence if _CLOSED.search(sentence) else f"{sentence}." for sentence in kept)
    rows = [sheet.rows[number - 1] for number in numbers]
    return Summary(CITATION.sub(renumbered, " ".join(closed)), rows, len(set(sentences)) - len(kept))


def _is_backed(sentence: str, sheet: Sheet, as_of: Time) -> bool:
    numbers = citations(sentence)
    if not numbers or not all(1 <= number <= len(sheet.facts) for number in numbers):
        return False
    facts = [sheet.facts[number - 1] for number in numbers]
    prose = CITATION.sub("", sentence)
    words = {word for fact in facts for word in fold(fact_line(fact)).split()}
    # A day with no year is not found as a time, so its words are checked as names and numbers are.
    for time in (parse_time(time) for fact in facts for time in (fact.start, fact.end) if time):
        _, month, day = time.calendar
        words |= {MONTH_NAMES[month - 1].lower(), str(day)}
    for found in reversed(find_times(prose, as_of, None, "UTC")):
        dates = [node.time for node in walk(found.times) if isinstance(node, n.Date)]
        in_a_name = any(prose[found.value_start : found.end] in f"{f.subject} {f.object}" for f in facts)
        if not in_a_name and not all(_is_dated(date, facts) for date in dates):
            return False
        prose = prose[: found.start] + prose[found.end :]
    tokens = tokenize(prose)
    return any(token.content for token in tokens) and not any(_is_foreign(token, words) for token in tokens)


def _is_dated(date: Time, facts: Sequence[Evidence]) -> bool:
    for fact in facts:
        start, end = (parse_time(time) if time else None for time in (fact.start, fact.end))
        low, high = start or end, end or start
        if low and high and low.lo < date.hi and (fact.ongoing or date.lo < high.hi):
            return True
    return False


def _is_foreign(token: Token, words: set[str]) -> bool:
    """Whether it is a name or a number that the facts lack."""
    if token.folded in words or not (token.content or token.text in MONTH_NAMES):
        return False
    if number := _NUMBER.fullmatch(token.folded):
        return number[1] not in words
    if not token.text[0].isupper() and token.text.lower() != token.text.upper():
        return False
    if any(set(meant) <= words for meant in other_names().get((token.word,), ())):
        return False
    return token.case not in ("initial", "flat") or not _is_ordinary(token)


def _is_ordinary(token: Token) -> bool:
    return token.word in _OPENERS or token.lemma in known_lemmas()
