"""Mentions that another one rules out, whatever their scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from indices.terms import TermKind
from retriever.graph import Graph
from retriever.linking.classes import Classes
from retriever.linking.mentions import Mention, is_whole
from retriever.linking.tokens import Token, is_code, last_of, positions, union

_PROSE = ("comment", "description", "definition", "abstract")


def without_outranked(
    graph: Graph,
    classes: Classes,
    roles: Callable[[int], Mapping[int, int]],
    tokens: Sequence[Token],
    mentions: Sequence[Mention],
) -> list[Mention]:
    mentions = [mention for mention in mentions if not _is_prose(graph, roles, mention)]
    coded = {mention.mask for mention in mentions if _is_coded(tokens, mention)}
    kept = [m for m in mentions if not any(mask & m.mask == m.mask != mask for mask in coded)]
    kept = [_settled(mention) if mention.mask in coded else mention for mention in kept]
    nouns = [m for m in kept if is_whole(m.signals) and classes.sorted_by(m.terms[0]) is not None]
    if not nouns:
        return kept
    masks = {noun.mask for noun in nouns}

    def is_outranked(mention: Mention) -> bool:
        """A class noun is no part of a longer name, and several in the plural are no text."""
        text = graph.terms.kinds[mention.terms[0]] == TermKind.TEXT
        if mention.mask in masks:
            return mention not in nouns and (text or not is_whole(mention.signals))
        all_nouns = union(mask for mask in masks if mask & mention.mask == mask) == mention.mask
        plural = tokens[last_of(mention.mask)].word.endswith("s") and "shape exact" not in mention.signals
        return all_nouns and plural and mention not in nouns

    return [mention for mention in kept if not is_outranked(mention)]


def _settled(mention: Mention) -> Mention:
    """Its code says which thing is meant, so the digits that it leaves out are no year or edition."""
    return replace(
        mention,
        signals=tuple(s for s in mention.signals if s not in ("missing number", "one of many editions")),
    )


def _is_prose(graph: Graph, roles: Callable[[int], Mapping[int, int]], mention: Mention) -> bool:
    """Whether the words only occur in a comment or a description, which names nothing."""
    term = mention.terms[0]
    if mention.family or "shape exact" in mention.signals or graph.terms.kinds[term] != TermKind.TEXT:
        return False
    return all(graph.profile.relations[role // 2].words in _PROSE for role in roles(term))


def _is_coded(tokens: Sequence[Token], mention: Mention) -> bool:
    """Whether a code and the words beside it are all in one name: "the XR200 desk lamp"."""
    run = [tokens[at] for at in positions(mention.mask) if tokens[at].folded]
    spelled = "shape exact" in mention.signals or mention.signals.count("by same") == len(run)
    return spelled and any(map(is_code, run))
