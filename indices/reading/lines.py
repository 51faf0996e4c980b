"""A text file's physical lines."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path

import polars as pl

from indices.errors import InputError

_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".ttl", ".nt", ".rdf", ".zip"}


def read_lines(path: Path, encoding: str) -> pl.DataFrame:
    """The columns `line`, counted from 1, and `text`."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files cannot be read. Save the facts as CSV.")
    wrong_encoding = f"{path} is not {encoding} text. Name its encoding, such as --encoding cp1252 or utf-16."
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            text = file.read()
    except UnicodeError:
        raise InputError(wrong_encoding) from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known encoding.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(wrong_encoding)
    lines = pl.Series("text", text.split("\n"), pl.String).str.strip_prefix("\ufeff")
    if not text.isascii():
        lines = lines.str.normalize("NFC")
    return lines.to_frame().with_row_index("line", offset=1)
