"""Limits on input files. Each is checked before the work that it bounds."""

from __future__ import annotations

import gzip
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indices.errors import InputError

_MB = 2**20
_USUAL_PACKING = 100
"""No real table shrinks more than this many times."""
_JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"', re.DOTALL)


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    def value(self, default: int = 0) -> int:
        if not (text := os.environ.get(self.variable, "").strip()):
            return max(default, self.default)
        if not text.isdecimal() or not int(text):
            raise InputError(f"{self.variable} must be a whole number of {self.unit}.")
        return int(text)

    def error(self, what: str, default: int = 0) -> InputError:
        limit = f"{self.value(default):,} {self.unit}"
        return InputError(f"{what} more than {limit}. To allow that, raise {self.variable}.")


UNPACKED_SIZE = Limit("TKGQA_MAX_UNPACKED_SIZE", 200, "MB")
CELL_SIZE = Limit("TKGQA_MAX_CELL_SIZE", 10_000_000, "characters")
MERGED_AREA = Limit("TKGQA_MAX_MERGED_AREA", 10_000_000, "cells")
NESTING = Limit("TKGQA_MAX_NESTING", 200, "levels")


def _check_unpacked(path: Path, size: int) -> None:
    allowed = _USUAL_PACKING * path.stat().st_size // _MB
    if size > UNPACKED_SIZE.value(allowed) * _MB:
        raise UNPACKED_SIZE.error(f"{path} unpacks to", allowed)


def check_gzip(path: Path) -> None:
    """The size that a gzip file states may be wrong, so it is unpacked once and nothing is kept."""
    size = 0
    with gzip.open(path) as file:
        while piece := file.read(8 * _MB):
            _check_unpacked(path, size := size + len(piece))


def check_archive(path: Path) -> None:
    """Most workbooks are zip archives. One that is not is left to its reader."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        _check_unpacked(path, sum(part.file_size for part in archive.infolist()))


def check_nesting(path: Path, json: str) -> None:
    depth, most = 0, NESTING.value()
    for bracket in re.sub(r"[^\[\]{}]+", "", _JSON_STRING.sub("", json)):
        depth += 1 if bracket in "[{" else -1
        if depth > most:
            raise NESTING.error(f"{path} is nested by")
