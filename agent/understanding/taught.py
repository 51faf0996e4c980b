"""Applies what an index was taught to a question, before any route reads it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from indices.glossary import Entry, key_of
from indices.text import fold
from indices.time.value import MONTH_NAMES, Time
from retriever.plan.printer import to_text
from retriever.timex.finder import find_times
from retriever.timex.fiscal import in_calendar_words

_LISTED = 60
_LINES = {
    "name": '"{words}" is a name for {meaning}',
    "phrase": '"{words}" means {meaning}',
    "inverse": '"A {words} B" means B {meaning} A',
    "wording": '"{words}" means "{meaning}"',
    "measure": "{words} is {meaning}",
    "fiscal year": "The fiscal year starts in {meaning}, and is named after the year in which it ends",
    "question": '"{words}" is answered by {meaning}',
}


class Rewritten(NamedTuple):
    text: str
    notes: list[str]
    """What was read as what."""


class Taught:
    def __init__(self, entries: Sequence[Entry], has_tables: bool) -> None:
        """The linker takes the names and phrases of a graph as they are. Those of tables are spelled out."""
        self.entries = entries
        kinds = ("wording", "measure", *(("name", "phrase") if has_tables else ()))
        spelled = sorted(
            (entry for entry in entries if entry.kind in kinds), key=lambda entry: -len(entry.words)
        )
        self._spelled = [(entry, _pattern(entry.words), _pattern(entry.meaning)) for entry in spelled]
        months = (MONTH_NAMES.index(entry.meaning) + 1 for entry in entries if entry.kind == "fiscal year")
        self.fiscal_start = next(months, None)
        """The month in which the fiscal year starts."""

    def rewritten(self, text: str, as_of: Time) -> Rewritten:
        """The text with taught words replaced by what they mean. Doing so again changes nothing."""
        changes = list(in_calendar_words(text, self.fiscal_start, as_of)) if self.fiscal_start else []
        taken = [found.span() for _, _, meaning in self._spelled for found in meaning.finditer(text)]
        for entry, words, _ in self._spelled:
            for found in words.finditer(text):
                start, end = found.span()
                is_meant = any(first <= start and end <= last for first, last in taken)
                overlaps = any(first < end and start < last for first, last, _ in changes)
                if not (is_meant or overlaps or _is_another_name(entry, found)):
                    changes.append((start, end, entry.meaning))
        notes = [f'"{text[start:end]}" was read as "{words}"' for start, end, words in sorted(changes)]
        for start, end, meant in sorted(changes, reverse=True):
            text = text[:start] + meant + text[end:]
        return Rewritten(text, list(dict.fromkeys(notes)))

    def confirmed(self, text: str, as_of: Time) -> str | None:
        """The plan or `SELECT` that was confirmed for this question, which has been rewritten."""
        for entry in self.entries:
            if entry.kind == "question":
                own = self.rewritten(entry.words, as_of).text
                if key_of(own) == key_of(text) and times_in(own, as_of) == entry.times:
                    return entry.meaning
        return None

    def lines(self, about: str = "") -> list[str]:
        """The entries in plain English, for a prompt. Of many, those that share most words with `about`."""
        words = set(fold(about).split())
        nearest = sorted(self.entries, key=lambda entry: -len(words.intersection(fold(entry.words).split())))
        kept = set(nearest[:_LISTED])
        return [line_of(entry) for entry in self.entries if entry in kept]


def language_of(query: str) -> Literal["plan", "sql"]:
    return "plan" if query.startswith("(") else "sql"


def line_of(entry: Entry) -> str:
    return _LINES[entry.kind].format(words=entry.words, meaning=entry.meaning)


def times_in(text: str, as_of: Time) -> tuple[str, ...]:
    return tuple(to_text(found.times) for found in find_times(text, as_of))


def _pattern(words: str) -> re.Pattern[str]:
    spaced = r"\s+".join(map(re.escape, words.split()))
    return re.compile(rf"(?<!\w){spaced}s?(?!\w)", re.I)


def _is_another_name(entry: Entry, found: re.Match[str]) -> bool:
    """A taught "margin" is not the first word of "Margin Call"."""
    return entry.words.islower() and found[0].istitle() and any(_words_beside(found))


def _words_beside(found: re.Match[str]) -> Iterator[bool]:
    before, after = found.string[: found.start()].split()[1:][-1:], found.string[found.end() :].split()[:1]
    return (word.istitle() for word in (*before, *after))
