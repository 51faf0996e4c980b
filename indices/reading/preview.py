"""How files would be read, for a user to check before anything is written."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.storage.segments import SegmentContent
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    pass

_SHOWN = 12


@dataclass(frozen=True)
class Preview:
    content: SegmentContent

    def relations(self) -> list[tuple[str, str, int]]:
        """The name, the kind of the objects and the number of facts."""
        counts = np.bincount(self.content.facts["relation"], minlength=len(self.content.relations)).tolist()
        return [
            (relation.name, relation.value_kind.name.lower(), count)
            for relation, count in zip(self.content.relations, counts, strict=True)
        ]

    def first_facts(self) -> list[tuple[str, ...]]:
        """The triple, the time, the qualifiers and the source of each."""
        content, found = self.content, []
        for row in zip(*(column[:_SHOWN].tolist() for column in content.facts.values()), strict=True):
            fact = dict(zip(content.facts, row, strict=True))
            triple = (
                content.terms[fact["subject"]],
                content.relations[fact["relation"]],
                content.terms[fact["object"]],
            )
            qualifiers = json.loads(content.qualifiers[fact["qualifiers"]])
            described = "; ".join(f"{name}: {value}" for name, value in qualifiers.items())
            place = f"{content.sources[fact['source']]}:{fact['line']}"
            found.append((*(part.name for part in triple), _when(fact), described, place))
        return found


def _when(fact: dict[str, int]) -> str:
    timing = Timing(fact["timing"])
    start, end = (str(Time(fact[name], Precision(fact[f"{name}_precision"]))) for name in ("start", "end"))
    if timing in (Timing.UNDATED, Timing.POINT):
        return start if timing == Timing.POINT else "undated"
    open_end = "unknown" if timing == Timing.UNKNOWN_END else "ongoing"
    return f"{start if timing in WITH_START else 'unknown'} to {end if timing in WITH_END else open_end}"
