"""Delimited text as rows of cells that know their physical lines.

A CSV reader will not do here: it loses line numbers, and a stray quote makes it swallow the rows that
follow. Here quotes are syntax only where they enclose a whole cell.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.lines import read_lines
from indices.reading.problems import Problems
from indices.reading.quoting import (
    INSIDE,
    cell_pattern,
    has_backslashes,
    join_lines,
    on_one_line,
    strict_pattern,
    unescaped,
)
from indices.reading.sheets import Sheet

_SEPARATORS = "\t|;,"
NO_SEPARATOR = "\x1e"
"""Stands for the separator of a file with one column."""
_SAMPLED_LINES = 200
_THREADS = 2
_FENCE = r"^```[a-z]*\s*$"
"""Around a table that was copied from Markdown."""
_WIDEST_PATTERN = 500


def _choose_separator(lines: list[str]) -> str:
    """The one that cuts the most lines into equally many cells. Names often hold commas, so those go last."""
    widths = {
        separator: [len(re.findall(cell_pattern(separator), line + separator)) for line in lines]
        for separator in _SEPARATORS
        if any(separator in line for line in lines)
    }

    def agreement(separator: str) -> tuple[int, bool]:
        counts = Counter(width for width in widths[separator] if width > 1)
        usual, count = max(counts.items(), key=lambda pair: pair[::-1], default=(1, 0))
        return counts.total() if separator == "\t" else count, usual > 2

    best = max(widths, key=agreement, default=NO_SEPARATOR)
    return NO_SEPARATOR if not widths or _is_one_column(lines, widths[best], best) else best


def _is_one_column(lines: list[str], widths: list[int], separator: str) -> bool:
    """Whether the separator is only punctuation. A table's rows are together, below any titles."""
    cut = [at for at, width in enumerate(widths) if width > 1]
    if not cut:
        return True
    if cut[0] == 0 or separator == "\t":
        return False
    is_scattered = 2 * len(cut) <= cut[-1] - cut[0] + 1 or (len(cut) == 1 and max(widths) == 2)
    is_prose = cut[0] == 1 and all(f"{separator} " in lines[at] and widths[at] == 2 for at in cut)
    are_numbers = all(re.fullmatch(r"\W*\d[\d.]*(,\d{3})*(,\d+|\.\d+)?\W*", lines[at]) for at in cut)
    return is_scattered or is_prose or (are_numbers and separator == ",")


