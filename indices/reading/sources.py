"""What a user gives, as tables to read: files by their extension, workbooks' sheets, folders and frames."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.cells import read_delimited
from indices.reading.coded import Codebook, is_coded, split_files
from indices.reading.columns import NO_COLUMN
from indices.reading.frames import is_frame, read_frame, read_parquet
from indices.reading.lines import RDF_FORMATS, suffix_of
from indices.reading.problems import Problems
from indices.reading.records import read_json, read_json_lines
from indices.reading.sheets import Sheet
from indices.reading.workbooks import Workbook

_WORKBOOKS = (".xlsx", ".xlsm")
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".pdf", ".feather", ".arrow")


@dataclass(frozen=True)
class Table:
    name: str
    """How its rows are cited."""
    read: Callable[[], Iterator[Sheet]]
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def gather(
    inputs: Sequence[Any], options: BuildOptions, least: int, problems: Problems
) -> tuple[dict[str, Path], list[Table]]:
    """The RDF files by name, and the tables, whose rows have `least` cells or more."""
    if not inputs:
        raise InputError("No files were given to index. Give files, or --endpoint URL.")
    frames = [one for one in inputs if is_frame(one)]
    if strays := [one for one in inputs if not is_frame(one) and not isinstance(one, str | PathLike)]:
        raise InputError(f"A {type(strays[0]).__name__} is neither a path nor a Polars or pandas frame.")
    paths = [Path(one) for one in inputs if not is_frame(one)]
    files = list(
        dict.fromkeys(own for path in paths for own in (split_files(path) if path.is_dir() else [path]))
    )
    if options.sheets and not any(suffix_of(file) in _WORKBOOKS for file in files):
        raise InputError("--sheet goes with an .xlsx workbook.")
    counts = Counter(file.name for file in files)
    named = {file.name if counts[file.name] == 1 else str(file): file for file in files}
    rdf = {name: file for name, file in named.items() if suffix_of(file) in RDF_FORMATS}
    codebook = cache(lambda folder: Codebook(folder, options.encoding))
    tables = [
        table
        for name, file in named.items()
        if name not in rdf
        for table in _tables(file, name, options, least, problems, codebook)
    ]
    for number, frame in enumerate(frames, 1):
        name = "frame" if len(frames) == 1 else f"frame {number}"
        tables.append(Table(name, partial(read_frame, frame, name)))
    return rdf, tables


def _tables(
    file: Path,
    name: str,
    options: BuildOptions,
    least: int,
    problems: Problems,
    codebook: Callable[[Path], Codebook],
) -> list[Table]:
    suffix, encoding = suffix_of(file), options.encoding
    if suffix in _UNREAD:
        raise InputError(f"{file}: {suffix} files cannot be read. Save the table as .xlsx, .csv or .parquet.")
    if suffix in _WORKBOOKS:
        book = Workbook(file)
        titles = book.choose(options.sheets)
        names = [f"{name}[{title}]" if options.sheets else name for title in titles]
        return [
            Table(own, partial(book.read, one, own, problems)) for one, own in zip(titles, names, strict=True)
        ]
    if suffix in (".parquet", ".pq"):
        return [Table(name, partial(read_parquet, file, name))]
    if suffix in (".json", ".jsonl", ".ndjson"):
        read = read_json if suffix == ".json" else read_json_lines
        return [Table(name, partial(read, file, name, encoding, problems))]
    if not options.labels and file.is_file() and is_coded(file, encoding):
        codes, timed = codebook(file.parent), (options.time or "").lower() != NO_COLUMN
        return [Table(name, partial(codes.read, file, name, timed, problems), codes.labels)]
    return [Table(name, partial(read_delimited, file, name, encoding, least, problems))]
