"""The relations of a graph. Ids count up through the segments and are never renumbered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from indices.storage.arrays import Arrays, pack_json, unpack_json
from indices.terms import TermKind
from indices.text import fold, loose, relation_words


@dataclass(frozen=True, slots=True)
class RelationRecord:
    key: str
    name: str
    aliases: tuple[str, ...]
    value_kind: TermKind
    momentary: bool = False
    """Whether its facts with an empty end were found to be events. Later additions are read alike."""


def pack_relations(relations: Sequence[RelationRecord]) -> Arrays:
    return {"relations": pack_json([asdict(relation) for relation in relations])}


class Relations:
    def __init__(self, segments: Sequence[Arrays]) -> None:
        self._records = [
            RelationRecord(
                entry["key"],
                entry["name"],
                tuple(entry["aliases"]),
                TermKind(entry["value_kind"]),
                entry.get("momentary", False),
            )
            for segment in segments
            for entry in unpack_json(segment["relations"])
        ]

    def __len__(self) -> int:
        return len(self._records)

    def record(self, relation: int) -> RelationRecord:
        return self._records[relation]

    def name(self, relation: int) -> str:
        return self._records[relation].name

    def key(self, relation: int) -> str:
        return self._records[relation].key

    def aliases(self, relation: int) -> tuple[str, ...]:
        return self._records[relation].aliases

    def value_kind(self, relation: int) -> TermKind:
        """The kind of the relation's objects."""
        return self._records[relation].value_kind

    @cached_property
    def _spellings(self) -> list[tuple[str, int]]:
        """In order of precedence."""
        records = list(enumerate(self._records))
        return [
            *((record.key, relation) for relation, record in records),
            *((record.name, relation) for relation, record in records),
            *((alias, relation) for relation, record in records for alias in record.aliases),
        ]

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(reversed(self._spellings))

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {
            folded: relation
            for reduce in (relation_words, fold)
            for spelling, relation in reversed(self._spellings)
            if (folded := reduce(spelling))
        }

    def find(self, ref: str) -> int | None:
        """By key, name or alias, and failing those by their folded words."""
        if ref in self._exact:
            return self._exact[ref]
        return self._folded.get(fold(ref), self._folded.get(relation_words(ref)))

    def spelled(self, key: str) -> int | None:
        """The relation that a file means: stricter than `find`, since `C+` and `C-` are two."""
        found = self.find(key)
        if found is None or key in self._exact:
            return found
        own = (spelling for spelling, relation in self._spellings if relation == found)
        return found if ":" not in key and loose(key) in map(loose, own) else None

    def ref(self, relation: int) -> str:
        """What a plan calls the relation: its name if that finds it, or else its key."""
        name = self.name(relation)
        return name if self.find(name) == relation else self.key(relation)
