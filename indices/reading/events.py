"""Keys and names for the events that are rows of a table."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence

import polars as pl

from indices.reading.labels import Labels
from indices.reading.objects import PAIR
from indices.reading.rows import TYPE, Rows
from indices.relations import RelationRecord
from indices.text import relation_words

_NAMED_AFTER = 2


def name_events(
    rows: pl.DataFrame,
    spans: pl.DataFrame,
    values: pl.DataFrame,
    tables: Sequence[Rows],
    relations: Sequence[RelationRecord],
) -> tuple[pl.DataFrame, Labels]:
    """An event without an id gets a digest of what its row says, so that any saving of the row finds it.

    Equal rows of one table are as many events.
    """
    labels: Labels = {}
    words = pl.Series([relation_words(relation.key) or relation.key for relation in relations])
    for source, table in enumerate(tables):
        if not (event := table.layout.event):
            continue
        own = rows.filter(source=source).join(values, on=PAIR, how="left", maintain_order="left")
        times = spans.select("timing", "start", "start_hi", "end", "end_hi").gather(own["span"])
        cell = pl.col("object").cast(pl.String)
        events = (
            own.with_columns(
                words=words.gather(own["relation"]),
                when=times.select(pl.concat_str(pl.all(), separator=" ")).to_series(),
            )
            .group_by("subject", maintain_order=True)
            .agg(
                pl.first("when"),
                said=pl.concat_str("words", pl.coalesce("value", cell), separator="\t").sort().str.join("\n"),
                names=cell.filter(pl.col("value").is_null(), pl.col("words") != TYPE)
                .head(_NAMED_AFTER)
                .str.join(", "),
            )
        )
        keys, seen = [], Counter[str]()
        for key, when, said, names in events.iter_rows():
            if "subject" not in table.layout.roles:
                seen[said := f"{when}\n{said}"] += 1
                key = (
                    f"_:{event}-{hashlib.blake2b(f'{seen[said]} {said}'.encode(), digest_size=8).hexdigest()}"
                )
            keys.append(key)
            labels[key] = (f"{event} ({names})" if names else event,)
        renamed = pl.DataFrame(
            {"subject": events["subject"], "key": pl.Series(keys, dtype=rows["subject"].dtype)}
        )
        rows = rows.join(renamed, on="subject", how="left", maintain_order="left")
        rows = rows.with_columns(subject=pl.coalesce("key", "subject")).drop("key")
    return rows, labels
