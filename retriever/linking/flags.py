"""The relations whose objects are yes and no, in any of the usual spellings."""

from __future__ import annotations

from typing import NamedTuple

from indices.index import Index
from indices.terms import TermKind
from indices.text import fold
from retriever.graph import Graph
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import FUNCTION_WORDS, lemma, word_set

_YES, _NO = word_set("yes y true 1"), word_set("no n false 0")
_COUNTED = word_set("number count total score rank level")


class Flag(NamedTuple):
    heading: tuple[str, ...]
    """The lemmas of its telling words."""
    yes: tuple[int, ...]
    no: tuple[int, ...]
    spellings: frozenset[str]


def flag_of(graph: Index | Graph, relation: int) -> Flag | None:
    profile, terms = graph.profile.relations[relation], graph.profile.examples(2 * relation + 1)
    if not terms or profile.objects > len(terms):
        return None
    values, words = {term: fold(graph.terms.name(term)) for term in terms}, profile.words.split()
    yes, no = (tuple(term for term in terms if values[term] in own) for own in (_YES, _NO))
    is_number = graph.relations.value_kind(relation) == TermKind.NUMBER
    is_clear = (yes and no) or all(len(value) > 1 for value in values.values())  # "N" alone may be north.
    if len(yes + no) < len(terms) or not is_clear or (is_number and any(map(_is_counted, words))):
        return None
    heading = tuple(lemma(word) for word in words if word not in FUNCTION_WORDS or word == "not")
    return Flag(heading, yes, no, frozenset(values.values())) if heading else None


def _is_counted(word: str) -> bool:
    """A column of 0 and 1 under "goals" holds numbers."""
    is_plural = word.endswith("s") and lemma(word) != word and word not in FUNCTION_WORDS
    return is_plural or word in _COUNTED or bool(quantity_of(word))
