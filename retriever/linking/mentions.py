"""A mention, and the signals that say how well some tokens fit a name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from indices.text import fold
from retriever.graph import Graph
from retriever.lexicon.words import FUNCTION_WORDS, root, synonyms
from retriever.linking.name_words import Hit, NameWords
from retriever.linking.signals import COSINES, SHARES, ladder
from retriever.linking.tokens import Token, span

_LEAST_LIKENESS = 0.33
_SYNONYM_LIKENESS = 0.65


@dataclass(frozen=True, slots=True)
class Mention:
    """Some tokens read as one term or, with `family`, as every name that holds those words."""

    mask: int
    terms: tuple[int, ...]
    """The term, or a sample of the family."""
    signals: tuple[str, ...]
    wordings: tuple[str, ...] = ()
    """Signals that hold words of this graph, which only weights adapted to it can judge."""
    family: str = ""


def is_whole(signals: Sequence[str]) -> bool:
    """Whether a mention has every word of its name, if in another form, but for any parenthesis."""
    return not {"shape exact", "shape whole", "shape core"}.isdisjoint(signals)


class Aligner:
    """Lines the tokens of one question up with names."""

    def __init__(
        self, graph: Graph, words: NameWords, tokens: Sequence[Token], hits: Sequence[Sequence[Hit]]
    ) -> None:
        self._graph = graph
        self._words = words
        self._tokens = tokens
        self._hits = hits

    def look(self, first: int, last: int) -> str:
        """Whether the tokens are written like a name."""
        run = self._tokens[first : last + 1]
        content = [token for token in run if token.content] or list(run)
        case = "title" if any(token.capital for token in run) else content[-1].case
        if all(token.folded.isdigit() for token in content):
            return "digits"
        if all(self._words.is_common(token) for token in content):
            return f"{case}|common"
        return f"{case}|{'known' if all(self._graph.encoder.knows(t.folded) for t in content) else 'rare'}"

    def matches(self, first: int, last: int, name: Sequence[str]) -> tuple[list[Hit], list[Token]]:
        """The hits that fall in the name, and the content tokens that have none."""
        used: list[Hit] = []
        strays: list[Token] = []
        unused = list(name)
        at = first
        while at <= last:
            fitting = (h for h in self._hits[at] if h.last <= last and all(w in unused for w in h.words))
            if hit := next(fitting, None):
                used.append(hit)
                unused = [word for word in unused if word not in hit.words] + [
                    word for word in hit.words if unused.count(word) > 1
                ]
                at = hit.last
            elif self._tokens[at].content:
                strays.append(self._tokens[at])
            at += 1
        return used, strays

    def align(self, first: int, last: int, entry: int) -> Mention | None:
        names = self._graph.names
        name = names.folded[entry].split()
        spelling = names.spelling(entry)
        run = [token for token in self._tokens[first : last + 1] if token.folded]
        used, strays = self.matches(first, last, name)
        matched = {word for hit in used for word in hit.words}
        # A function word that ends a name is no mere link: "Series A".
        missing = [w for w in name if w not in matched and (w not in FUNCTION_WORDS or w == name[-1])]
        signals: list[str] = []
        wordings: list[str] = []
        if [token.folded for token in run] == name:
            shape, strays, missing = "exact", [], []
            signals += ["exact word"] * min(len(run), 4)
            written = "".join(token.text for token in run)
            signals += ["same spelling"] * (written == "".join(filter(str.isalnum, spelling)))
        else:
            shape = "alike" if strays else _shape(fold(spelling.partition("(")[0]).split(), matched, missing)
            share = 1 - sum(map(self._words.weight, missing)) / sum(map(self._words.weight, name))
            signals += ladder("name share", share, SHARES) + ["missing word"] * min(len(missing), 4)
            signals += [f"by {hit.how}" for hit in used]
            signals += ["missing number"] * any(word.isdigit() for word in missing)
            wordings += [f"missing {word}" for word in missing]
            for token in run:
                if not token.content and token.folded not in name:
                    signals.append(f"inner {token.word}")
        for token in strays:
            synonym = not synonyms(token.root).isdisjoint(map(root, missing))
            likeness = max(self._likeness(token, missing), _SYNONYM_LIKENESS * synonym)
            # One proper name never stands for another, however alike they are.
            if token.capital and not synonym and not self._words.is_common(token):
                return None
            signals += ["stray synonym"] * synonym
            if likeness < _LEAST_LIKENESS:
                if len(used) < 2 or len(strays) > 1 or not self._words.is_common(token):
                    return None
                signals.append("stray unlike")
            signals += [f"stray {token.case}", *ladder("stray", likeness, COSINES)]
            wordings += [f"stray {token.lemma}", *(f"for {token.lemma} {word}" for word in missing)]
        look = self.look(first, last)
        size = "one" if len(run) == 1 else "many"
        signals += [f"shape {shape}", f"look {look}|{size}", f"shape {shape}|{look}"]
        signals += [f"lower name|{look}"] * spelling.islower()
        if shape != "exact" or size == "one":
            wordings.append(f"wording {' '.join(token.folded for token in run)}={names.folded[entry]}")
        return Mention(span(first, last), (int(names.term[entry]),), tuple(signals), tuple(wordings))

    def _likeness(self, token: Token, words: Sequence[str]) -> float:
        """How near in meaning a word is to the nearest of some others. An unknown word is near none."""
        encoder = self._graph.encoder
        if not (encoder.knows(token.word) or self._words.is_common(token)):
            return 0.0
        vector = encoder.vector(token.word)
        return max((float(vector @ encoder.vector(word)) for word in words[:6]), default=0.0)


def _shape(core: Sequence[str], matched: set[str], missing: Sequence[str]) -> str:
    """Which part of a name was written. `core` is the name without its parenthesis."""
    if not missing:
        return "whole"
    if not core or matched.isdisjoint(core):
        return "aside"
    if not any(word in missing for word in core):
        return "core"
    opening, ending = core[0] in matched, core[-1] in matched
    return "both ends" if opening and ending else "ending" if ending else "opening" if opening else "middle"
