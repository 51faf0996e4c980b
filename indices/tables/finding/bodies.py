"""The rows under a header that are not data: descriptions, repeats of it, footnotes and section rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from indices.reading.sheets import Sheet
from indices.tables.finding.headings import Header
from indices.tables.finding.kinds import (
    ROWS_SAMPLED,
    Row,
    column,
    holds_values,
    is_period,
    is_value,
    is_word,
    value_columns,
)
from indices.tables.finding.notes import left_out

SECTION = "section"
_AS_SECTION = f"a section's heading, which is now the column {SECTION}"
_MOST_DESCRIPTIONS = 15
_MOST_FOOTNOTES = 60
_FURNITURE = r":?[-=_][-+=_ ]+[-=_]:?|(?i:page [0-9]+(?: ?(?:of|/) ?[0-9]+)?)"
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
    sections: list[pl.DataFrame] = field(default_factory=list)
    """For each level of sections, the `line` on which each starts and its name."""
    totals: list[pl.DataFrame] = field(default_factory=list)
    """The rows that were left out as totals."""

    @property
    def columns(self) -> list[str]:
        return self.rows.columns[2:]

    def leave_out_totals(self, lines: pl.Series) -> None:
        if len(lines):
            is_total = pl.col("line").is_in(lines.implode())
            self.totals.append(self.rows.filter(is_total))
            self.leave_out(is_total, "a total")

    def leave_out(self, which: pl.Expr | pl.Series, what: str) -> None:
        if not (found := self.rows.filter(which)).is_empty():
            self.notes += left_out(found, what)
            self.rows = self.rows.filter(~which)

    def sample(self) -> list[Row]:
        return as_rows(self.rows.head(ROWS_SAMPLED))


def as_rows(rows: pl.DataFrame) -> list[Row]:
    return [Row(line, width, cells) for line, width, *cells in rows.iter_rows()]


def drop_page_furniture(body: Body) -> None:
    """Ruled lines and page numbers, from Markdown, a database's console or a printed report."""
    opening = pl.any_horizontal(pl.col(body.columns[:2]).str.contains(f"^(?:{_FURNITURE})$"))
    is_all = pl.all_horizontal(pl.col(body.columns).str.contains(f"^(?:{_FURNITURE})?$"))
    if len(lines := body.rows.filter(opening).filter(is_all)["line"]):
        body.leave_out(pl.col("line").is_in(lines.implode()), "a ruled line or a page number")


def drop_descriptions(body: Body, header: Header) -> None:
    """The first rows may say more about each column: its full name, its source or a survey's question."""
    sample = body.sample()
    dated = next((at for at, row in enumerate(sample[:_MOST_DESCRIPTIONS]) if is_period(row.cells[0])), 0)
    is_series = len(sample) > dated + 4 and all(is_period(row.cells[0]) for row in sample[dated:])
    count = dated if is_series and dated > 2 and all(row.may_be_headings for row in sample[:dated]) else 0
    typed = value_columns(sample[2:])
    is_coded = len(typed) > 1 and not any(" " in header.headings[at] for at in typed)
    for at, row in enumerate(sample[:2] if is_coded and not count else ()):
        words = {row.cells[own] for own in typed if row.cells[own] not in column(sample[at + 1 :], own)}
        if count == at and len(words) == len(typed) and all(re.match(r"\D+ \D|\{", word) for word in words):
            count += 1
    if count:
        body.leave_out(pl.col("line") <= sample[count - 1].line, "a description of the columns")


def drop_repeated_header(body: Body, header: Header, title: Row | None) -> None:
    """A repeat may differ in a few cells. Numbers do not count, since data may equal them by chance.

    `title` is the row above the header. If each repeat has one too, they name sections.
    """
    repeats = []
    for row in header.rows:
        words = {str(at): cell for at, cell in enumerate(row.cells) if is_word(cell)}
        same = pl.sum_horizontal(pl.lit(0), *(pl.col(name) == cell for name, cell in words.items()))
        if len({*words.values()}) > 1:
            repeats.append(3 * same > 2 * len(words))
        if row.filled > 1:
            repeats.append(pl.all_horizontal(pl.col(str(at)) == cell for at, cell in enumerate(row.cells)))
    if not repeats or not (is_repeat := body.rows.select(pl.any_horizontal(repeats)).to_series()).any():
        return
    is_above = is_repeat.shift(-1, fill_value=False) & ~is_repeat
    titles = [title, *as_rows(body.rows.filter(is_above))] if title else []
    names = [next(filter(None, row.cells)) for row in titles if row.filled == 1]
    lines = body.rows["line"].filter(is_repeat)
    if len(titles) == len({*names}) > 1 and header.rows[-1].filled > 1:
        starts = pl.Series("line", [row.line for row in titles], pl.Int32)
        body.sections.append(pl.DataFrame([starts, pl.Series(SECTION, names)]))
        body.leave_out(is_above, _AS_SECTION)
    body.leave_out(pl.col("line").is_in(lines.implode()), "a repeat of the headings")


def drop_footnotes(body: Body) -> None:
    """They are the last rows, from the first one on which they clearly start."""
    last, sample = as_rows(body.rows.tail(_MOST_FOOTNOTES)), body.sample()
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


def take_sections(body: Body, sheet: Sheet, width: int) -> None:
    """Leaves out the rows that span the table. If they divide all of it, they name its sections.

    A row with only its first cell filled may as well be a thing of which nothing more is known.
    """
    used = [name for name in body.columns[:width] if (body.rows[name] != "").any()]
    if len(used) < 2:
        return
    first, others = pl.col(used[0]), [pl.col(name) for name in used[1:]]
    lone = body.rows.filter(first != "", *((cell == "") | (cell == first) for cell in others))
    lone = lone.filter(first.str.contains(r"\p{L}|^\d{4}"))
    if lone.is_empty():
        return
    data = as_rows(body.rows.filter(~pl.col("line").is_in(lone["line"].implode())).head(ROWS_SAMPLED))
    merged = [line for line, spans in sheet.merged.items() if any(2 * len(own) > len(used) for own in spans)]
    is_repeated = pl.sum_horizontal(cell != "" for cell in others) >= max(2, len(others) - 1)
    is_spanning = pl.col("line").is_in(merged) | (is_repeated & first.str.contains(r"\w{4}"))
    if holds_values(column(data, int(used[0]))):
        is_spanning |= first.str.contains(r"^\W*\p{L}{3}") & ~first.str.contains(r"\d")
    # An accounting report keeps its first column for the names of its sections, and for their totals.
    is_kept_free = all(not (own := row.cells[int(used[0])]) or "total" in own.lower() for row in data)
    if is_kept_free or _divide(lone, body.rows, data, len(used)):
        is_spanning = pl.lit(True)
    sections = lone.filter(is_spanning).select("line", first.alias(SECTION))
    if sections.is_empty() or not data:
        return
    is_whole = sections["line"][0] == body.rows["line"][0] and sections.height > 1
    body.sections += [sections] * is_whole
    what = _AS_SECTION if is_whole else "spanning the table"
    body.leave_out(pl.col("line").is_in(sections["line"].implode()), what)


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
