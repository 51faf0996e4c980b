"""What was added, corrected and removed, as a user would say it. How it is stored does not show here."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.tables.database import fetch
from indices.tables.encoding import LINE, ROW, SOURCE
from indices.tables.pieces import written_cells
from indices.tables.stored import StoredTable
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

KINDS = ("added", "corrected", "removed")
_PLACE = (SOURCE, LINE)
_FACT_KEYS = (
    ("_subject", "relation", "_object", "start"),
    ("_subject", "relation", "start"),
    ("_subject", "relation", "_object"),
)


@dataclass(frozen=True)
class Edits:
    """Each frame has `_source`, `_line` and a column of text for each heading."""

    table: str | None
    """None for facts."""
    added: pl.DataFrame
    removed: pl.DataFrame
    before: pl.DataFrame
    after: pl.DataFrame
    """Parallel to `before`: the corrected ones."""
    naming: tuple[str, ...] = ()
    """The headings that say what a row is about."""

    def counts(self) -> dict[str, int]:
        return dict(zip(KINDS, (self.added.height, self.after.height, self.removed.height), strict=True))

    def listed(self, kinds: Collection[str] = KINDS) -> Iterator[dict[str, Any]]:
        """As plain data: `change`, `table`, `before`, `after`, `source` and a line of `text`."""
        pairs: dict[str, Iterator[tuple[dict[str, Any], dict[str, Any]]]] = {
            "corrected": zip(
                self.before.iter_rows(named=True), self.after.iter_rows(named=True), strict=True
            ),
            "added": (({}, row) for row in self.added.iter_rows(named=True)),
            "removed": ((row, {}) for row in self.removed.iter_rows(named=True)),
        }
        return (self._edit(kind, *pair) for kind, own in pairs.items() if kind in kinds for pair in own)

    def _edit(self, kind: str, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        source, line = ((new or old)[name] for name in _PLACE)
        before, after = ({k: v for k, v in row.items() if v and not k.startswith("_")} for row in (old, new))
        if before and after:
            changed = [name for name in before | after if before.get(name) != after.get(name)]
            about = " ".join(after[name] for name in self.naming if name in after and name not in changed)
            cells = (
                f"{name} from {before.get(name, 'empty')} to {after.get(name, 'empty')}" for name in changed
            )
            text = f"{about or f'line {line}'}: {', '.join(cells)}"
        else:
            row = after or before
            about = " ".join(row[name] for name in self.naming if name in row)
            others = ", ".join(f"{name} {cell}" for name, cell in row.items() if name not in self.naming)
            text = f"{about} ({others})" if about and others else about or others
        return {
            "change": kind,
            "table": self.table,
            "before": before or None,
            "after": after or None,
            "source": f"{source}:{line}" if line else source,
            "text": text,
        }


def total(edits: Sequence[Edits]) -> dict[str, int]:
    return {kind: sum(own.counts()[kind] for own in edits) for kind in KINDS}


def _compared(
    table: str | None,
    old: pl.DataFrame,
    new: pl.DataFrame,
    keys: Sequence[Sequence[str]],
    naming: Sequence[str],
) -> Edits:
    """Equal rows cancel. Of the others, two that are alone in agreeing on one of `keys` are a correction."""
    both = pl.concat([old.clear(), new.clear()], how="diagonal")
    old, new = (pl.concat([both, own], how="diagonal").with_row_index("_at") for own in (old, new))
    pairs = [pl.DataFrame(schema={"_at": old["_at"].dtype, "_at_right": old["_at"].dtype})]
    gone, come = old, new
    for number, key in enumerate([[name for name in both.columns if name not in _PLACE], *keys]):
        if gone.is_empty() or come.is_empty() or not key:
            continue
        digest = pl.struct(key).hash().alias("_digest")
        sides = [own.select("_at", digest) for own in (gone, come)]
        if number:
            sides = [own.filter(pl.col("_digest").is_unique()) for own in sides]
        left, right = (own.with_columns(_turn=pl.int_range(pl.len()).over("_digest")) for own in sides)
        found = left.join(right, on=["_digest", "_turn"]).select("_at", "_at_right")
        gone = gone.remove(pl.col("_at").is_in(found["_at"].implode()))
        come = come.remove(pl.col("_at").is_in(found["_at_right"].implode()))
        pairs += [found] * bool(number)
    before, after = pl.concat(pairs).sort("_at_right")
    return Edits(table, come, gone, old[before], new[after], tuple(naming))


def row_texts(cursor: DuckDBPyConnection, table: StoredTable, rows: str, where: str = "true") -> pl.DataFrame:
    """`rows` is SQL for some of the table's stored rows. Each cell is as it was written."""
    cells = ", ".join(f'{cell} AS "{at}"' for at, cell in enumerate(written_cells(table)))
    query = f"SELECT {SOURCE}, {LINE}::INTEGER AS {LINE}, {cells} FROM {rows} WHERE {where} ORDER BY {ROW}"
    # Polars would take a heading such as `^a$` for a pattern, so it gets its name last.
    found = fetch(cursor, query).rechunk()
    found.columns = [
        *_PLACE,
        *(own.name.replace("^", "ˆ", own.name[0] == "^") for own in table.meaning.columns),
    ]
    return found


