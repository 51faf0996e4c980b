"""A column of text, in which the spellings of one name become one value."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import polars as pl

from indices.reading.problems import shown
from indices.tables.cells.clocks import time_of_day
from indices.tables.cells.column import Cells, TypedColumn
from indices.tables.encoding import Encoding
from indices.tables.schema import Column, Role
from indices.text import PLAIN_LETTERS

_BREAK = r"\s*[\n\r]\s*"
_ODD_SPACING = r"  |[^ -~]| [-.,/&]|[-.,/&] "
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(ord("!"), ord("~") + 1)}


def name_keys(names: pl.Series) -> pl.Series:
    """Equal for names that differ only in case, accents or spacing. Unlike `fold`, it keeps punctuation."""
    keys = names.str.to_lowercase()
    if (is_odd := keys.str.contains(_ODD_SPACING)).any():
        odd = keys.filter(is_odd).str.normalize("NFD")
        plain = odd.str.replace_all(r"([\p{Latin}\p{Greek}])\p{Mn}+", "$1")
        plain = plain.str.replace_many(PLAIN_LETTERS | {"ß": "ss"})
        # In a code or a symbol, such as `Ñ1` beside `N1`, the accent is all that tells them apart.
        odd = plain.zip_with(odd.str.contains(r"\p{L}\P{L}*\p{L}"), odd)
        odd = odd.str.replace_many(_FULL_WIDTH | {"’": "'", "‘": "'", "\u200b": ""})
        odd = odd.str.replace_all(r"\s+", " ").str.replace_all(r" ?([-.,/&]) ?", "$1")
        keys = keys.scatter(is_odd.arg_true(), odd)
    return keys


def is_case_sensitive(sample: Collection[str]) -> bool:
    """Whether the cells are codes such as `aB3x` or symbols such as `mW`, in which case carries meaning."""
    irregular = sum(
        bool(re.fullmatch(r"[\w-]*[a-z][A-Z][\w-]*", cell)) and not _is_name(cell) for cell in sample
    )
    return 5 * irregular >= len(sample) > 0


def _is_name(cell: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][a-z]*([A-Z][a-z]{2,})+", cell))


def _usual_spellings(cells: Cells, ids: Sequence[pl.Series]) -> dict[str, str]:
    """For each spelling that has a better one. `ids` are the columns that identify what the names name."""
    keys = name_keys(cells.distinct)
    hashes = keys.hash()
    if hashes.n_unique() == len(keys):
        return {}
    names = pl.DataFrame({"name": cells.distinct, "key": keys}).filter(hashes.is_duplicated())
    names = names.unique("name").filter(pl.col("key").is_duplicated())
    if names.is_empty():
        return {}
    id_names = [f"id{at}" for at in range(len(ids))]
    rows = pl.DataFrame({"name": cells.rows} | dict(zip(id_names, ids, strict=True))).join(names, on="name")
    for id_name in id_names:
        rows = rows.filter(pl.col(id_name).filter(pl.col(id_name) != "").n_unique().over("key") <= 1)
    name = pl.col("name")
    ranked = (
        rows.group_by("key", "name")
        .len()
        .sort(
            name.str.contains(r"\s\s|[^\S ]"),
            -pl.col("len").cast(pl.Int64),
            name == name.str.to_lowercase(),
            name == name.str.to_uppercase(),
            name.str.len_bytes() == name.str.len_chars(),
            name,
        )
    )
    pairs = ranked.select("name", usual=name.first().over("key")).filter(name != pl.col("usual"))
    return dict(pairs.iter_rows())


def _empty_cells(cells: Cells, markers: Collection[str]) -> list[str]:
    """Among codes such as `EU` and `ZA`, `NA` is North America or Namibia. `Nan` and `Na` are names."""
    codes = sum(bool(re.fullmatch("[A-Z]{2,5}", cell)) for cell in cells.sample)
    is_coded = 2 * codes > len(cells.sample)
    return [marker for marker in markers if not (marker == "NA" and is_coded)]


def read_text(
    cells: Cells,
    role: Role,
    markers: Collection[str],
    ids: Sequence[pl.Series] | None,
    is_clock: bool = False,
) -> TypedColumn:
    """`markers` are what the table writes for an empty cell. Spellings are kept apart if `ids` is None."""
    text = values = cells.distinct
    notes: tuple[str, ...] = ()
    if is_clock:
        clocks = {cell: clock for cell in text.unique().to_list() if (clock := time_of_day(cell))}
        values = text.replace(clocks)
    elif ids is not None and (usual := _usual_spellings(cells, ids)):
        values = text.replace(usual)
        other = min(usual)
        more = f", and {len(usual) - 1:,} more likewise" * (len(usual) > 1)
        notes = (f"{shown(cells.heading.text)}: {shown(other)} was read as {shown(usual[other])}{more}.",)
    if values.str.contains_any(["\n", "\r"]).any():
        values = values.str.replace_all(_BREAK, " ")
    empty = text.filter(text.is_in(_empty_cells(cells, markers))).unique().to_list()
    is_changed = values is not text or bool(empty)
    is_empty = text.is_in(["", *empty]) if empty else text == ""
    values = values.set(is_empty, None) if is_empty.any() else values
    written = None
    if is_changed and (is_written := values.ne_missing(text) & (text != "")).any():
        written = cells.spread(text.set(~is_written, None))
    column = Column(name=cells.heading.text, type="text", role=role)
    return TypedColumn(column, Encoding(storage="text"), cells.spread(values), written, notes=notes)
