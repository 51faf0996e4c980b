"""Equal rows in files of facts. They are one fact, unless they have an amount: two equal payments are two."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence

import numpy as np

from indices.facts.repeats import first_occurrences, number_repeats
from indices.reading.numbers import is_number
from indices.reading.times import is_date
from indices.storage.arrays import Array, Arrays
from indices.terms import TermKind, TermRecord

_LISTED = 5


def without_repeats(
    facts: Arrays, period: Array, terms: Sequence[TermRecord], qualifiers: list[str], sources: Sequence[str]
) -> tuple[Arrays, list[str]]:
    """`period` is equal for the facts whose times are. Files that overlap state their common rows once."""
    same = [*(facts[name] for name in ("subject", "relation", "object", "timing")), period]
    kept = first_occurrences([*same, facts["qualifiers"]])
    if kept.all():
        return facts, qualifiers
    is_amount = np.array([term.kind == TermKind.NUMBER for term in terms])[facts["object"]]
    repeated = np.unique(facts["qualifiers"][~kept]).tolist()
    is_amount |= np.isin(facts["qualifiers"], [at for at in repeated if _has_amount(qualifiers[at])])
    if (is_amount & ~kept).any():
        rows, pool = np.flatnonzero(is_amount), {text: at for at, text in enumerate(qualifiers)}
        numbered = facts["qualifiers"].copy()
        numbered[rows] = number_repeats([own[rows] for own in (*same, facts["source"])], numbered[rows], pool)
        facts, qualifiers = facts | {"qualifiers": numbered}, list(pool)
        is_repeat, kept = is_amount & ~kept, first_occurrences([*same, numbered])
        _warn("repeat an earlier one of their file, and each counts", facts, is_repeat & kept, sources)
        _warn("are also in an earlier file, and count once", facts, is_repeat & ~kept, sources)
    return {name: column[kept] for name, column in facts.items()}, qualifiers


def _has_amount(qualifiers: str) -> bool:
    return any(is_number(cell) and not is_date(cell) for cell in json.loads(qualifiers).values())


def _warn(what: str, facts: Arrays, marked: Array, sources: Sequence[str]) -> None:
    if len(rows := np.flatnonzero(marked)):
        places = ", ".join(f"{sources[facts['source'][row]]}:{facts['line'][row]}" for row in rows[:_LISTED])
        more = ", ..." * (len(rows) > _LISTED)
        warnings.warn(f"Rows with an amount that {what}: {len(rows):,} ({places}{more}).", stacklevel=1)
