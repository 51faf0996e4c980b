"""What a user gives, sorted into RDF files, files with one fact to a row, and tables."""

from __future__ import annotations

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.coded import Codebook
from indices.reading.frames import is_frame, read_frame
from indices.reading.headers import with_earlier_flags
from indices.reading.problems import Problems
from indices.reading.sheets import Sheet
from indices.reading.sources import Table
from indices.tables.content import RawTable
from indices.tables.finding.blocks import split_tables
from indices.tables.finding.databases.duckdb_files import read_duckdb
from indices.tables.finding.databases.sqlite_files import read_sqlite
from indices.tables.finding.databases.urls import is_url, read_url
from indices.tables.finding.date_parts import with_joined_date
from indices.tables.finding.files import format_of, named_files
from indices.tables.finding.headings import free_name
from indices.tables.finding.layout import table_of
from indices.tables.finding.notes import lines_named, listed
from indices.tables.finding.shapes import has_headings_of, is_long_form, is_prose
from indices.tables.finding.sheets import WORKBOOKS, Opened, open_file, opened
from indices.time.value import MONTH_NAMES

if TYPE_CHECKING:
    from indices.index import Index

_DATABASES = {"sqlite": read_sqlite, "duckdb": read_duckdb}
_PERIOD = re.compile("|".join([r"\d+", *(f"{name}|{name[:3]}" for name in MONTH_NAMES)]), re.IGNORECASE)


@dataclass(frozen=True)
class Sources:
    rdf: dict[str, Path] = field(default_factory=dict)
    """By the name under which each is cited."""
    facts: list[Table] = field(default_factory=list)
    """Each can be read once."""
    tables: list[RawTable] = field(default_factory=list)
    earlier_rdf: tuple[Mapping[str, tuple[int, int]], bytes] | None = None
    """The `blanks` and the quads by which to number blank nodes, if not those of the known index."""


def find_sources(
    inputs: Sequence[Any],
    options: BuildOptions,
    problems: Problems,
    progress: Progress,
    known: Index | None = None,
) -> Sources:
    """`inputs` are paths, database URLs and data frames. `known` is the index that they are to change.

    A table's bad rows are left out and added to `problems`, which the caller settles.
    """
    if not inputs:
        raise InputError("No files were given to index. Give files, or --endpoint URL.")
    frames = [one for one in inputs if is_frame(one)]
    if strays := [one for one in inputs if not is_frame(one) and not isinstance(one, str | PathLike)]:
        raise InputError(f"A {type(strays[0]).__name__} is neither a path nor a Polars or pandas frame.")
    places = [one for one in inputs if not is_frame(one)]
    files = named_files([Path(one) for one in places if not is_url(one)], options)
    formats = {name: format_of(file) for name, file in files.items()}
    if options.sheets and not WORKBOOKS.keys() & formats.values():
        raise InputError("--sheet goes with a workbook.")
    sorter = _Sorter(options, problems, progress, known)
    codebook = cache(lambda folder: Codebook(folder, options.encoding))
    for name, file in files.items():
        if (kind := formats[name]) == "rdf":
            sorter.found.rdf[name] = file
            continue
        progress(f"Reading {name}", 0, None)
        if kind in _DATABASES:
            sorter.add_tables(_DATABASES[kind](file, name, options.encoding))
        else:
            sorter.add_sheets(open_file(file, name, kind, options, problems, codebook), len(files) > 1)
    for url in dict.fromkeys(filter(is_url, places)):
        sorter.add_tables(read_url(str(url), options.encoding, progress))
    for number, frame in enumerate(frames, 1):
        name = "frame" if len(frames) == 1 else f"frame {number}"
        sorter.add_sheets([opened(name, name, read_frame(frame, name), problems)], False)
    return sorter.finished()


class _Sorter:
    def __init__(
        self, options: BuildOptions, problems: Problems, progress: Progress, known: Index | None
    ) -> None:
        self._options, self._problems, self._progress = options, problems, progress
        self._flags = known.table_flags if known else ()
        self._headings = [
            [*(column.name for column in table.meaning.columns), *table.meaning.ignore]
            for table in getattr(known, "tables", ())
        ]
        self._is_new = known is None
        self._prose: list[str] = []
        self.found = Sources()

    def add_sheets(self, sheets: Sequence[Opened], has_company: bool) -> None:
        """These are the sheets of one file, which `has_company` if there are other files."""
        for sheet in sheets:
            first = sheet.first
            is_known = any(has_headings_of(first, headings) for headings in self._headings)
            if not is_known and is_long_form(first, with_earlier_flags(first, self._options, self._flags)):
                name = sheet.file_name or first.source
                self.found.facts.append(
                    Table(name, partial(_fact_batches, sheet, name, self._problems), sheet.labels)
                )
            elif (
                (has_company or len(sheets) > 1)
                and not is_known
                and not self._options.sheets
                and is_prose(first)
            ):
                self._prose.append(first.source)
            else:
                whole = Sheet.whole(self._reported(sheet))
                for at, part in enumerate(split_tables(whole)):
                    is_expected = is_known and not at
                    table = table_of(part, sheet.name, self._options, is_expected, self._problems)
                    # A further column would give other ids to the events that format 1 made of these rows.
                    is_flat = not is_known and any(flags.is_wide for flags in self._flags)
                    self.add_tables([table if is_flat else with_joined_date(table)])

    def _reported(self, sheet: Opened) -> Iterator[Sheet]:
        count = 0
        for batch in sheet.batches():
            self._progress(f"Reading {batch.source}", count := count + batch.rows.height, None)
            yield batch

    def add_tables(self, tables: Sequence[RawTable]) -> None:
        """These are of one source, and their foreign keys name each other."""
        taken = {table.name.lower() for table in self.found.tables}
        names = {}
        for table in tables:
            names[table.name] = free_name(table.name, taken)
            taken.add(names[table.name].lower())
        for table in tables:
            keys = [key.model_copy(update={"table": names[key.table]}) for key in table.declared_foreign_keys]
            self.found.tables.append(
                replace(table, name=names[table.name], declared_foreign_keys=tuple(keys))
            )

    def finished(self) -> Sources:
        found = self.found
        for source in self._prose:
            warnings.warn(f"{source} holds notes and no table, so it was not read.", stacklevel=2)
        for names in _parts_of_one_table(found.tables) if self._is_new else ():
            advice = "To ask about them as one, index the first and `tkgqa add` the others."
            warnings.warn(
                f"{listed(names)} are separate tables with the same columns. {advice}", stacklevel=2
            )
        if not (found.rdf or found.facts or found.tables):
            raise InputError("Found no table. To read a sheet all the same, name it with --sheet.")
        if self._is_new and not (found.rdf or found.facts or any(t.cells.height for t in found.tables)):
            self._problems.stop_if_any()
            raise InputError(f"{found.tables[0].source} has a header and no rows.")
        return found


def _parts_of_one_table(tables: Sequence[RawTable]) -> list[list[str]]:
    """Tables with equal headings, whose names differ only in a period: `sales 2023`, `sales 2024`."""
    groups = defaultdict(list)
    for table in tables:
        groups[_PERIOD.sub("", table.name), table.headings].append(table.name)
    return [names for names in groups.values() if len(names) > 1]


def _fact_batches(sheet: Opened, source: str, problems: Problems) -> Iterator[Sheet]:
    if hidden := sheet.first.hidden:
        warnings.warn(f"{source}: read {lines_named(hidden)}, which the workbook hides.", stacklevel=2)
    problems.add_lines(source, {**sheet.first.faults, **sheet.first.errors})
    return (replace(batch, source=source) for batch in sheet.batches())
