"""What a source still states, although a later change has closed or corrected it. `sync` leaves that be.

An override is one string: whose it is (a table's id, or `facts`), what befell it, and a digest of it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

import polars as pl

from indices.history.frames import SAME

FACTS = "facts"
CLOSED, CORRECTED = "closed", "corrected"


def overriding(owner: int | str, kind: str, digests: Iterable[str]) -> frozenset[str]:
    return frozenset(f"{owner} {kind} {digest}" for digest in digests)


def overridden(overrides: Iterable[str], owner: int | str, kind: str) -> list[str]:
    """The digests."""
    opening = f"{owner} {kind} "
    return [own.removeprefix(opening) for own in overrides if own.startswith(opening)]


def fact_digests(facts: pl.DataFrame) -> pl.Series:
    rows = facts.select(SAME).iter_rows()
    digests = (hashlib.blake2b(repr(row).encode(), digest_size=8).hexdigest() for row in rows)
    return pl.Series("digest", digests, pl.String)
