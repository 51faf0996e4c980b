"""Ids and names for the rows that no key identifies."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from indices.storage.arrays import Array, Arrays
from indices.tables.graph.objects import Linked
from indices.tables.graph.vocabulary import Vocabulary
from indices.terms import TermKind
from indices.text import relation_words

_ROWS_AT_ONCE = 50_000
_NAMED_AFTER = 2
_WHEN = ("timing", "start", "start_hi", "end", "end_hi")


def digests(
    rows: Array, said: Sequence[tuple[str, Linked]], times: Arrays, vocabulary: Vocabulary
) -> Iterator[str]:
    """Of what each of the rows says, by heading, so that the row has the same id however it is saved.

    Equal rows get different ones. Format 1 gave its events the same ids, which its updates rely on.
    """
    keys, seen = pl.Series([term.key for term in vocabulary.terms], dtype=pl.String), Counter[bytes]()
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[first : first + _ROWS_AT_ONCE]
        lines = [pl.DataFrame(schema={"row": pl.Int32, "line": pl.String})]
        for heading, (owners, terms) in said:
            run = slice(*owners.searchsorted([batch[0], batch[-1] + 1]))
            line = f"{relation_words(heading) or heading}\t" + keys.gather(terms[run])
            lines.append(pl.DataFrame({"row": owners[run].astype(np.int32), "line": line}))
        whole = pl.concat(lines).group_by("row").agg(pl.col("line").sort().str.join("\n"))
        when = pl.DataFrame({"row": batch.astype(np.int32)} | {name: times[name][batch] for name in _WHEN})
        text = pl.concat_str(
            pl.concat_str(_WHEN, separator=" "), pl.col("line").fill_null(""), separator="\n"
        )
        for own in when.join(whole, on="row", how="left", maintain_order="left").select(text).to_series():
            digest = _digest(1, own)
            seen[digest] += 1
            yield (digest if seen[digest] == 1 else _digest(seen[digest], own)).hex()


def _digest(occurrence: int, text: str) -> bytes:
    return hashlib.blake2b(f"{occurrence} {text}".encode(), digest_size=8).digest()


def event_names(noun: str, count: int, columns: Sequence[Linked], vocabulary: Vocabulary) -> list[str]:
    """For each row, the noun and the first two things in its cells: "race (Tern, Gull)"."""
    is_thing = np.array([term.kind <= TermKind.EVENT for term in vocabulary.terms], np.bool_)
    chosen, filled = np.full((count, _NAMED_AFTER), -1), np.zeros(count, np.int64)
    for rows, terms in columns:
        rows, terms = rows[is_thing[terms]], terms[is_thing[terms]]
        places = filled[rows] + np.arange(len(rows)) - rows.searchsorted(rows)
        fits = places < _NAMED_AFTER
        chosen[rows[fits], places[fits]] = terms[fits]
        filled += np.bincount(rows, minlength=count)
    listed = (", ".join(vocabulary.terms[term].name for term in own if term >= 0) for own in chosen.tolist())
    return [f"{noun} ({names})" if names else noun for names in listed]
