"""The files that a user means by a list of files and folders, and the format of each."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.coded import name_files, split_files
from indices.reading.lines import RDF_FORMATS, suffix_of, unreadable
from indices.tables.finding.notes import listed

_SUFFIXES = {
    "delimited": ".csv .tsv .tab .psv .txt",
    "xlsx": ".xlsx .xlsm",
    "xls": ".xls",
    "ods": ".ods",
    "parquet": ".parquet .pq",
    "json": ".json",
    "json lines": ".jsonl .ndjson",
    "sqlite": ".sqlite .sqlite3 .db .db3",
    "duckdb": ".duckdb .ddb",
    "rdf": " ".join(RDF_FORMATS),
    "unread": ".xlsb .numbers .zip .pdf .feather .arrow .mdb .accdb .sql .doc .docx",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_ABOUT_THE_DATA = re.compile(
    r"(read[ _-]?me|licen[sc]e|copying|changelog|citation)([^a-z].*)?|"
    r"(notice|datapackage|dataset-metadata)\..*"
)
_XLS_STARTS = (b"\xd0\xcf\x11\xe0", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")
_HIDDEN = (".", "~$", "__")
"""How the names of hidden files, an open workbook's lock and an archive's leftovers start."""


def format_of(file: Path) -> str | None:
    """A database is known by its first bytes, since it may have any name. Other files go by their suffix."""
    try:
        with file.open("rb") as opened:
            # What is read from a pipe is gone.
            start = opened.read(16) if opened.seekable() else b""
    except OSError as error:
        raise unreadable(file, error) from error
    if start == b"SQLite format 3\0":
        return "sqlite"
    # Web sites often give this suffix to whatever a spreadsheet can open.
    if file.suffix.lower() == ".xls" and start and not start.startswith(_XLS_STARTS):
        is_markup = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
        return "xlsx" if start.startswith(b"PK") else "web page" if is_markup else "delimited"
    return "duckdb" if start[8:12] == b"DUCK" and start[13:16] == bytes(3) else _FORMATS.get(suffix_of(file))


def stem_of(file: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", file.name)).stem


def named_files(paths: Sequence[Path], options: BuildOptions) -> dict[str, Path]:
    """Each file once, by the name under which it is cited."""
    found = [file for path in paths for file in (_in_folder(path, options) if path.is_dir() else [path])]
    files = list({file.resolve(): file for file in found}.values())
    counts = Counter(file.name for file in files)
    return {file.name if counts[file.name] == 1 else str(file): file for file in files}


def _in_folder(folder: Path, options: BuildOptions) -> list[Path]:
    if _is_index(folder):
        raise InputError(f"{folder} is an index. Give the files that it was made from.")
    splits = split_files(folder)
    if splits and (name_files(folder) or _are_splits(splits)):
        return splits
    settings = {Path(own).resolve() for own in (options.labels, options.schema) if own}
    files: list[Path] = []
    skipped: list[str] = []
    pending = [folder]
    while pending:
        for path in _entries(pending.pop(0)):
            if path.name.startswith(_HIDDEN) or path.resolve() in settings:
                continue
            if path.is_dir() and not path.is_symlink() and not _is_index(path):
                pending.append(path)
            elif path.is_file() and _holds_data(path):
                files.append(path)
            else:
                skipped.append(str(path.relative_to(folder)))
    if not files:
        raise InputError(f"{folder} holds no table, database or RDF file. Name the files to read.")
    if skipped:
        warnings.warn(f"In {folder}, did not read {listed(skipped)}.", stacklevel=2)
    return files


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise unreadable(folder, error) from error


def _are_splits(files: Sequence[Path]) -> bool:
    """Whether files called train and test are those of a graph, beside which lie its lists of names."""
    return any(suffix_of(file) != ".csv" for file in files) or len(files) > 2


def _is_index(folder: Path) -> bool:
    return (folder / "manifest.json").is_file() and any(folder.glob("segment*"))


def _holds_data(file: Path) -> bool:
    return not _ABOUT_THE_DATA.fullmatch(file.name.lower()) and format_of(file) not in (None, "unread")
