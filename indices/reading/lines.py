"""A text file's text and physical lines."""

from __future__ import annotations

import gzip
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.limits import CELL_SIZE, check_gzip

CHARACTERS_AT_ONCE = 4_000_000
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


def read_pieces(path: Path, encoding: str, longest: int = -1) -> Iterator[str]:
    """The text in pieces of whole lines, except that a line past the `longest` may be cut."""
    is_packed = path.suffix.lower() == ".gz"
    try:
        if is_packed and path.is_file():
            check_gzip(path)
        with (gzip.open if is_packed else open)(path, "rt", encoding=encoding) as file:
            while piece := file.read(CHARACTERS_AT_ONCE) + file.readline(longest):
                if "\0" in piece:
                    advice = "If it is text, remove those, or name its encoding, such as --encoding utf-16."
                    raise InputError(f"{path} holds NUL characters, so is not {encoding} text. {advice}")
                yield piece
    except UnicodeError:
        raise wrong_encoding(path, encoding) from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known encoding.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise unreadable(path, error) from error


def wrong_encoding(path: Path, encoding: str) -> InputError:
    advice = "Name its encoding, such as --encoding cp1252, latin-1 or utf-16."
    return InputError(f"{path} is not {encoding} text. {advice}")


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror or error}.")


def read_text(path: Path, encoding: str) -> str:
    return "".join(read_pieces(path, encoding))


def read_lines(path: Path, encoding: str) -> Iterator[pl.DataFrame]:
    """In batches, with the columns `line`, counted from 1, and `text`."""
    first, longest = 1, CELL_SIZE.value()
    for piece in read_pieces(path, encoding, min(longest + 1, sys.maxsize)):
        lines = pl.Series("text", [piece.removesuffix("\n")]).str.split("\n").explode()
        for at in (lines.str.len_chars() > longest).arg_true()[:1] if len(piece) > longest else ():
            raise CELL_SIZE.error(f"{path}:{first + at}: the line has")
        lines = lines.str.strip_prefix("\ufeff") if "\ufeff" in piece else lines
        yield lines.to_frame().with_row_index("line", offset=first)
        first += len(lines)