class _Splitter:
    """Cuts the batches of one file's lines into cells. The first batch settles how."""

    def __init__(self, lines: pl.DataFrame, source: str, problems: Problems) -> None:
        sample = lines["text"].filter(lines["text"].str.contains(r"[^\s,;|]")).head(_SAMPLED_LINES)
        if sample.is_empty():
            raise InputError(f"{source} is empty.")
        separator = _choose_separator(on_one_line(sample.to_list()))
        self._source, self._problems, self._separator = source, problems, separator
        self._usual = max(sample.str.count_matches(separator, literal=True).mode())
        self._waiting, self._kept = lines.clear(), 0
        self._has_backslashes = has_backslashes(lines, separator)

    def whole_rows(self, lines: pl.DataFrame, is_last: bool) -> pl.DataFrame:
        """Takes the batches in order."""
        if self._has_backslashes:
            lines = lines.with_columns(unescaped(lines["text"]))
        lines = pl.concat([self._waiting, lines], rechunk=True)
        lines, self._waiting, unclosed = join_lines(lines, self._separator, self._usual, is_last)
        self._problems.add(self._source, unclosed, "a quote is opened and never closed")
        if not self._kept:
            # One cell past the widest of the first rows is enough to notice a row that is too long.
            widths = _split(lines.head(10 * _SAMPLED_LINES), self._separator)["cells"].list.len()
            self._kept = max(widths.filter(widths > 1).head(_SAMPLED_LINES), default=1)
        return lines

    def sheet(self, lines: pl.DataFrame) -> Sheet:
        """Polars splits the full rows whose quotes are standard, which is several times as fast."""
        texts, width = lines["text"], self._kept
        is_standard = texts.str.contains('"', literal=True)
        if width > _WIDEST_PATTERN or not is_standard.any():
            return self._sheet(lines)
        is_standard &= texts.str.contains(strict_pattern(self._separator, f"{{{width - 1}}}"))
        if not is_standard.any():
            return self._sheet(lines)
        standard, names = lines.filter(is_standard), [str(number) for number in range(width)]
        table = pl.read_csv(
            standard["text"].str.join("\n").item().encode(),
            has_header=False,
            separator=self._separator,
            schema=dict.fromkeys(names, pl.String),
        ).with_columns(standard["line"], past_the_end=pl.lit(""))
        rows = Sheet.of(self._source, table, [*map(pl.col, [*names, "past_the_end"])], pl.lit(width)).rows
        if not is_standard.all():
            rows = rows.merge_sorted(self._sheet(lines.filter(~is_standard)).rows, "line")
        return Sheet(self._source, rows, self._separator)

    def _sheet(self, lines: pl.DataFrame) -> Sheet:
        """Most lines have nothing to unquote, trim or compose, and take a faster way."""
        separator, names = self._separator, [str(number) for number in range(self._kept + 1)]
        pieces = lines["text"].str.splitn(separator, len(names)).struct.rename_fields(names).struct.unnest()
        is_rough = pieces[names[-1]].is_not_null() | lines["text"].str.contains(
            f"^$|(?:^|[{separator}])[' ]| (?:[{separator}]|$)|^[{separator}]|[^{separator} !#-~\u00a1-\u02ff]"
        )
        width = pl.sum_horizontal(pl.all().is_not_null()).cast(pl.Int32)
        plain = pieces.select(lines["line"].cast(pl.Int32), width.alias("width"), pl.all().fill_null(""))
        if not is_rough.any():
            return Sheet(self._source, plain, separator)
        cells = [pl.col("cells").list.get(number, null_on_oob=True) for number in range(self._kept)]
        cells.append(pl.col("cells").list.slice(self._kept).list.join(""))
        split = _split(lines.filter(is_rough), separator)
        rough = Sheet.of(self._source, split, cells, pl.col("cells").list.len()).rows
        return Sheet(self._source, pl.concat([plain.filter(~is_rough), rough]).sort("line"), separator)


def _split(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    has_quote = pl.col("text").str.contains('"', literal=True)
    cell = pl.element().str.strip_suffix(separator).str.strip_chars(" ")
    unquoted = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    quoted_cells = (
        (pl.col("text") + separator)
        .str.extract_all(cell_pattern(separator))
        .list.eval(pl.when(cell.str.contains(f'^"{INSIDE}"$')).then(unquoted).otherwise(cell))
    )
    plain = lines.filter(~has_quote).select("line", cells=pl.col("text").str.split(separator))
    return plain.merge_sorted(lines.filter(has_quote).select("line", cells=quoted_cells), "line")


def read_delimited(path: Path, source: str, encoding: str, problems: Problems) -> Iterator[Sheet]:
    """Reads a file in batches."""
    splitter, pending = None, deque[Future[Sheet]]()
    with ThreadPoolExecutor(_THREADS) as pool:
        for lines, following in pairwise(chain(read_lines(path, encoding), [None])):
            assert lines is not None
            lines = lines.remove(pl.col("text").str.contains(_FENCE))
            splitter = splitter or _Splitter(lines, source, problems)
            pending.append(pool.submit(splitter.sheet, splitter.whole_rows(lines, following is None)))
            while len(pending) > (0 if following is None else _THREADS):
                yield pending.popleft().result()
    if not splitter:
        raise InputError(f"{source} is empty.")


def read_sheet(path: Path, source: str, encoding: str, problems: Problems) -> Sheet:
    return Sheet.whole(read_delimited(path, source, encoding, problems))
