"""Writes columns as CSV, Parquet or a workbook, in which every heading and text stays text."""

from __future__ import annotations

import gzip
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from indices.errors import InputError
from indices.reading.lines import suffix_of
from indices.reading.sheets import inert
from indices.text import CONTROL, without_controls
from indices.writing.columns import OutputColumn
from indices.writing.targets import check_not_stored
from indices.writing.workbook import check_size, write_workbook

TABLE_FORMATS = (".csv", ".parquet", ".xlsx")
_ROWS_AT_ONCE = 500_000


def check_format(path: Path, formats: Sequence[str] = TABLE_FORMATS, rows: int = 0) -> str:
    """The extension, which names the format. Refuses more rows than the format holds."""
    if (suffix := suffix_of(path)) not in formats:
        endings = f"{', '.join(formats[:-1])} or {formats[-1]}"
        raise InputError(f"Cannot tell the format of {path}. End its name in {endings}.")
    if suffix == ".xlsx":
        check_size(path, rows, 0)
    return suffix


def write_columns(path: Path, columns: Sequence[OutputColumn], title: str, suffix: str | None = None) -> None:
    """`title` names a workbook's sheet. `suffix` gives the format whatever the file's name."""
    suffix = suffix or check_format(path)
    headings = _as_text(pl.Series([column.heading for column in columns], dtype=pl.String), suffix)
    columns = [
        OutputColumn(heading, _as_text(column.texts, suffix), column.values, column.unit)
        for heading, column in zip(headings, columns, strict=True)
    ]
    with replacing(path) as file:
        if suffix == ".csv":
            _write_csv(columns, file)
        elif suffix == ".parquet":
            typed_frame(columns).write_parquet(file)
        else:
            write_workbook(path, columns, title, file)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that is there stays as it is until the new one is whole."""
    check_not_stored(path)
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile(path.name, "wb", 6, file) as packed:
                    yield packed  # type: ignore[misc]
            else:
                yield file
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.is_file():
            draft.unlink()


def _as_text(texts: pl.Series, suffix: str) -> pl.Series:
    """Only CSV needs an apostrophe to keep a formula from running, but reading any format takes one off."""
    if suffix != ".parquet" and len(odd := texts.str.contains(CONTROL).arg_true()):
        texts = texts.clone().scatter(odd, [without_controls(text) for text in texts.gather(odd)])
    cell = pl.col("cell")
    is_marked = pl.lit(True) if suffix == ".csv" else cell.str.starts_with("'")
    return texts.to_frame("cell").select(pl.when(is_marked).then(inert(cell)).otherwise(cell)).to_series()


def _write_csv(columns: Sequence[OutputColumn], file: IO[bytes]) -> None:
    header = pl.DataFrame({str(at): [column.heading] for at, column in enumerate(columns)})
    table = pl.concat([header, pl.DataFrame({str(at): column.texts for at, column in enumerate(columns)})])
    for rows in table.iter_slices(_ROWS_AT_ONCE):
        file.write(rows.write_csv(include_header=False).encode())


def typed_frame(columns: Sequence[OutputColumn]) -> pl.DataFrame:
    """A column has one type, so one with a stray is text. A number's unit joins its heading."""
    table = dict[str, pl.Series | None]()
    for column in columns:
        name = stem = (
            f"{column.heading} ({column.unit})" if column.is_typed and column.unit else column.heading
        )
        number = 1
        while name in table:
            name = f"{stem} {(number := number + 1)}"
        table[name] = column.values if column.is_typed else column.texts
    return pl.DataFrame(table)
