"""Facts written as numbers, with the names in `entity2id.txt` and `relation2id.txt` beside them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.lines import read_lines, read_text
from indices.reading.problems import Problems, shown
from indices.reading.sheets import Sheet
from indices.text import identifier_name, name_key

_NAME_FILES = {
    "entity": ("entity2id", "ent2id"),
    "relation": ("relation2id", "rel2id"),
    "time": ("ts2id", "time2id", "timestamp2id"),
}
_SPLITS = ("train", "valid", "dev", "test")
_OBJECT_SECOND = ("train2id", "valid2id", "test2id", "triple2id")
"""OpenKE's files have a count on their first line, and then subject, object and relation."""


def _stem(path: Path) -> str:
    return path.name.lower().partition(".")[0]


def name_files(folder: Path) -> dict[str, Path]:
    files = sorted(folder.glob("*2[iI][dD].*"))
    found = {kind: file for kind, stems in _NAME_FILES.items() for file in files if _stem(file) in stems}
    return found if found.keys() >= {"entity", "relation"} else {}


def split_files(folder: Path) -> list[Path]:
    """The files of facts, if this is the folder of a link-prediction data set."""
    for stems in (_SPLITS, _OBJECT_SECOND):
        if found := [file for stem in stems for file in sorted(folder.iterdir()) if _stem(file) == stem]:
            return found
    return []


def is_coded(path: Path, encoding: str) -> bool:
    if not name_files(path.parent):
        return False
    texts = next(read_lines(path, encoding), pl.DataFrame({"text": [""]}))["text"].head(20)
    return bool(2 * texts.str.contains(r"^\s*\d+\s+\d+\s+\d+(\s|$)").sum() >= len(texts))


def _read_names(path: Path, encoding: str) -> dict[str, str]:
    """By id. A line is a name and its id, either way round, and further cells are left out."""
    text = read_text(path, encoding).removeprefix("\ufeff")
    if ".json" in path.name.lower():
        try:
            return {str(id): name for name, id in json.loads(text).items()}
        except (ValueError, AttributeError):
            raise InputError(f"{path} is not a JSON object of names and ids.") from None
    lines = [(at, line.strip()) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = lines[1:] if lines and lines[0][1].isdigit() else lines
    rows = [(at, line.split("\t") if "\t" in line else line.rsplit(None, 1)) for at, line in lines]
    numbered = [
        sum(cells[side:] != [] and cells[side].strip().isdigit() for _, cells in rows) for side in (0, 1)
    ]
    side = int(numbered[1] >= numbered[0])
    names: dict[str, str] = {}
    for at, cells in rows:
        if len(cells) < 2 or not (id := cells[side].strip()).isdigit():
            raise InputError(f"{path}:{at}: is not a name and an id.")
        if names.setdefault(id, name := cells[1 - side].strip()) != name:
            raise InputError(f"{path}:{at}: the id {id} is also that of {shown(names[id])}.")
    return names


class Codebook:
    def __init__(self, folder: Path, encoding: str) -> None:
        self._files, self._encoding = name_files(folder), encoding
        self._names = {kind: _read_names(file, encoding) for kind, file in self._files.items()}
        self.labels: dict[str, tuple[str, ...]] = {}
        """Two ids with one name stay two entities, and these are their keys."""
        holders: dict[str, str] = {}
        for id, name in self._names["entity"].items():
            if holders.setdefault(name, id) != id:
                self._names["entity"][id] = key = f"{name}#{id}"
                self.labels[key] = (name,)
        bearers = Counter(map(name_key, holders))
        self.labels |= {name: (identifier_name(name),) for name in holders if bearers[name_key(name)] > 1}

    def read(self, path: Path, source: str, timed: bool, problems: Problems) -> Iterator[Sheet]:
        header: list[str] = []
        for lines in read_lines(path, self._encoding):
            text = pl.col("text").str.strip_chars()
            is_tabbed = text.str.contains("\t", literal=True)
            cells = pl.when(is_tabbed).then(text).otherwise(text.str.replace_all(" +", "\t")).str.split("\t")
            is_count = (pl.col("line") == 1) & text.str.contains(r"^\d+$")
            rows = lines.filter(~is_count, text != "").select("line", cells=cells)
            is_first = not header
            header = header or self._header(path, rows, timed)
            table = self._decoded(rows, header, source, timed, problems)
            if is_first:
                table = pl.concat([pl.DataFrame([(0, *header)], table.schema, orient="row"), table])
            yield replace(Sheet.of(source, table, [*map(pl.col, header)], pl.lit(len(header))), named=True)

    def _header(self, path: Path, rows: pl.DataFrame, timed: bool) -> list[str]:
        is_turned = _stem(path) in _OBJECT_SECOND
        triple = ["subject", "object", "relation"] if is_turned else ["subject", "relation", "object"]
        cells = rows["cells"].list
        width = max(cells.len().mode().to_list(), default=3)
        if not timed or width <= 3:
            return triple
        # Some sets end every row with a cell that is always 0 or -1.
        if width == 5 and cells.get(4, null_on_oob=True).drop_nulls().is_in(["0", "-1"]).all():
            width = 4
        times = cells.get(3, null_on_oob=True).drop_nulls()
        are_steps = times.str.contains(r"^\d+$").all() and not times.str.contains(r"^(1\d|20)\d\d$").all()
        if are_steps and "time" not in self._names:
            raise InputError(
                f"{path}: the times are step numbers, such as {times[0]}. Put a ts2id.txt of dates and their "
                "numbers beside it, or pass --time none to read the facts as undated."
            )
        return [*triple, *(["time"] if width == 4 else ["start", "end"])]

    def _decoded(
        self, rows: pl.DataFrame, header: list[str], source: str, timed: bool, problems: Problems
    ) -> pl.DataFrame:
        rest = pl.col("cells").list.slice(len(header)).list.join("")
        problems.add(source, rows.filter(pl.lit(timed), ~rest.is_in(["", "0", "-1"])), "has too many cells")
        cells = {role: pl.col("cells").list.get(at, null_on_oob=True) for at, role in enumerate(header)}
        rows = rows.select("line", **{role: cell.str.strip_chars() for role, cell in cells.items()})
        for role in header:
            kind = {"subject": "entity", "object": "entity", "relation": "relation"}.get(role, "time")
            if kind in self._names:
                name = pl.col(role).replace_strict(self._names[kind], default=None, return_dtype=pl.String)
                reason = pl.format(f"the {role} {{}} is not in ", role) + self._files[kind].name
                problems.add(source, rows.filter(name.is_null(), pl.col(role).is_not_null()), reason)
                rows = rows.with_columns(name)
        return rows
