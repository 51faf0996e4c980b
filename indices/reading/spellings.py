"""The spellings in files of facts that are one name, as they differ only in case, accents or spacing."""

from __future__ import annotations

import re
from collections.abc import Mapping

import polars as pl

from indices.reading.labels import Labels
from indices.text import name_key

_LEAST_TAGS = 10
_NEARLY_ALL = 0.9
_ID = re.compile(r"\S*[:/@#_<]\S*|[\w-]*\d[\w-]*|[a-z]+[A-Z]+|(?:[A-Z]?[a-z]{0,2}[A-Z]){2,}[a-z]")
"""An address, an identifier, a code such as `aB3x` or a symbol such as `mW`, whose case carries meaning."""


def is_id(spelling: str) -> bool:
    return bool(_ID.fullmatch(spelling))


def usual_spellings(rows: pl.DataFrame, display: Mapping[str, str], labels: Labels) -> dict[str, str]:
    """For each spelling that has a better one. `display` has the entities' spellings as they are shown."""
    groups: dict[str, list[str]] = {}
    for spelling in display:
        groups.setdefault(name_key(spelling), []).append(spelling)
    alike = [
        names
        for own in groups.values()
        if len(own) > 1 and len(names := [one for one in own if one not in labels and not is_id(one)]) > 1
    ]
    if not alike:
        return {}
    cells = pl.concat([rows["subject"], rows["object"]])
    counts = dict(cells.filter(cells.is_in([one for own in alike for one in own])).value_counts().iter_rows())
    tags, usual = _tags(rows), dict[str, str]()
    for own in alike:
        names = [one for one in own if one not in tags]
        ranked = sorted(
            names,
            key=lambda one: (one != display[one], one.islower(), one.isupper(), -counts[one], one.isascii()),
        )
        usual |= dict.fromkeys(ranked[1:], ranked[0])
    return usual


def _tags(rows: pl.DataFrame) -> set[str]:
    """What occurs only among objects that are lower case as a rule: the tag `up` is not the film Up."""
    pairs = rows.select("relation", "object").unique().cast({"object": pl.String})
    cell = pl.col("object")
    is_lower = (cell == cell.str.to_lowercase()) & (cell != cell.str.to_uppercase())
    is_tag = ((is_lower.mean() >= _NEARLY_ALL) & (pl.len() >= _LEAST_TAGS)).over("relation") & is_lower
    only = pairs.with_columns(is_tag=is_tag).group_by("object").agg(pl.col("is_tag").all()).filter("is_tag")
    return set(only["object"]) - set(rows["subject"].unique())