def row_edits(table: StoredTable, old: pl.DataFrame, new: pl.DataFrame) -> Edits:
    """`old` and `new` are from `row_texts`, and `table` is the later of the two that they are of."""
    schema = table.meaning
    shared = [name for name in new.columns if name in old.columns and name not in _PLACE]
    key = [name for name in schema.key if name in shared]
    when = [name for name in (schema.time, schema.start) if name in shared]
    keys: list[Sequence[str]] = [shared]
    if key:
        keys += [[*key, *when]] + [key] * (not schema.key_repeats)
    if len(shared) > 1 and (schema.key_repeats or not key):
        keys += ([name for name in shared if name != other] for other in shared)
    return _compared(table.name, old, new, keys, tuple(dict.fromkeys((*schema.label, *schema.key))))


def fact_texts(facts: pl.DataFrame, terms: Sequence[str], relations: Sequence[str]) -> pl.DataFrame:
    """`terms` and `relations` have the name of each id."""
    names, timing = pl.Series(terms, dtype=pl.String), facts["timing"]

    def times(end: str, known: Sequence[Timing]) -> pl.Series:
        coded = 16 * facts[end].to_numpy() + facts[f"{end}_precision"].to_numpy()
        distinct, positions = np.unique(coded, return_inverse=True)
        texts = [str(Time(own // 16, Precision(own % 16))) for own in distinct.tolist()]
        unknown = ~timing.is_in(list(map(int, known)))
        return pl.Series(texts, dtype=pl.String).gather(positions).set(unknown, None)

    said = {
        text: "; ".join(f"{name}: {cell}" for name, cell in json.loads(text).items()) or None
        for text in facts["qualifiers"].unique()
    }
    ends = times("end", [own for own in WITH_END if own != Timing.POINT])
    return pl.DataFrame(
        {
            SOURCE: facts["source"],
            LINE: facts["line"],
            "_subject": facts["subject"],
            "_object": facts["object"],
            "_timing": timing,
            "subject": names.gather(facts["subject"]),
            "relation": pl.Series(relations, dtype=pl.String).gather(facts["relation"]),
            "object": names.gather(facts["object"]),
            "start": times("start", WITH_START),
            "end": ends.set(timing == int(Timing.UNKNOWN_END), "unknown"),
            "qualifiers": facts["qualifiers"].replace_strict(said, return_dtype=pl.String).cast(pl.String),
        }
    )


def fact_edits(old: pl.DataFrame, new: pl.DataFrame) -> Edits:
    """`old` and `new` are from `fact_texts`."""
    return _compared(None, old, new, _FACT_KEYS, ("subject", "relation", "object"))


def name_edits(renamed: Mapping[str, tuple[str, str]]) -> Edits:
    """`renamed` has, by a thing's id, its name before and after."""
    rows = [
        [("", 0, key, pair[side]) for key, pair in renamed.items() if len({*pair}) > 1] for side in (0, 1)
    ]
    schema = {SOURCE: pl.String, LINE: pl.Int32, "id": pl.String, "name": pl.String}
    before, after = (pl.DataFrame(own, schema, orient="row") for own in rows)
    return Edits(None, before.clear(), before.clear(), before, after, ("id",))
