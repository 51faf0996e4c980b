"""The sheets of cells that a file or a frame holds, before it is known what shape they have."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.books.ods import OdsBook
from indices.reading.books.pages import Book
from indices.reading.books.xls import XlsBook
from indices.reading.books.xlsx import XlsxBook
from indices.reading.cells import read_delimited
from indices.reading.coded import Codebook, is_coded
from indices.reading.columns import NO_COLUMN
from indices.reading.frames import read_parquet
from indices.reading.problems import Problems, shown
from indices.reading.records import cited, read_json, read_json_lines
from indices.reading.sheets import Sheet
from indices.tables.finding.files import stem_of
from indices.tables.finding.notes import listed

WORKBOOKS: dict[str | None, type[Book]] = {"xlsx": XlsxBook, "xls": XlsBook, "ods": OdsBook}


@dataclass(frozen=True)
class Opened:
    """A sheet whose first batch of rows has been read. The rest can be read once."""

    name: str
    """What it is called as a table."""
    first: Sheet
    rest: Iterator[Sheet]
    file_name: str | None = None
    """Of a workbook with only this sheet, which is all that its facts cite."""
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def batches(self) -> Iterator[Sheet]:
        return chain([self.first], self.rest)


def opened(name: str, source: str, batches: Iterator[Sheet], problems: Problems) -> Opened:
    if (first := next(batches, None)) is None or first.rows.is_empty():
        problems.stop_if_any()
        raise InputError(f"{source} is empty.")
    return Opened(name, first, batches)


def open_file(
    file: Path,
    source: str,
    kind: str | None,
    options: BuildOptions,
    problems: Problems,
    codebook: Callable[[Path], Codebook],
) -> list[Opened]:
    """`kind` is the file's format. One that is not known is taken for delimited text."""
    encoding, stem = options.encoding, stem_of(file)
    if kind == "unread":
        raise InputError(
            f"{file}: {file.suffix} files cannot be read. Save the table as .xlsx, .csv or .parquet."
        )
    if kind == "web page":
        raise InputError(f"{file} is a web page or XML. Open it in a spreadsheet and save it as .xlsx.")
    if kind in WORKBOOKS:
        return _open_workbook(WORKBOOKS[kind](file), file, source, options.sheets)
    if kind == "parquet":
        batches = read_parquet(file, source)
    elif kind == "json":
        lists = read_json(file, source, encoding, problems)
        return [opened(key or stem, cited(source, key), own, problems) for key, own in lists.items()]
    elif kind == "json lines":
        batches = read_json_lines(file, source, encoding, problems)
    elif not options.labels and file.is_file() and is_coded(file, encoding):
        codes, timed = codebook(file.parent), (options.time or "").lower() != NO_COLUMN
        one = opened(stem, source, codes.read(file, source, timed, problems), problems)
        return [Opened(stem, one.first, one.rest, labels=codes.labels)]
    else:
        batches = read_delimited(file, source, encoding, problems)
    return [opened(stem, source, batches, problems)]


def _open_workbook(book: Book, file: Path, source: str, wanted: Sequence[str]) -> list[Opened]:
    """The sheets with these names or numbers, or else the visible ones that hold anything."""
    sheets, hidden = [], []
    for title in _chosen(list(book.is_visible), wanted, file) if wanted else book.is_visible:
        batches = book.read(title, f"{source}[{title}]")
        if (first := next(batches, None)) is None or first.rows.is_empty():
            if wanted:
                raise InputError(f"{source}[{title}] is empty.")
        elif wanted or book.is_visible[title]:
            sheets.append(Opened(title.strip(), first, batches))
        else:
            hidden.append(shown(title))
    if hidden:
        warnings.warn(
            f"{source} hides {listed(hidden)}. To read a hidden sheet, name it with --sheet.", stacklevel=2
        )
    if not sheets:
        raise InputError(f"{source} is empty.")
    if len(sheets) == 1 and not wanted:
        return [Opened(stem_of(file), sheets[0].first, sheets[0].rest, source)]
    return sheets


def _chosen(titles: Sequence[str], wanted: Sequence[str], file: Path) -> list[str]:
    known = {str(at): title for at, title in enumerate(titles, 1)}
    known |= {title.strip().casefold(): title for title in titles}
    for name in wanted:
        if name.strip().casefold() not in known:
            raise InputError(f"{file} has no sheet {shown(name)}. It has {', '.join(map(shown, titles))}.")
    return list(dict.fromkeys(known[name.strip().casefold()] for name in wanted))
