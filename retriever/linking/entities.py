"""Entity linking: every run of tokens that may name something, with several candidates for each."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from indices.text import relation_words
from retriever.graph import Graph
from retriever.lexicon.concepts import kinds_by_noun
from retriever.lexicon.words import other_names, root, word_set
from retriever.linking.classes import Classes
from retriever.linking.mentions import Aligner, Mention
from retriever.linking.name_words import Hit, NameWords
from retriever.linking.outranked import without_outranked
from retriever.linking.signals import COSINES, COUNTS, ladder
from retriever.linking.tokens import Token, first_of, last_of, span

_JOINERS = word_set("of the for and on in to at from 's - . , / ( ) : '")
_LONGEST_NAME = 20
_MOST_RUN_TOGETHER = 5
_SHORTLIST = 40
_MOST_TO_COMPARE = 800
_NEAREST_COSINE = 0.6

Candidate = tuple[int, int, int]  # first token, last token, entry


class EntityLinker:
    def __init__(self, graph: Graph, aliases: Mapping[str, Sequence[int]]) -> None:
        """`aliases` maps a user's own folded spellings to terms."""
        self._graph = graph
        self._aliases = aliases
        self.words = NameWords(graph)
        self.roles = lru_cache(maxsize=50_000)(graph.roles)
        self.classes = Classes(graph, self.roles)
        self._likeliest = lru_cache(maxsize=5_000)(self._rank)
        self._nearest_of = lru_cache(maxsize=5_000)(self._find_nearest_of)
        self.nearest = lru_cache(maxsize=5_000)(self._find_nearest)

    def facts_of(self, term: int) -> int:
        return sum(self.roles(term).values())

    def link(self, tokens: Sequence[Token], grammar: int = 0) -> list[Mention]:
        """The tokens of the mask `grammar` are taken for part of a name only if the name has them."""
        hits = [self.words.hits(tokens, at) for at in range(len(tokens))]
        aligner = Aligner(self._graph, self.words, tokens, hits)
        mentions: list[Mention] = []
        candidates: dict[Candidate, list[str]] = {}
        spelled_out = 0
        for first, last, written in _runs(tokens):
            for entry in self._graph.names.exact(written):
                candidates[first, last, entry] = []
                spelled_out |= span(first, last)
            taught = ("shape exact", "same spelling", "taught", *["exact word"] * min(last - first + 1, 4))
            mentions += [Mention(span(first, last), (t,), taught) for t in self._aliases.get(written, ())]
            if 0 < last - first < _MOST_RUN_TOGETHER:
                mentions += (
                    Mention(span(first, last), (t,), taught[:2] + taught[3:])
                    for t in self._run_together(written)
                )
        for first, last, entries in self._shared(tokens, hits):
            rivals = ladder("rivals", len(entries), COUNTS)
            for entry in self._likeliest(entries):
                candidates.setdefault((first, last, entry), rivals)
            for candidate in self._described(tokens, first, last, entries, grammar):
                candidates.setdefault(candidate, [])
            mentions += self._family(aligner, first, last, entries)
        for (first, last, entry), signals in candidates.items():
            if mention := aligner.align(first, last, entry):
                edition = ["one of many editions"] * (bool(signals) and "missing number" in mention.signals)
                mentions.append(replace(mention, signals=(*mention.signals, *signals, *edition)))
        mentions += self._by_meaning(tokens, aligner, spelled_out | grammar)
        return self._in_context(
            tokens, without_outranked(self._graph, self.classes, self.roles, tokens, mentions)
        )

    def _run_together(self, written: str) -> Iterator[int]:
        """The terms whose name is these words in camel case, as RDF without labels has them."""
        names = self._graph.names
        entries = names.exact(written.replace(" ", ""))
        return (
            int(names.term[entry]) for entry in entries if relation_words(names.spelling(entry)) == written
        )

    def _shared(
        self, tokens: Sequence[Token], hits: Sequence[Sequence[Hit]]
    ) -> Iterator[tuple[int, int, frozenset[int]]]:
        """Each run of tokens whose content words all stand in some names, with those names."""
        steps: list[dict[int, frozenset[int]]] = [{} for _ in tokens]
        for step, here in zip(steps, hits, strict=True):
            for hit in here:
                entries = self.words.entries(hit.words)
                step[hit.last] = step[hit.last] | entries if hit.last in step else entries
        for first in range(len(tokens)):
            frontier = dict(steps[first])
            while frontier:
                last = min(frontier)
                entries = frontier.pop(last)
                yield first, last, entries
                at = _past_joiners(tokens, last + 1)
                if at >= len(tokens) or at - first >= _LONGEST_NAME:
                    continue
                onward = {end: both for end, more in steps[at].items() if (both := entries & more)}
                # One capitalised word may be no part of the name: "the Foreign Office of Chile".
                if not onward and tokens[at].capital and (at := _past_joiners(tokens, at + 1)) < len(tokens):
                    onward = {end: both for end, more in steps[at].items() if (both := entries & more)}
                for end, both in onward.items():
                    frontier[end] = frontier.get(end, frozenset()) | both

    def _rank(self, entries: frozenset[int]) -> list[int]:
        """The shortest of the names, and the best known."""
        names = self._graph.names
        short = heapq.nsmallest(_SHORTLIST, entries, key=lambda e: (names.folded[e].count(" "), e))
        known = sorted(short, key=lambda entry: -self.facts_of(int(names.term[entry])))
        shortest = sorted(known, key=lambda entry: names.folded[entry].count(" "))
        return list(dict.fromkeys(shortest[:3] + known[:3]))

    def _described(
        self, tokens: Sequence[Token], first: int, last: int, entries: frozenset[int], grammar: int
    ) -> Iterator[Candidate]:
        """Names that hold the run and may be meant by it together with the words beside it."""
        run = tokens[first : last + 1]
        if len(entries) > _MOST_TO_COMPARE or all(self.words.is_common(t) and not t.capital for t in run):
            return
        encoder = self._graph.encoder
        for start, end in _widenings(tokens, first, last):
            beside = [t.word for t in (*tokens[start:first], *tokens[last + 1 : end + 1]) if t.content]
            fair = not grammar & span(start, end) & ~span(first, last)
            if fair and all(encoder.knows(word.removesuffix("s")) or encoder.knows(word) for word in beside):
                yield from ((start, end, entry) for entry in self._nearest_of(entries, tuple(beside)))

    def _find_nearest_of(self, entries: frozenset[int], words: tuple[str, ...]) -> list[int]:
        """Of these names, those nearest in meaning to the words, and the likeliest that hold a synonym."""
        ordered = np.array(sorted(entries))
        meaning = np.sum([self._graph.encoder.vector(word) for word in words], axis=0)
        nearest = ordered[np.argsort(-(self._graph.names.vectors(ordered) @ meaning), kind="stable")[:2]]
        worded = entries & self.words.with_synonym(root(words[-1]))
        return [*nearest.tolist(), *self._likeliest(worded)]

    def _family(self, aligner: Aligner, first: int, last: int, entries: frozenset[int]) -> list[Mention]:
        names = self._graph.names
        if len(entries) < 2:
            return []
        used, strays = aligner.matches(first, last, names.folded[self._likeliest(entries)[0]].split())
        if strays or not used or any(hit.how not in ("same", "plural", "stem") for hit in used):
            return []
        words = tuple(word for hit in used for word in hit.words)
        phrase = " ".join(words)
        sample = heapq.nsmallest(_SHORTLIST, self.words.entries(words))
        members = [int(names.term[entry]) for entry in sample if f" {phrase} " in f" {names.folded[entry]} "]
        if len(members) < 2:
            return []
        busiest = {max(roles, key=roles.__getitem__) for t in members[:8] if (roles := self.roles(t))}
        signals = [
            "family",
            f"family|{aligner.look(first, last)}",
            f"family roles {min(len(busiest), 3)}",
            f"family is a name {bool(names.exact(phrase))}",
            *(f"family by {hit.how}" for hit in used),
            *ladder("family size", len(members), COUNTS),
        ]
        return [Mention(span(first, last), tuple(members[:8]), tuple(signals), (f"family {phrase}",), phrase)]

    def _by_meaning(self, tokens: Sequence[Token], aligner: Aligner, spelled_out: int) -> Iterator[Mention]:
        """The nearest names in the FAISS index to ordinary words that spell no name."""
        encoder = self._graph.encoder
        for at, token in enumerate(tokens):
            if spelled_out >> at & 1 or not token.content or not token.word.isalpha():
                continue
            # "France" is near to "Lisbon", and "country" to both, yet none of them stands for another.
            if token.capital or token.lemma in kinds_by_noun() or (token.word,) in other_names():
                continue
            if self.words.entries((token.word,)) or not encoder.knows(token.word.removesuffix("s")):
                continue
            for entry, cosine in self.nearest(token.word, 2):
                if cosine >= _NEAREST_COSINE:
                    signals = (f"meaning|{aligner.look(at, at)}", *ladder("meaning", cosine, COSINES))
                    wording = f"wording {token.word}={self._graph.names.folded[entry]}"
                    yield Mention(1 << at, (int(self._graph.names.term[entry]),), signals, (wording,))

    def _find_nearest(self, text: str, count: int) -> list[tuple[int, float]]:
        entries, cosines = self._graph.names.nearest(self._graph.encoder.vector(text), count)
        return list(zip(entries.tolist(), cosines.tolist(), strict=True))

    def _in_context(self, tokens: Sequence[Token], mentions: Sequence[Mention]) -> list[Mention]:
        """Adds how each mention fares beside its rivals, and whether it cuts a longer name short."""
        most: dict[int, int] = {}
        for mention in mentions:
            if not mention.family:
                most[mention.mask] = max(most.get(mention.mask, 1), self.facts_of(mention.terms[0]))
        longer = {
            (mention.mask, shape)
            for mention in mentions
            for shape in ("exact", "whole", "core")
            if f"shape {shape}" in mention.signals
        }
        families = {mention.mask for mention in mentions if mention.family}
        judged = []
        for mention in mentions:
            mask = mention.mask
            if mention.family and any(other & mask == mask != other for other in families):
                continue
            kind = "family" if mention.family else "exact" if "shape exact" in mention.signals else "part"
            signals = sorted({f"inside {shape}" for other, shape in longer if other & mask == mask != other})
            if kind == "part" and "inside whole" in signals:
                continue
            signals += [f"rivals a name|{kind}"] * (kind != "exact" and (mask, "exact") in longer)
            for at, side in ((first_of(mask) - 1, "before"), (last_of(mask) + 1, "after")):
                if 0 <= at < len(tokens) and tokens[at].content and tokens[at].case != "lower":
                    rare = not self.words.is_common(tokens[at])
                    signals.append(f"beside {tokens[at].case}|{rare}|{side}|{kind}")
            if not mention.family:
                signals += ladder("standing", self.facts_of(mention.terms[0]) / most[mask], (0.1, 0.5, 1))
            judged.append(replace(mention, signals=(*mention.signals, *signals)))
        return judged


def _past_joiners(tokens: Sequence[Token], at: int) -> int:
    while at < len(tokens) and tokens[at].word in _JOINERS:
        at += 1
    return at


def _runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
    """Every run of tokens that could be a whole name, folded."""
    for first, opening in enumerate(tokens):
        if not opening.folded:
            continue
        written, marked = "", False
        for last in range(first, min(first + _LONGEST_NAME, len(tokens))):
            token = tokens[last]
            if token.folded:
                written = f"{written} {token.folded}" if written else token.folded
                marked = marked or token.content or token.capital
                if marked:
                    yield first, last, written


def _widenings(tokens: Sequence[Token], first: int, last: int) -> Iterator[tuple[int, int]]:
    """The run with up to three content words on one side: "the chief of X", "X's armed forces"."""
    at, taken = first - 1, 0
    while at >= 0 and taken < 3 and (tokens[at].content or tokens[at].word in ("of", "the", "-")):
        if tokens[at].content:
            taken += 1
            yield at, last
        at -= 1
    at, taken = last + 1, 0
    while at < len(tokens) and taken < 3 and (tokens[at].content or tokens[at].word in ("'s", "-")):
        if tokens[at].content:
            taken += 1
            yield first, at
        at += 1
