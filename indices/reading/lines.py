"""A text file's text and physical lines."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path

import polars as pl

from indices.errors import InputError

_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".zip"}
RDF_FORMATS = {
    ".ttl": "Turtle",
    ".turtle": "Turtle",
    ".nt": "N-Triples",
    ".nq": "N-Quads",
    ".trig": "TriG",
    ".rdf": "RDF/XML",
    ".owl": "RDF/XML",
    ".xml": "RDF/XML",
    ".jsonld": "JSON-LD",
}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path, encoding: str) -> str:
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
    return text


def read_lines(path: Path, encoding: str) -> pl.DataFrame:
    """The columns `line`, counted from 1, and `text`."""
    if (suffix := suffix_of(path)) in _OTHER_FORMATS or suffix in RDF_FORMATS:
        hint = " or, if they are JSON-LD, name the file .jsonld" * (suffix == ".json")
        raise InputError(f"{path}: {suffix} files cannot be read as a table. Save the facts as CSV{hint}.")
    text = read_text(path, encoding)
    lines = pl.Series("text", text.split("\n"), pl.String).str.strip_prefix("\ufeff")
    if not text.isascii():
        lines = lines.str.normalize("NFC")
    return lines.to_frame().with_row_index("line", offset=1)
