"""What kinds of thing a graph has, so that a noun such as "team" can be told from a word that matters."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from indices.storage.arrays import Array
from indices.tables.graph.naming import graph_names
from indices.tables.nouns import singular
from indices.terms import TermKind
from indices.text import fold, relation_words

if TYPE_CHECKING:
    from indices.index import Index

Basis = Literal["class", "table", "heading", "name", "relation"]

_LEAST_NAMESAKES = 3
_SHARE_OF_A_ROLE = 0.6
_NAMES_SAMPLED = 200
_AFTER_HAVING = re.compile(r"(?:has|have|had) (?:an? |the )?(?!been )(.+)")
_BEFORE_OF = re.compile(r"(?:(?:is|was|are|were) )?(?:an? |the )?(.+) of")
_VERB_FORM = re.compile(r"\w\w(?:ed|ing)$")
_FUNCTION_WORDS = {
    "a",
    "an",
    "the",
    "of",
    "in",
    "at",
    "on",
    "to",
    "by",
    "for",
    "with",
    "from",
    "and",
    "is",
    "was",
}


@dataclass(frozen=True, eq=False)
class Kind:
    noun: str
    """In lower case and in the singular."""
    basis: Basis
    members: Array
    """Terms, ascending."""


class Kinds:
    """Worked out when first asked for. A thing may be of several kinds, and a noun may name several."""

    def __init__(self, index: Index) -> None:
        index.need_facts("Telling kinds of things")
        self._index = index

    @cached_property
    def all(self) -> list[Kind]:
        """The best founded first, in the order of `Basis`."""
        found = [*self._classes(), *self._headings(), *self._shared_words(), *self._roles()]
        return [kind for kind in found if kind.noun and len(kind.members)]

    @cached_property
    def _by_noun(self) -> dict[str, list[Kind]]:
        found = defaultdict(list)
        for kind in self.all:
            for noun in {kind.noun, kind.noun.rpartition(" ")[2]}:
                found[noun].append(kind)
        return dict(found)

    def named(self, noun: str) -> list[Kind]:
        """By the noun, in the singular or plural, or by its last word: "teams" finds "home team"."""
        return self._by_noun.get(_noun(noun), [])

    def members(self, noun: str) -> Array:
        return np.unique(
            np.concatenate([np.empty(0, np.int32), *(kind.members for kind in self.named(noun))])
        )

    def of(self, term: int) -> list[Kind]:
        return [kind for kind in self.all if term in kind.members[kind.members.searchsorted(term) :][:1]]

    def _things(self, relation: int, end: str) -> Array:
        facts = self._index.facts
        terms = np.unique(facts.take(end, facts.match(None, [relation], None)))
        return np.asarray(terms[self._index.terms.kinds[terms] <= TermKind.EVENT])

    def _classes(self) -> Iterator[Kind]:
        """A class has the members of those below it. The graph view gives each table's things a class."""
        index, facts = self._index, self._index.facts
        members, below = dict[int, list[Array]](), dict[int, list[int]]()
        for relation, profile in enumerate(index.profile.relations):
            if profile.typing or profile.subclass:
                rows = facts.match(None, [relation], None)
                rows = rows[np.argsort(facts.take("object", rows), kind="stable")]
                classes, firsts = np.unique(facts.take("object", rows), return_index=True)
                for term, own in zip(
                    classes.tolist(), np.split(facts.take("subject", rows), firsts[1:]), strict=False
                ):
                    if profile.typing:
                        members.setdefault(term, []).append(own)
                    else:
                        below.setdefault(term, []).extend(own.tolist())
        nouns = {_noun(table.meaning.noun) for table in index.tables}
        for term in {**members, **below}:
            reached = [term]
            for one in reached:
                reached += [other for other in below.get(one, ()) if other not in reached]
            if parts := [part for one in reached for part in members.get(one, ())]:
                noun = _noun(index.terms.name(term))
                yield Kind(noun, "table" if noun in nouns else "class", np.unique(np.concatenate(parts)))

    @cached_property
    def _columns(self) -> dict[int, str]:
        """The heading behind each relation of the graph view."""
        relations = self._index.relations
        return {
            found: key if heading.startswith(key) else heading
            for names in graph_names(self._index.tables).values()
            for heading, key in names.relations.items()
            if (found := relations.spelled(key)) is not None
        }

    def _headings(self) -> Iterator[Kind]:
        for relation, heading in self._columns.items():
            yield Kind(_noun(heading), "heading", self._things(relation, "object"))

    def _shared_words(self) -> Iterator[Kind]:
        """A word that begins or ends the names of most things in a role, as in "RFC 791" or "Tern Island"."""
        terms, bearers = self._index.terms, dict[str, list[int]]()
        for relation in range(len(self._index.relations)):
            for end in ("subject", "object"):
                things = self._things(relation, end)
                things = things[terms.kinds[things] == TermKind.ENTITY]
                sample = things[:: len(things) // _NAMES_SAMPLED + 1].tolist()
                counts = Counter(word for term in sample for word in _outer_words(terms.name(term)))
                for word, count in counts.items():
                    if count >= max(_LEAST_NAMESAKES, _SHARE_OF_A_ROLE * len(sample)):
                        own = (term for term in things.tolist() if word in _outer_words(terms.name(term)))
                        bearers.setdefault(word, []).extend(own)
        return (Kind(_noun(word), "name", np.unique(own)) for word, own in bearers.items())

    def _roles(self) -> Iterator[Kind]:
        """The subjects of "mayor of" are mayors, and the objects of "has capital" are capitals."""
        for relation, profile in enumerate(self._index.profile.relations):
            words = profile.words
            if profile.typing or profile.subclass or relation in self._columns:
                continue
            if found := _BEFORE_OF.fullmatch(words):
                noun, end = found[1], "subject"
            else:
                noun, end = found[1] if (found := _AFTER_HAVING.fullmatch(words)) else words, "object"
            if _may_be_a_noun(noun):
                yield Kind(_noun(noun), "relation", self._things(relation, end))


def _noun(name: str) -> str:
    before, space, last = relation_words(name).rpartition(" ")
    return before + space + singular(last)


def _outer_words(name: str) -> set[str]:
    words = fold(name).split()
    return (
        {word for word in (words[0], words[-1]) if word.isalpha() and len(word) > 1} - _FUNCTION_WORDS
        if len(words) > 1
        else set()
    )


def _may_be_a_noun(phrase: str) -> bool:
    """Without a tagger, a verb shows by a preposition or its ending. One such as `wrote` slips through."""
    words = phrase.split()
    is_verb = any(map(_VERB_FORM.search, words[:1])) or (bool(words) and singular(words[0]) != words[0])
    return 0 < len(words) <= 2 and not is_verb and _FUNCTION_WORDS.isdisjoint(words)
