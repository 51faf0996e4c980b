"""Finds the cells of an index's tables that a text may name. It does not need the graph view."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import OSA

from indices.tables.sql import identifier, literal
from indices.text import fold
from retriever.lexicon.words import lemma

if TYPE_CHECKING:
    import polars as pl

    from indices.tables.store import Tables

_LONGEST_CELL = 200
_MOST_CELLS = 2_000_000
"""Of one column."""
_SHORTLIST = 400
_WORD = re.compile(r"[^\W_]+")
_SMALL_WORDS = frozenset({"the", "of", "a", "an", "and", "for", "in", "on", "to", "at", "s"})


@dataclass(frozen=True, slots=True)
class CellMention:
    """`start` and `end` are places in the text. `score` is 1 where it spells out the whole cell."""

    table: str
    column: str
    value: str
    rows: int
    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class _Word:
    folded: str
    start: int
    end: int
    spellings: frozenset[str]
    """The words of cells that it may stand for."""


class CellLinker:
    """Threads may share it. The distinct texts are read when they are first needed."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._lock = threading.Lock()
        self._loaded: tuple[pl.DataFrame, list[str]] | None = None

    def _cells(self) -> tuple[pl.DataFrame, list[str]]:
        """The cells, each with its words between spaces, and all the words that are made of letters."""
        import polars as pl

        with self._lock:
            if self._loaded is None:
                with self._tables.cursor() as cursor:
                    frames = [pl.DataFrame(cursor.sql(query)) for query in self._queries()]
                schema = {"table": pl.String, "column": pl.String, "value": pl.String, "rows": pl.Int64}
                cells = pl.concat([pl.DataFrame(schema=schema), *(own for own in frames if own.height)])
                plain = (
                    pl.col("value").str.to_lowercase().str.replace_all("[^a-z0-9]+", " ").str.strip_chars()
                )
                words = cells.select(plain).to_series()
                is_odd = cells["value"].str.contains("[^ -~]")
                words = words.scatter(is_odd.arg_true(), list(map(fold, cells["value"].filter(is_odd))))
                every = words.str.split(" ").explode().unique()
                vocabulary = every.filter(every.str.contains(r"^\p{L}{4,}$")).sort().to_list()
                self._loaded = cells.with_columns(words=" " + words + " "), vocabulary
            return self._loaded

    def _queries(self) -> Iterator[str]:
        for table in self._tables:
            for column, encoding in zip(table.meaning.columns, table.encodings, strict=True):
                if encoding.storage == "text" and not encoding.ambiguity:
                    name = identifier(column.name)
                    yield (
                        f'SELECT {literal(table.name)} AS "table", {literal(column.name)} AS "column", '
                        f"own.{name} AS value, count(*) AS rows FROM main.{identifier(table.name)} AS own "
                        f"WHERE length(own.{name}) <= {_LONGEST_CELL} GROUP BY 3 LIMIT {_MOST_CELLS}"
                    )

    def has_word(self, word: str) -> bool:
        """Whether a cell holds this folded word."""
        return bool(self._cells()[0]["words"].str.contains(f" {word} ", literal=True).any())

    def starting(self, start: str, limit: int) -> list[tuple[str, str]]:
        """The commonest cells with words that begin as this folded text, each with its column."""
        import polars as pl

        found = self._cells()[0].filter(pl.col("words").str.contains(f" {start}", literal=True))
        order = [~pl.col("words").str.starts_with(f" {start}"), -pl.col("rows"), "value"]
        return found.bottom_k(limit, by=order).sort(order).select("value", "column").rows()

    def link(self, text: str, limit: int = 50) -> list[CellMention]:
        """Best first. A cell is found by all or some of its words, by their plurals, or with a typo."""
        import polars as pl

        if not len(self._tables):
            return []
        cells, vocabulary = self._cells()
        words = list(_words(text, vocabulary))
        telling = [word for word in words if word.folded not in _SMALL_WORDS] or words
        patterns = [[f" {spelling} " for spelling in word.spellings] for word in telling]
        if not patterns:
            return []
        found = cells.filter(pl.col("words").str.contains_any([one for own in patterns for one in own]))
        if found.height > _SHORTLIST:
            shared = pl.sum_horizontal(pl.col("words").str.contains_any(own) for own in patterns)
            length = pl.col("words").str.count_matches(" ", literal=True) - 1
            found = found.top_k(_SHORTLIST, by=[shared * shared / length, "rows", "value", "table", "column"])
        mentions = [
            CellMention(table, column, value, rows, *match)
            for table, column, value, rows, own in found.iter_rows()
            for match in _matches(words, own.split())
        ]
        mentions.sort(
            key=lambda one: (-one.score, one.start - one.end, -one.rows, one.table, one.column, one.value)
        )
        return mentions[:limit]


def _words(text: str, vocabulary: Sequence[str]) -> Iterator[_Word]:
    for found in _WORD.finditer(text):
        for word in fold(found[0]).split():
            spellings = {word, lemma(word), f"{word}s", word.removesuffix("s") or word}
            if len(word) > 4 and word.isalpha():
                near = process.extract(
                    word, vocabulary, scorer=OSA.distance, score_cutoff=1 + len(word) // 10
                )
                spellings |= (
                    set() if any(not distance for _, distance, _ in near) else {own for own, _, _ in near}
                )
            yield _Word(word, found.start(), found.end(), frozenset(spellings))


def _matches(words: Sequence[_Word], cell: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    """The longest stretches of the text that hold only words of the cell, each with its score."""
    own, at = set(cell), 0
    telling = own - _SMALL_WORDS or own
    while at < len(words):
        end = at
        while end < len(words) and words[end].spellings & own:
            end += 1
        run, at = list(words[at:end]), end + 1
        whole = next(
            (first for first in range(len(run)) if [w.folded for w in run[first:][: len(cell)]] == cell), None
        )
        if whole is not None:
            yield run[whole].start, run[whole + len(cell) - 1].end, 1.0
        elif run := [word for word in run if word.spellings & telling]:
            covered = sum(any(word in one.spellings for one in run) for word in telling)
            is_spelled = all(word.folded in own for word in run)
            yield run[0].start, run[-1].end, round((0.95 if is_spelled else 0.85) * covered / len(telling), 3)
