"""Reads the records of a JSON Lines, JSON, QALD or CSV file, each with its place in the file."""

from __future__ import annotations

import ast
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from agent.evaluation.qald import is_qald, qald_records
from indices.errors import InputError

Record = tuple[str, object]

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_LIST_COLUMNS = ("answers", "hard_answers", "history")
_SPELLINGS = {"answer": "answers", "questions": "question"}


def field_name(key: str) -> str:
    """`As of` and `AS_OF` are both `as_of`."""
    name = re.sub(r"[\s_-]+", "_", key.strip().lower())
    return _SPELLINGS.get(name, name)


def read_records(path: Path) -> Iterator[Record]:
    text = read_text(path)
    if text.lstrip().startswith("["):
        return _array(path, text)
    if text.lstrip().startswith("{") and is_qald(document := _whole(path, text)):
        return qald_records(path, document)
    if text.lstrip().startswith("{") or {".json", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}:
        return _lines(path, text)
    return _rows(path, text)


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _json(path: Path, text: str, first_line: int, advice: str = "") -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}:{line}: not JSON at column {error.colno} ({error.msg}).{advice}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}:{first_line}: JSON too deeply nested, or a number too long.") from None


def _whole(path: Path, text: str) -> object:
    """The file's one object, if it may be QALD's. JSON Lines have no line that holds several wordings."""
    return _json(path, text, 1) if re.search(r'"questions"\s*:\s*\[\s*[{\]]', text) else None


def _array(path: Path, text: str) -> Iterator[Record]:
    items = _json(path, text, 1)
    assert isinstance(items, list)
    for number, item in enumerate(items, 1):
        yield f"{path}, item {number}", item


def _lines(path: Path, text: str) -> Iterator[Record]:
    advice = " Write one object on each line, or one list of objects."
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"{path}:{number}", _json(path, line, number, advice)


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the columns, below any title, and the separator that it uses."""
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        splits = [(next(csv.reader([line], delimiter=s, skipinitialspace=True), []), s) for s in _SEPARATORS]
        for cells, separator in sorted(splits, key=lambda split: -len(split[0])):
            names = [field_name(cell) for cell in cells]
            if "question" in names and not _is_title(names, lines[number + 1 : _HEADER_WITHIN]):
                return number, separator, names
    raise InputError(f"{path} has no header row with a column named 'question'.")


def _is_title(names: list[str], below: list[str]) -> bool:
    """Whether a lone "Questions" stands above the real header."""
    cells = (cell.strip('"\n ') for line in below for cell in re.split(f"[{_SEPARATORS}]", line))
    return sum(map(bool, names)) == 1 and any(field_name(cell) == "question" for cell in cells)


def _rows(path: Path, text: str) -> Iterator[Record]:
    lines = io.StringIO(text).readlines()
    top, line = 0, 0
    try:
        top, separator, names = _header(path, lines)
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"{path}:{top + 1}: two columns are named {twice[0]!r}.")
        reader = csv.reader(lines[top + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            place, line = f"{path}:{top + line + 2}", reader.line_num
            cells = [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise InputError(f"{place}: more cells than columns. Quote text that holds {separator!r}.")
            if any(cells) and [field_name(cell) for cell in cells] != names:
                filled = [(name, cell) for name, cell in zip(names, cells, strict=False) if name and cell]
                yield place, {n: _list(place, cell) if n in _LIST_COLUMNS else cell for n, cell in filled}
    except csv.Error as error:
        raise InputError(f"{path}:{top + line + 2}: not CSV ({error}). Check its quotes.") from None


def _list(place: str, cell: str) -> object:
    """A list as JSON or Python writes it, or values with `|` between them."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return [value for value in cell.split("|") if value.strip()]
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    raise InputError(f'{place}: cannot read the list {cell}. Write ["one", "two"] or one|two.')
