"""Delimited text as rows of cells that know their physical lines.

A CSV reader will not do here: it loses line numbers, and a stray quote makes it swallow the rows that
follow. Here quotes are syntax only where they enclose a whole cell.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.lines import read_lines
from indices.reading.problems import Problems

_SEPARATORS = "\t|;,"
_SAMPLED_LINES = 200
_FORMULA = r"'*\s*[=+\-@＝＋－＠]"
_BLANKS = " \t\n\r\f\v\u00a0\u2009\u200b\u202f\u3000\ufeff"
_INSIDE = '(?:[^"]|"")*'


@dataclass(frozen=True)
class Sheet:
    """`rows` has `line`, `width` (cells written) and one column of trimmed cells each for "0", "1"..."""

    source: str
    separator: str
    rows: pl.DataFrame

    @property
    def columns(self) -> list[str]:
        return self.rows.columns[2:]

    def first_rows(self, count: int) -> list[tuple[int, list[str]]]:
        return [(line, cells[:width]) for line, width, *cells in self.rows.head(count).iter_rows()]


def _cell_pattern(separator: str) -> str:
    """A cell and the separator after it."""
    return f' *"{_INSIDE}" *[{separator}]|[^{separator}]*[{separator}]'


def _choose_separator(lines: list[str], least: int) -> str | None:
    """The one that cuts the most lines into equally many cells. Names often hold commas, so those go last."""

    def agreement(separator: str) -> int:
        widths = [len(re.findall(_cell_pattern(separator), line + separator)) for line in lines]
        counts = Counter(width for width in widths if width >= least)
        return counts.total() if separator == "\t" else max(counts.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else None


def _leaves_quote_open(text: str, separator: str) -> bool:
    cells = re.findall(_cell_pattern(separator), text + separator)
    return any(re.fullmatch(f' *"{_INSIDE}', cell) for cell in cells)


def _closing_line(texts: pl.Series, opening: int, separator: str) -> int | None:
    """The position of the line that ends a row whose first line leaves a quote open."""
    for position in range(opening + 1, len(texts)):
        if re.fullmatch(_INSIDE, texts[position]):
            continue
        closed = re.fullmatch(f'{_INSIDE}" *(?:[{separator}](.*))?', texts[position])
        if not closed:
            return None
        if not _leaves_quote_open(closed[1] or "", separator):
            return position
    return None


def _join_quoted_lines(lines: pl.DataFrame, separator: str, source: str, problems: Problems) -> pl.DataFrame:
    """Makes one row of the lines that a quoted cell spans."""
    cells = (pl.col("text") + separator).str.extract_all(_cell_pattern(separator))
    is_open = cells.list.eval(pl.element().str.contains(f'^ *"{_INSIDE}$')).list.any()
    texts = lines["text"]
    usual = texts.head(_SAMPLED_LINES).str.count_matches(separator, literal=True).mode().max()
    # Tab- and pipe-separated files are often written with no quoting at all.
    may_be_unquoted = separator in "\t|"
    joined: dict[int, str] = {}
    dropped: list[int] = []
    unclosed: list[int] = []
    for line in lines.filter(pl.col("text").str.contains('"', literal=True)).filter(is_open)["line"]:
        if dropped and line <= dropped[-1]:
            continue
        last = _closing_line(texts, line - 1, separator)
        spanned = texts[line - 1 : (last or 0) + 1]
        if may_be_unquoted and all(text.count(separator) == usual for text in spanned if text):
            continue
        if last is None:
            unclosed.append(line)
        else:
            joined[line] = "\n".join(spanned)
            dropped += range(line + 1, last + 2)
    problems.add(source, lines.filter(pl.col("line").is_in(unclosed)), "a quote is opened and never closed")
    if joined:
        lines = lines.with_columns(
            texts.clone().scatter([line - 1 for line in joined], list(joined.values()))
        )
    return lines.filter(~pl.col("line").is_in(dropped + unclosed))


def _split(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    has_quote = pl.col("text").str.contains('"', literal=True)
    cell = pl.element().str.strip_suffix(separator).str.strip_chars(" ")
    unquoted = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    quoted_cells = (
        (pl.col("text") + separator)
        .str.extract_all(_cell_pattern(separator))
        .list.eval(pl.when(cell.str.contains(f'^"{_INSIDE}"$')).then(unquoted).otherwise(cell))
    )
    plain = lines.filter(~has_quote).select("line", cells=pl.col("text").str.split(separator))
    return plain.merge_sorted(lines.filter(has_quote).select("line", cells=quoted_cells), "line")


def inert(cell: pl.Expr) -> pl.Expr:
    """With an apostrophe before what a spreadsheet would run as a formula. `read_sheet` takes it off."""
    is_formula = cell.str.contains(f"^{_FORMULA}") & ~cell.str.contains(r"^-\d[\d.:TQX-]*$")
    return pl.when(is_formula).then("'" + cell).otherwise(cell)


def read_sheet(path: Path, source: str, encoding: str, least: int, problems: Problems) -> Sheet:
    """Reads a file whose rows have `least` cells or more. Rows with nothing in them are left out."""
    lines = read_lines(path, encoding)
    sample = lines["text"].filter(lines["text"].str.contains(r"[^\s,;|]")).head(_SAMPLED_LINES).to_list()
    if not sample:
        raise InputError(f"{source} is empty.")
    separator = _choose_separator(sample, least)
    if separator is None:
        raise InputError(
            f"{source} has no row of {least} cells separated by commas, tabs, pipes or semicolons."
        )
    split = _split(_join_quoted_lines(lines, separator, source, problems), separator)
    width = pl.col("cells").list.len()
    # One cell past the widest of the first rows is enough to notice a row that is too long.
    kept = split.filter(width >= least).head(_SAMPLED_LINES).select(width.max()).item() or least
    cells = [pl.col("cells").list.get(number, null_on_oob=True).fill_null("") for number in range(kept)]
    cells.append(pl.col("cells").list.slice(kept).list.join(""))
    cells = [cell.str.strip_chars(_BLANKS).str.replace(f"^'({_FORMULA})", "$1") for cell in cells]
    rows = split.select(
        "line", width.alias("width"), *(cell.alias(str(number)) for number, cell in enumerate(cells))
    )
    return Sheet(source, separator, rows.filter(pl.any_horizontal(pl.exclude("line", "width") != "")))
