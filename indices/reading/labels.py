"""What entities and relations are called."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path

import polars as pl

from indices.errors import InputError
from indices.reading.cells import read_sheet
from indices.reading.columns import column_key
from indices.reading.problems import Problems, shown
from indices.text import identifier_name

_ROWS_SEARCHED = 30
_IDS = {"id", "key", "identifier", "entity", "entityid", "code", "qid", "iri", "uri"}
_NAMES = {"name", "label", "title", "entityname", "displayname"}

Labels = dict[str, tuple[str, ...]]


class UnusedLabelsError(InputError):
    pass


def display_names(spellings: pl.Series) -> dict[str, str]:
    """Names for one file's distinct spellings. Underscores are spaces where few spellings have real ones."""
    spaced = spellings.str.contains(" ", literal=True)
    coded = spellings.str.contains("_|^<.+>$") & ~spaced & ~spellings.str.starts_with("_:")
    are_identifiers = coded.sum() > spaced.sum()
    return {
        spelling: " ".join((identifier_name(spelling) if are_identifiers else spelling).split())
        for spelling in spellings
    }


def read_labels(path: Path, encoding: str, entities: Set[str], relations: Set[str]) -> Labels:
    """The name and then the aliases of each id that the facts use."""
    problems = Problems()
    sheet = read_sheet(path, path.name, encoding, problems)
    rows, key, name, width = sheet.rows, "0", "1", 2
    for line, cells in sheet.first_rows(_ROWS_SEARCHED):
        keys, names = (
            [str(c) for c, cell in enumerate(cells) if column_key(cell) in usual] for usual in (_IDS, _NAMES)
        )
        if keys and names and cells[int(keys[0])] not in entities | relations:
            rows, key, name, width = rows.filter(pl.col("line") > line), keys[0], names[0], len(cells)
            break
    rows = rows.filter(pl.col(key).is_in(list(entities | relations)))
    if rows.is_empty():
        raise UnusedLabelsError(
            f"{path.name} names no id that the facts use. Each row is an id, then its name."
        )
    is_long = pl.any_horizontal(pl.lit(False), *(pl.col(column) != "" for column in sheet.columns[width:]))
    problems.add(path.name, rows.filter(is_long), pl.format(f"has {{}} cells instead of {width}", "width"))
    problems.add(path.name, rows.filter(pl.col("width") < 2), "has an id and no name")
    problems.stop_if_any()
    rows = rows.filter(pl.col(name) != "")
    display = display_names(rows[name].unique())
    labels: dict[str, dict[str, None]] = {}
    for line, id, spelling in rows.select("line", key, name).iter_rows():
        if id.isdigit() and id in entities and id in relations:
            raise InputError(
                f"{path.name}:{line}: the id {shown(id)} is both an entity and a relation in the facts. "
                "Give relations ids of their own."
            )
        labels.setdefault(id, {})[display[spelling]] = None
    return {id: tuple(names) for id, names in labels.items()}
