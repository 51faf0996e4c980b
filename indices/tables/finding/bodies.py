"""The rows under a header that are not data: repeats of it, footnotes, section rows and bad rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from indices.reading.problems import Problems
from indices.reading.sheets import Sheet
from indices.tables.finding.headings import Header
from indices.tables.finding.kinds import ROWS_SAMPLED, Row, column, holds_values, is_value, is_word
from indices.tables.finding.notes import left_out, lines_named

SECTION = "section"
_MOST_FOOTNOTES = 60
_FOOTNOTE = re.compile(
    r"(data |foot)?(sources?|notes?)( \d+)?\s*:.*|[*†‡#©].*\w \w.*|\(\d+ rows?( affected)?\)",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Body:
    """The rows that are still taken for data, and notes on the others."""

    rows: pl.DataFrame
    """As in a `Sheet`."""
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return self.rows.columns[2:]

    def leave_out(self, which: pl.Expr | pl.Series, what: str) -> None:
        if not (found := self.rows.filter(which)).is_empty():
            self.notes += left_out(found, what)
            self.rows = self.rows.filter(~which)

    def sample(self) -> list[Row]:
        return _as_rows(self.rows.head(ROWS_SAMPLED))


def _as_rows(rows: pl.DataFrame) -> list[Row]:
    return [Row(line, width, cells) for line, width, *cells in rows.iter_rows()]


def drop_repeated_header(body: Body, header: Header) -> None:
    """A repeat may differ in a few cells. Numbers do not count, since data may equal them by chance."""
    repeats = []
    for row in header.rows:
        words = {str(at): cell for at, cell in enumerate(row.cells) if is_word(cell)}
        same = pl.sum_horizontal(pl.lit(0), *(pl.col(name) == cell for name, cell in words.items()))
        if len({*words.values()}) > 1:
            repeats.append(3 * same > 2 * len(words))
        if row.filled > 1:
            repeats.append(pl.all_horizontal(pl.col(str(at)) == cell for at, cell in enumerate(row.cells)))
    if repeats:
        body.leave_out(pl.any_horizontal(repeats), "a repeat of the headings")


def drop_footnotes(body: Body) -> None:
    """They are the last rows, from the first one on which they clearly start."""
    last, sample = _as_rows(body.rows.tail(_MOST_FOOTNOTES)), body.sample()
    fullest = max((row.filled for row in sample), default=0)
    start = None
    for at in reversed(range(1, len(last))):
        row = last[at]
        position, text = next((at, cell) for at, cell in enumerate(row.cells) if cell)
        above = [other for other in sample if other.line < row.line]
        is_lone = len({*row.cells} - {""}) == 1 and fullest > 1
        is_spaced = len(above) > 1 and above[0].next_line < above[1].line
        is_apart = last[at - 1].next_line < row.line and not is_spaced
        is_marked = _FOOTNOTE.fullmatch(text) and not any(
            map(_FOOTNOTE.fullmatch, column(above[:3], position))
        )
        if is_marked and (row.filled < fullest or is_apart or not any(map(is_value, row.cells))):
            start = row.line
        elif is_lone and is_word(text):
            if is_apart or row.filled > 2 or _is_out_of_place(text, column(above, position)):
                start = row.line
        elif 2 * row.filled > fullest or row.filled > 2:
            break
        elif is_apart and not any(map(is_value, row.cells[: position + 1])):
            start = row.line
    if start is not None:
        body.leave_out(pl.col("line") >= start, "a footnote")


def _is_out_of_place(text: str, others: Sequence[str]) -> bool:
    """Whether a word stands in a column of numbers, or a sentence in one of names."""
    usual = sorted(len(other.split()) for other in others)[len(others) * 3 // 4] if others else 0
    return holds_values(others) or len(text.split()) > 2 * usual + 2


def take_sections(body: Body, sheet: Sheet, width: int) -> pl.DataFrame | None:
    """Leaves out the rows that span the table. If they divide all of it, gives their `line` and text.

    A row with only its first cell filled may as well be a thing of which nothing more is known.
    """
    used = [name for name in body.columns[:width] if (body.rows[name] != "").any()]
    if len(used) < 2:
        return None
    first, others = pl.col(used[0]), [pl.col(name) for name in used[1:]]
    lone = body.rows.filter(first != "", *((cell == "") | (cell == first) for cell in others))
    lone = lone.filter(first.str.contains(r"\p{L}|^\d{4}"))
    if lone.is_empty():
        return None
    data = _as_rows(body.rows.filter(~pl.col("line").is_in(lone["line"].implode())).head(ROWS_SAMPLED))
    merged = [line for line, spans in sheet.merged.items() if any(2 * len(own) > len(used) for own in spans)]
    is_repeated = pl.sum_horizontal(cell != "" for cell in others) >= max(2, len(others) - 1)
    is_spanning = pl.col("line").is_in(merged) | (is_repeated & first.str.contains(r"\w{4}"))
    if holds_values(column(data, int(used[0]))):
        is_spanning |= first.str.contains(r"^\W*\p{L}{3}") & ~first.str.contains(r"\d")
    if _divide(lone, body.rows, data, len(used)):
        is_spanning = pl.lit(True)
    sections = lone.filter(is_spanning).select("line", first.alias(SECTION))
    if sections.is_empty() or not data:
        return None
    is_whole = sections["line"][0] == body.rows["line"][0] and sections.height > 1
    what = f"a section's heading, which is now the column {SECTION}" if is_whole else "spanning the table"
    body.leave_out(pl.col("line").is_in(sections["line"].implode()), what)
    return sections if is_whole else None


def _divide(lone: pl.DataFrame, rows: pl.DataFrame, data: Sequence[Row], width: int) -> bool:
    """Whether the lone cells open the table, each has rows under it, and those rows are well filled."""
    places = rows["line"].is_in(lone["line"].implode()).arg_true()
    sizes = places.append(pl.Series([rows.height], dtype=places.dtype)).diff().drop_nulls() - 1
    is_full = width > 2 and all(3 * row.filled >= 2 * width for row in data)
    is_cut = bool((lone["width"] == 1).all()) and all(row.width >= width for row in data)
    is_regular = (
        places[0] == 0 and len(places) > 1 and (sizes > 0).all() and sizes.sum() >= 2 * len(sizes) - 1
    )
    return is_regular and (is_full or is_cut)


def drop_bad_rows(body: Body, sheet: Sheet, width: int, problems: Problems) -> None:
    """A short row is padded, unless it seems to lack a cell before its end."""
    faults = {
        line: sheet.faults[line]
        for line in body.rows["line"].filter(body.rows["line"].is_in(list(sheet.faults)))
    }
    problems.add_lines(sheet.source, faults)
    is_bad = pl.col("line").is_in(list(faults))
    if sheet.separator:
        is_long = pl.any_horizontal(False, *(pl.col(name) != "" for name in body.columns[width:]))
        is_broken = _is_broken(body, width)
        count = pl.format(f"has {{}} cells instead of {width}", "width")
        advice = "; put quotes around a cell that holds the separator"
        problems.add(sheet.source, body.rows.filter(is_long), count + advice)
        problems.add(sheet.source, body.rows.filter(is_broken), count)
        is_bad |= is_long | is_broken
        padded = body.rows.filter(pl.col("width") < width, ~is_bad)["line"]
        if len(padded) and sheet.separator != "\t":
            body.notes.append(f"Took the cells missing from the end of {lines_named(padded)} for empty.")
    if body.rows.select(is_bad.any()).item():
        body.rows = body.rows.filter(~is_bad)


def _is_broken(body: Body, width: int) -> pl.Expr:
    """A short row whose last cell is not of its column's kind, or two that a line break made of one."""
    is_short = pl.col("width") < width
    if not body.rows.select(is_short.any()).item():
        return pl.lit(False)
    full = _as_rows(body.rows.filter(~is_short).head(ROWS_SAMPLED))
    halves = [(pl.col("width") + pl.col("width").shift(step) == width + 1) for step in (1, -1)]
    whole = body.rows.select((~is_short).mean()).item()
    broken = [half.fill_null(False) & pl.lit(whole > 0.5) & (pl.col("width") > 1) for half in halves]
    for at in range(width - 1):
        own, later = column(full, at), [column(full, after) for after in range(at + 1, width)]
        cell, is_last = pl.col(str(at)), pl.col("width") == at + 1
        if holds_values(own):
            fits = cell.str.contains(_shapes(own)) | ~cell.str.contains(_shapes(later[0]))
            broken.append(is_last & (cell != "") & ~fits)
        elif own and not any(map(is_value, own)) and any(map(holds_values, later)):
            broken.append(is_last & cell.str.contains(r"^\W*\d[\d\W]*$"))
    return is_short & pl.any_horizontal(False, *broken)


def _shapes(cells: Sequence[str]) -> str:
    """A pattern for cells with the same runs of digits, letters and signs as one of these."""
    runs = (re.findall(r"\d[\d.,]*|[^\W\d][^\d]*|.", cell) for cell in cells)
    shapes = {
        "".join(
            r"\d[\d.,]*" if run[0].isdigit() else r"\w\D*" if run[0].isalpha() else r"[\W_]" for run in own
        )
        for own in runs
    }
    return f"^(?:{'|'.join(sorted(shapes, key=len)[:20])})$"
