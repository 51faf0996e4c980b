"""Words that say nothing of the graph: a title, "the name of", and the verb of "that we offer"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.understanding.knowledge import Knowledge
from retriever.lexicon.words import MODALS, word_set
from retriever.linking.tokens import Token, make_token

_TITLES = word_set("mr mrs ms mx miss mister dr prof")
_HAVING = word_set("offer sell stock carry get employ provide keep hold own list")


def without_idle_words(knowledge: Knowledge, tokens: Sequence[Token]) -> list[Token]:
    kept = list(tokens)
    for at in reversed(range(len(kept))):
        if end := _title_end(knowledge, kept, at):
            name = kept[end]
            kept[at : end + 1] = [replace(name, case="title") if name.case == "initial" else name]
        elif _asks_for_a_name(knowledge, kept, at):
            del kept[at : at + 3]
        elif _means_having(knowledge, kept, at):
            kept[at] = make_token(kept[at].text, kept[at].start, "have", kept[at].case)
    return kept


def follows_a_title(question: str, token: Token) -> bool:
    return any(word.rstrip(".").lower() in _TITLES for word in question[: token.start].split()[-1:])


def _title_end(knowledge: Knowledge, tokens: Sequence[Token], at: int) -> int:
    """Where the name after a title begins; 0 if there is none, or the title is part of that name."""
    title, entries = tokens[at], knowledge.entities.words.entries
    end = at + 1 + any(token.word == "." for token in tokens[at + 1 : at + 2])
    if title.word not in _TITLES or title.case == "upper" or end >= len(tokens):
        return 0
    name = tokens[end]
    if title.word == "miss" and not (title.text.istitle() and name.text.istitle()):
        return 0
    known = name.content and entries((name.folded,))
    return end if known and not entries((title.word, name.folded)) else 0


def _asks_for_a_name(knowledge: Knowledge, tokens: Sequence[Token], at: int) -> bool:
    """Every answer is given by name, so "the name of the oldest pupil" needs no relation called "name"."""
    if [token.lemma for token in tokens[at : at + 3]] != ["the", "name", "of"]:
        return False
    described = any(token.content and token.case == "lower" for token in tokens[at + 3 :])
    return described and knowledge.graph.relations.find("name") is not None


def _means_having(knowledge: Knowledge, tokens: Sequence[Token], at: int) -> bool:
    """The graph has no term for "we", so what we offer is what it holds, unless a relation says otherwise."""
    before = [token.word for token in tokens[max(at - 2, 0) : at] if token.word not in MODALS]
    token = tokens[at]
    ours = before[-1:] == ["we"] or (before[-1:] == ["i"] and token.word == "get")
    return ours and token.word in _HAVING and token.root not in knowledge.wordings.by_root
