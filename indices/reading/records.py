"""JSON and JSON Lines as sheets."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from indices.errors import InputError
from indices.reading.lines import read_lines, read_text
from indices.reading.numbers import TWO_WAY
from indices.reading.problems import Problems
from indices.reading.sheets import SEVERAL, Sheet

_RECORDS_AT_ONCE = 100_000
_MOST_KEYS = 2000

Records = Callable[[], Iterator[tuple[int, Any]]]
"""Gives each record with its line, as often as it is called."""


class _Number(str):
    """A number, as the file spells it."""


_CONSTANTS = {"Infinity": "inf", "-Infinity": "-inf"}
"""NaN is an empty cell."""
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda text: _Number(text.removesuffix(".0")), parse_constant=_CONSTANTS.get
)


def read_json_lines(path: Path, source: str, encoding: str, problems: Problems) -> Iterator[Sheet]:
    def records() -> Iterator[tuple[int, Any]]:
        for lines in read_lines(path, encoding):
            if lines.row(0) == (1, "["):
                raise InputError(
                    f"{path} is one JSON list, not a record on each line. End its name in .json."
                )
            faults = []
            for line, text in lines.filter(pl.col("text").str.strip_chars() != "").iter_rows():
                try:
                    yield line, _DECODER.decode(text)
                except (ValueError, RecursionError) as error:
                    faults.append((line, f"is not JSON: {getattr(error, 'msg', 'it is nested too deeply')}"))
            problems.add(source, pl.DataFrame(faults, ["line", "reason"], orient="row"), pl.col("reason"))

    return _sheets(records, source, problems)


def read_json(path: Path, source: str, encoding: str, problems: Problems) -> dict[str, Iterator[Sheet]]:
    """Each list of records by its key, which is "" if there is only one. A record's number is its line."""
    try:
        if not (text := read_text(path, encoding).removeprefix("\ufeff")) or text.isspace():
            raise InputError(f"{source} is empty.")
        document = _DECODER.decode(text)
        del text
        if isinstance(document, dict) and ("@context" in document or "@graph" in document):
            raise InputError(f"{path} is JSON-LD. End its name in .jsonld.")
        lists = {"": document} if isinstance(document, list) else _lists_in(document, path)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return {"": read_json_lines(path, source, encoding, problems)}
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    lists = lists if len(lists) > 1 else {"": next(iter(lists.values()))}
    return {
        key: _sheets(partial(enumerate, own, 1), cited(source, key), problems) for key, own in lists.items()
    }


def cited(source: str, key: str) -> str:
    return f"{source}[{key}]" if key else source


def _lists_in(document: Any, path: Path) -> dict[str, list[Any]]:
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a list of records.")
    if not any(isinstance(value, dict | list) for value in document.values()):
        return {"": [document]}
    if lists := _record_lists(document):
        return lists
    if records := _by_column_or_key(document):
        return {"": records}
    raise InputError(f'{path} holds no list of records. Save one, as in [{{"subject": ...}}, ...].')


def _record_lists(document: dict[str, Any]) -> dict[str, list[Any]]:
    """Those nearest to the top. A reply from a web service often wraps them in an object or two."""
    names = document.get("columns")
    lists = {
        key: [names, *value] if isinstance(names, list) and isinstance(value[0], list) else value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict | list)
    }
    inner = [
        found for value in document.values() if isinstance(value, dict) and (found := _record_lists(value))
    ]
    return lists or (inner[0] if len(inner) == 1 else {})


def _by_column_or_key(document: dict[str, Any]) -> list[Any]:
    """An object with a list or an object for each column, as data frames write it, or one for each record."""
    values = list(document.values())
    if all(isinstance(value, dict) for value in values):
        if "0" not in values[0] or any(list(value) != list(values[0]) for value in values):
            return [{"key": key} | value for key, value in document.items()] if len(values) > 1 else []
        values = [list(value.values()) for value in values]
    if all(isinstance(value, list) for value in values) and len({*map(len, values)}) == 1:
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return []


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flat(value, f"{prefix}{key} ") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _text(value: object, exact: set[str]) -> str:
    if isinstance(value, _Number) and re.match(TWO_WAY, value):
        exact.add(value)
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return SEVERAL.join(_text(item, exact) for item in value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _sheets(records: Records, source: str, problems: Problems) -> Iterator[Sheet]:
    """Any record may bring a new key, so they are read twice."""
    keys: dict[str, None] = {}
    width = 0
    for _, record in records():
        keys |= dict.fromkeys(_flat(record)) if isinstance(record, dict) else {}
        width = max(width, len(record) if isinstance(record, list) else 0)
        if max(len(keys), width) > _MOST_KEYS:
            raise InputError(f"{source} has over {_MOST_KEYS:,} different keys, which is too many columns.")
    exact: set[str] = set()
    rows, pending = [(0, [_text(key, exact) for key in keys])] if keys else [], records()
    while batch := list(islice(pending, _RECORDS_AT_ONCE)):
        strays = []
        for line, record in batch:
            if not isinstance(record, dict if keys else list):
                strays.append(line)
                continue
            values = map(_flat(record).get, keys) if isinstance(record, dict) else record
            rows.append((line, [_text(value, exact) for value in values]))
        problems.add(source, pl.DataFrame({"line": strays}), f"is not {'an object' if keys else 'a record'}")
        if rows:
            sheet = Sheet.of_rows(source, rows, len(keys) or max(width, 1))
            yield replace(sheet, named=bool(keys), exact=frozenset(exact))
        rows = []
