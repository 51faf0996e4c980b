"""Quotes in delimited text, and the rows that they carry over several lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

_MOST_LINES_IN_A_CELL = 10_000
_OFTEN_UNQUOTED = "\t|"
"""With these separators, files are often written with no quoting at all."""
INSIDE = '(?:[^"]|"")*'


def cell_pattern(separator: str) -> str:
    """A cell and the separator after it."""
    return f' *"{INSIDE}" *[{separator}]|[^{separator}]*[{separator}]'


def strict_pattern(separator: str, repeats: str = "*") -> str:
    """A whole row in which every quote is where the CSV standard puts it."""
    cell = f'(?:"{INSIDE}"|[^"{separator}\n]*)'
    return f"^{cell}(?:[{separator}]{cell}){repeats}$"


def on_one_line(lines: Sequence[str]) -> list[str]:
    """Roughly a line for each row, before the separator is known: quoted cells lose their line breaks."""
    quoted = re.compile(rf'(?:^|(?<=[,;|\t]))"{INSIDE}"(?=$|[,;|\t])', re.MULTILINE)
    return quoted.sub(lambda cell: cell[0].replace("\n", " "), "\n".join(lines)).split("\n")


def unescaped(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many({'\\"': '""', "\\\\": "\\"})


def has_backslashes(lines: pl.DataFrame, separator: str) -> bool:
    """MySQL and some scripts put a backslash before a quote inside quotes, where the standard doubles it."""
    texts, strict = lines["text"], strict_pattern(separator)
    escaped = texts.filter(texts.str.contains('\\"', literal=True))
    if escaped.str.contains(strict).all() or not unescaped(escaped).str.contains(strict).all():
        return False
    # Those lines may be parts of a cell with line breaks.
    standard = _join_standard(lines, separator, False)
    return standard is None or standard.waiting["text"].head(1).is_in(escaped.implode()).any()


class Joined(NamedTuple):
    """Each has the columns `line` and `text`."""

    rows: pl.DataFrame
    waiting: pl.DataFrame
    """The last lines, whose row may go on in the next batch."""
    unclosed: pl.DataFrame


def join_lines(lines: pl.DataFrame, separator: str, usual: int, is_last: bool) -> Joined:
    """Makes one row of the lines that a quoted cell spans. A line has `usual` separators."""
    texts = lines["text"]
    is_odd = texts.str.contains('"', literal=True)
    if is_odd.any():
        is_odd &= ~texts.str.contains(strict_pattern(separator))
    if not is_odd.any():
        return Joined(lines, lines.clear(), lines.clear())
    standard = None if separator in _OFTEN_UNQUOTED else _join_standard(lines, separator, is_last)
    return standard or _join_one_by_one(lines, is_odd, separator, usual, is_last)


def _join_standard(lines: pl.DataFrame, separator: str, is_last: bool) -> Joined | None:
    """If no quote is out of place, a row ends wherever their count is even."""
    ends_row = lines["text"].str.count_matches('"', literal=True).cum_sum() % 2 == 0
    if not ends_row.any() or (is_last and not ends_row[-1]):
        return None
    end = ends_row.arg_true()[-1] + 1
    row = ends_row[:end].shift(fill_value=False).cum_sum().alias("row")
    rows = lines[:end].group_by(row, maintain_order=True)
    joined = rows.agg(pl.col("line").first(), pl.col("text").str.join("\n"), pl.len())
    is_long = (joined["len"] > _MOST_LINES_IN_A_CELL).any() or lines.height - end > _MOST_LINES_IN_A_CELL
    if is_long or not joined["text"].str.contains(strict_pattern(separator)).all():
        return None
    return Joined(joined.select("line", "text"), lines[end:], lines.clear())


def _join_one_by_one(
    lines: pl.DataFrame, is_odd: pl.Series, separator: str, usual: int, is_last: bool
) -> Joined:
    cells = (pl.col("text") + separator).str.extract_all(cell_pattern(separator))
    is_open = cells.list.eval(pl.element().str.contains(f'^ *"{INSIDE}$')).list.any()
    texts, end = lines["text"].to_list(), lines.height
    quoted = lines["text"].str.contains('"', literal=True).arg_true().to_list()
    joined: dict[int, str] = {}
    dropped: list[int] = []
    unclosed: list[int] = []
    for first in lines.with_row_index().filter(is_odd).filter(is_open)["index"]:
        if dropped and first <= dropped[-1]:
            continue
        last = _closing_line(texts, quoted, first, separator)
        if last == len(texts) and not is_last:
            end = first
            break
        last = None if last == len(texts) else last
        spanned = texts[first : (last or first) + 1]
        if separator in _OFTEN_UNQUOTED and all(text.count(separator) == usual for text in spanned if text):
            continue
        if last is None:
            unclosed.append(first)
        else:
            joined[first] = "\n".join(spanned)
            dropped += range(first + 1, last + 1)
    rows = (
        lines.with_columns(lines["text"].clone().scatter(list(joined), list(joined.values())))
        if joined
        else lines
    )
    rows = rows[:end].remove(pl.int_range(pl.len()).is_in(dropped + unclosed))
    return Joined(rows, lines[end:], lines.gather(unclosed))


def _closing_line(texts: Sequence[str], quoted: Sequence[int], opening: int, separator: str) -> int | None:
    """The position of the line that ends a row whose first line leaves a quote open.

    It is past the last if the lines run out first. `quoted` has the positions of the lines with a quote.
    """
    limit = opening + _MOST_LINES_IN_A_CELL
    for at in map(quoted.__getitem__, range(bisect_right(quoted, opening), bisect_right(quoted, limit))):
        if re.fullmatch(INSIDE, texts[at]):
            continue
        closed = re.fullmatch(f'{INSIDE}" *(?:[{separator}](.*))?', texts[at])
        if not closed:
            return None
        rest = re.findall(cell_pattern(separator), (closed[1] or "") + separator)
        if not any(re.fullmatch(f' *"{INSIDE}', cell) for cell in rest):
            return at
    return len(texts) if len(texts) <= limit else None
