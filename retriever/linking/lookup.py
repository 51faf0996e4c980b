"""Looks up a name by itself, with no question around it."""

from __future__ import annotations

import heapq
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from indices.text import fold
from indices.time.value import Time
from retriever.graph import Graph, TimeLimitError
from retriever.plan import nodes as n

_LEAST_SCORE = 0.5
_CLOSE_SPELLING = 80
_CLOSE_WORDS = 20
_BY_WORDS, _BY_MEANING = 0.95, 0.8
"""The most that each kind of match scores. The exact name scores 1."""
_SHORTLIST = 500
_RELATIONS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class FoundName:
    """`id` serves as a pick and as a name in a plan. `relations` are those with most of its facts."""

    id: str
    name: str
    score: float
    facts: int
    relations: list[str]


def look_up(graph: Graph, text: str, limit: int) -> list[FoundName]:
    """The best matches by spelling and by meaning. Among equals, the one with more facts comes first."""
    scores: dict[int, float] = {}
    for entry, score in heapq.nlargest(_SHORTLIST, _entries(graph, text, limit), key=lambda pair: pair[1]):
        if score >= _LEAST_SCORE:
            scores.setdefault(int(graph.names.term[entry]), round(score, 2))
    found = (_describe(graph, term, score) for term, score in scores.items())
    return heapq.nlargest(limit, found, key=lambda name: (name.score, name.facts))


def class_terms(graph: Graph) -> list[int]:
    """The graph's classes, the largest first."""
    typing = [at for at, own in enumerate(graph.profile.relations) if own.typing]
    terms = [term for at in typing for term in graph.profile.examples(2 * at + 1)]
    # An endpoint may be too large to list its classes in time.
    with suppress(TimeLimitError):
        plan = n.Ends("object", n.Match(None, tuple(map(graph.relations.ref, typing)), None))
        terms += graph.session(Time.today()).term_ids(plan).tolist() if typing else []
    return list(dict.fromkeys(terms))


def _entries(graph: Graph, text: str, limit: int) -> list[tuple[int, float]]:
    names, words = graph.names, fold(text).split()
    shared: dict[int, float] = {}
    for word in words:
        close = process.extract(
            word, names.words, scorer=fuzz.ratio, score_cutoff=_CLOSE_SPELLING, limit=_CLOSE_WORDS
        )
        best = {entry: ratio for other, ratio, _ in close[::-1] for entry in names.with_word(other).tolist()}
        for entry, ratio in best.items():
            shared[entry] = shared.get(entry, 0) + _BY_WORDS * ratio / 100 / len(words)
    scored = [*((entry, 1.0) for entry in names.exact(" ".join(words))), *shared.items()]
    # The encoder gives all words that it does not know much the same vector.
    if words and all(map(graph.encoder.knows, words)):
        entries, cosines = names.nearest(graph.encoder.vector(text), limit)
        scored += zip(entries.tolist(), (_BY_MEANING * cosines).tolist(), strict=True)
    return scored


def _describe(graph: Graph, term: int, score: float) -> FoundName:
    counts: Counter[str] = Counter()
    for role, facts in graph.roles(term).items():
        counts[graph.relations.ref(role // 2)] += facts
    relations = [relation for relation, _ in counts.most_common(_RELATIONS_SHOWN)]
    return FoundName(graph.terms.key(term), graph.terms.name(term), score, counts.total(), relations)
