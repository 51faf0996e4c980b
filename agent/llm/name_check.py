"""Checks that a plan is about the names in the question: none dropped, none added and none swapped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA

from agent.llm.quoting import NAME_LENGTH, as_data, shortened
from agent.llm.reply import BadReplyError
from agent.understanding.decision import Decision
from indices.text import fold, relation_words
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.walk import walk

_WORD = re.compile(r"(?<!\w['’])[^\W_][^\s!-/:-@\[-`{-~’“”–—？]*")
_FILLERS = {"the", "of", "a", "an", "and", "in", "at", "for", "to", "on", "i", "mr", "mrs", "ms", "dr"}
_ENDINGS = ("s", "es", "n", "an", "ian", "ese")
_VERB_ENDINGS = ("ed", "ing")
_SAME_MEANING = 0.5


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    folded: str
    name_like: bool


class NameCheck:
    """`question` has its times blanked out, as the capital of a month marks no name."""

    def __init__(self, graph: Graph, question: str, history: Sequence[str], hints: Decision) -> None:
        self._graph = graph
        self._hinted = set(hints.entities)
        self._unplaced = _folded_words(hints.unplaced)
        self._earlier = _folded_words(history)
        self._words = _words(question)
        spoken = f" {fold(question)} "
        names = (fold(graph.terms.name(term)) for term in hints.entities)
        self._spelled_out = _folded_words(
            name for name in names if f" {name} " in spoken and (" " in name or not graph.encoder.knows(name))
        )

    def check(self, plan: n.Plan) -> None:
        graph, nodes = self._graph, list(walk(plan))
        relations = _relation_spellings(graph, nodes)
        known = _with_initials(relations) | _folded_words(
            node.words if isinstance(node, n.Named) else node.type
            for node in nodes
            if isinstance(node, n.Named | n.OfType)
        )
        by_meaning = False
        for ref in dict.fromkeys(node.ref for node in nodes if isinstance(node, n.Term)):
            terms = graph.terms.find(ref)
            names = [name for term in terms for name in (graph.terms.name(term), *graph.terms.aliases(term))]
            words = _with_initials([ref, *names])
            known |= words
            spoken = {word.folded for word in self._words} | self._earlier
            if any(
                self._is_among(word, words) for word in spoken - (_FILLERS if words - _FILLERS else set())
            ):
                self._check_neighbours(names, relations)
            elif self._hinted.intersection(terms) and not any(map(self._is_strange, self._words)):
                by_meaning = True
            else:
                raise BadReplyError(f"The question does not mention {_shown(ref)}.")
        for word in self._words:
            is_name = word.name_like or word.folded in self._spelled_out
            if not is_name or word.folded in _FILLERS or self._is_among(word.folded, known):
                continue
            if self._in_a_name(word.folded) or not (by_meaning or self._means(word.folded, relations)):
                raise BadReplyError(
                    f"The plan leaves out {_shown(word.text)}. Put nothing else in its place."
                )

    def _check_neighbours(self, names: Sequence[str], relations: Sequence[str]) -> None:
        """In "ana ruiz", an unknown word stands where "Ana Lima" has her surname."""
        own = _folded_words(names)
        spoken = {word.folded for word in self._words}
        for left, right in pairwise(self._words):
            for first, second in (pair for name in names for pair in pairwise(fold(name).split())):
                if left.folded == first:
                    word, missing = right, second
                elif right.folded == second:
                    word, missing = left, first
                else:
                    continue
                if word.folded not in self._unplaced or missing in spoken or self._is_among(word.folded, own):
                    continue
                if word.folded.endswith(_VERB_ENDINGS):
                    continue
                if self._closeness(word.folded, [missing]) > self._closeness(word.folded, relations):
                    raise BadReplyError(f"{_shown(f'{left.text} {right.text}')} is not {_shown(names[0])}.")

    def _is_strange(self, word: _Word) -> bool:
        return word.folded in self._unplaced and (
            word.name_like or not self._graph.encoder.knows(word.folded)
        )

    def _in_a_name(self, word: str) -> bool:
        return len(self._graph.names.with_word(word)) > 0

    def _is_among(self, word: str, words: set[str]) -> bool:
        """Also as a plural, an adjective or a typo, unless the word belongs to another name as it stands."""
        if word in words or any(word == other + "s" or other == word + "s" for other in words):
            return True
        if len(word) < 5 or not word.isalpha() or self._in_a_name(word):
            return False
        return any(
            word.removeprefix(other) in _ENDINGS or OSA.distance(word, other) <= 1 + len(word) // 10
            for other in words
        )

    def _means(self, word: str, relations: Sequence[str]) -> bool:
        return self._closeness(word, relations) >= _SAME_MEANING

    def _closeness(self, word: str, phrases: Sequence[str]) -> float:
        vector = self._graph.encoder.vector
        return max((float(vector(word) @ vector(phrase)) for phrase in phrases), default=0.0)


def _words(question: str) -> list[_Word]:
    """A word is like a name if it has a capital within a sentence, or its script has no capitals."""
    found = list(_WORD.finditer(question))
    capitals_tell = any(word[0][0].islower() for word in found)
    words: list[_Word] = []
    end = 0
    for word in found:
        letter = word[0][0]
        opens_sentence = not words or any(mark in question[end : word.start()] for mark in "?!.:")
        marked = letter.isupper() and capitals_tell and not opens_sentence
        name_like = marked or (letter.isalpha() and letter.upper() == letter.lower())
        words += [_Word(word[0], part, name_like) for part in fold(word[0]).split()]
        end = word.end()
    return words


def _relation_spellings(graph: Graph, nodes: Sequence[n.Plan]) -> list[str]:
    refs = (ref for node in nodes if isinstance(node, n.Match) for ref in node.relations)
    relations = [found for ref in refs if (found := graph.relations.find(ref)) is not None]
    names = (
        name for found in relations for name in (graph.relations.name(found), *graph.relations.aliases(found))
    )
    return [relation_words(name) for name in names]


def _folded_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in fold(text).split()}


def _with_initials(names: Sequence[str]) -> set[str]:
    words = _folded_words(names)
    for parts in (fold(name).split() for name in names):
        for kept in (parts, [part for part in parts if part not in _FILLERS]):
            if len(kept) > 1:
                words.add("".join(part[0] for part in kept))
    return words


def _shown(name: str) -> str:
    return as_data(shortened(name, NAME_LENGTH))
