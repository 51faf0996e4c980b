"""The spellings that a question can use for a term. An entry is one spelling of one term."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from indices.encoder import Vectors
from indices.storage.arrays import Array, Arrays, Strings, joined, pack_strings, positions_by_value
from indices.text import fold
from indices.vectors import VectorIndex, pack_vectors

_NO_ENTRIES = np.empty(0, np.int64)


def pack_names(terms: Sequence[int], spellings: Sequence[str], embedded: Array, vectors: Vectors) -> Arrays:
    """`embedded` are the entries that the vectors belong to, ascending."""
    return {
        **({} if len(embedded) == len(terms) else {"names.embedded": embedded.astype(np.int32)}),
        "names.term": np.array(terms, np.int32),
        **pack_strings("names.spelling", spellings),
        **pack_strings("names.folded", map(fold, spellings)),
        "names.faiss": pack_vectors(vectors),
    }


class Names:
    """Entity names, aliases and short text values. A later segment may add entries for any term.

    An entry that has no vector is found only by its spelling.
    """

    def __init__(self, segments: Sequence[Arrays]) -> None:
        self.term = joined(segments, "names.term")
        self._spellings = Strings(segments, "names.spelling")
        self._folded = Strings(segments, "names.folded")
        self._indexes = [VectorIndex(segment["names.faiss"]) for segment in segments]
        self._embedded = [own.get("names.embedded", np.arange(len(own["names.term"]))) for own in segments]
        self._firsts = np.cumsum([0, *(len(segment["names.term"]) for segment in segments)])

    def __len__(self) -> int:
        return len(self.term)

    @property
    def folded(self) -> list[str]:
        return self._folded.all

    def spelling(self, entry: int) -> str:
        return self._spellings[entry]

    @cached_property
    def _by_folded(self) -> dict[str, tuple[int, ...]]:
        return positions_by_value(self.folded)

    def exact(self, folded: str) -> tuple[int, ...]:
        return self._by_folded.get(folded, ()) if folded else ()

    @cached_property
    def _by_term(self) -> tuple[Array, Array]:
        entries = np.argsort(self.term, kind="stable")
        return self.term[entries].astype(np.int64), entries

    def of_term(self, term: int) -> Array:
        """The term's entries, its name first."""
        terms, entries = self._by_term
        return entries[slice(*terms.searchsorted([term, term + 1]))]

    @cached_property
    def _by_word(self) -> dict[str, Array]:
        entries: dict[str, list[int]] = {}
        for entry, folded in enumerate(self.folded):
            for word in dict.fromkeys(folded.split()):
                entries.setdefault(word, []).append(entry)
        return {word: np.array(found, np.int64) for word, found in entries.items()}

    @cached_property
    def words(self) -> list[str]:
        return list(self._by_word)

    def with_word(self, word: str) -> Array:
        return self._by_word.get(word, _NO_ENTRIES)

    @cached_property
    def embedded(self) -> Array:
        """The entries that have a vector, ascending."""
        return np.concatenate([own + first for own, first in zip(self._embedded, self._firsts, strict=False)])

    @cached_property
    def _first_vectors(self) -> Array:
        """Each segment's first position in `embedded`."""
        return np.cumsum([0, *map(len, self._embedded)])

    def nearest(self, vector: Vectors, k: int) -> tuple[Array, Vectors]:
        """Up to `k` entries and their cosines, best first."""
        results = [index.search(vector, k) for index in self._indexes]
        positions = [found + first for (found, _), first in zip(results, self._first_vectors, strict=False)]
        entries = self.embedded[np.concatenate(positions)]
        cosines = np.concatenate([cosines for _, cosines in results])
        best = np.lexsort((entries, -cosines))[:k]
        return entries[best], cosines[best]

    def has_vector(self, entries: ArrayLike) -> Array:
        wanted = np.asarray(entries, np.int64)
        return np.asarray(self.embedded.searchsorted(wanted, "right") > self.embedded.searchsorted(wanted))

    def vectors(self, entries: ArrayLike) -> Vectors:
        """Zeros for an entry that has none."""
        wanted = np.asarray(entries, np.int64)
        if len(self.embedded) == len(self):
            return self._stored_vectors(wanted)
        is_there = self.has_vector(wanted)
        found = self._stored_vectors(self.embedded.searchsorted(wanted[is_there]))
        vectors = np.zeros((len(wanted), found.shape[1]), np.float32)
        vectors[is_there] = found
        return vectors

    def _stored_vectors(self, positions: Array) -> Vectors:
        firsts = self._first_vectors
        homes = firsts.searchsorted(positions, "right") - 1
        if len(positions) and (homes == (home := int(homes[0]))).all():
            return self._indexes[home].vectors(positions - firsts[home])
        pieces = [
            index.vectors(positions[homes == number] - firsts[number])
            for number, index in enumerate(self._indexes)
        ]
        return np.concatenate(pieces)[np.argsort(np.argsort(homes, kind="stable"))]


class UsedNames(Names):
    """The entries of the terms that still have facts, numbered anew. The others stay for old versions."""

    def __init__(self, whole: Names, unused: Array) -> None:
        self._whole, self._entries = whole, np.flatnonzero(~np.isin(whole.term, unused))
        self.term = whole.term[self._entries]

    @cached_property
    def _kept_folded(self) -> list[str]:
        return list(map(self._whole.folded.__getitem__, self._entries.tolist()))

    @property
    def folded(self) -> list[str]:
        return self._kept_folded

    def spelling(self, entry: int) -> str:
        return self._whole.spelling(int(self._entries[entry]))

    @cached_property
    def embedded(self) -> Array:
        return np.flatnonzero(self._whole.has_vector(self._entries))

    def nearest(self, vector: Vectors, k: int) -> tuple[Array, Vectors]:
        entries, cosines = self._whole.nearest(vector, k + len(self._whole.embedded) - len(self.embedded))
        best = np.flatnonzero(np.isin(entries, self._entries))[:k]
        return self._entries.searchsorted(entries[best]), cosines[best]

    def vectors(self, entries: ArrayLike) -> Vectors:
        return self._whole.vectors(self._entries[np.asarray(entries, np.int64)])
