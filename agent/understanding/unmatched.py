"""The words of a question that look like names and are none in the graph, and what comes nearest."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from agent.understanding.cues import cue_lemmas
from agent.understanding.knowledge import Knowledge
from agent.understanding.mentions import Mentions
from agent.understanding.question import Question
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import AUXILIARIES, word_set
from retriever.linking.tokens import Token, first_of, is_code, mask_of, union

_SOMEONE = word_set("he she him")
_SUMMING_UP = word_set("summarise summarize recap rundown characterise analyse")


def written_as_names(knowledge: Knowledge, question: Question, partial: int = 0) -> int:
    """The tokens that look like a name, or go on from the `partial` one: "Ana Ruiz" is not Ana Lima."""
    cued = union(cue.mask for cue in question.cues)
    found = []
    for at, token in enumerate(question.tokens):
        if not token.content or cued >> at & 1:
            continue
        if knowledge.entities.words.is_common(token) or token.root in knowledge.wordings.by_root:
            continue
        beside = (
            (partial << 1 | partial >> 1) >> at & 1
            and token.case != "lower"
            and not knowledge.is_english(token)
        )
        caseless = token.text.lower() == token.text.upper()  # another script, or digits that are no number
        if token.case == "title" or beside or caseless or (token.case == "upper" and is_code(token)):
            found.append(at)
    return mask_of(found)


def unplaced(knowledge: Knowledge, question: Question, mentions: Mentions, kind: int) -> tuple[str, ...]:
    used = union(name.mask for name in mentions.names) | union(time.mask for time in question.times)
    worded = union(trigger.mask for trigger in mentions.triggers)
    # Only a name before it can be what a pronoun stands for.
    first_name = min((first_of(name.mask) for name in mentions.names), default=len(question.tokens))
    strange = mask_of(
        at
        for at, token in enumerate(question.tokens)
        if (token.word in _SOMEONE and (at < first_name or question.tokens[at - 1].word in AUXILIARIES))
        or (token.case == "flat" and token.word.isalpha() and not _is_known(knowledge, token))
    )
    left = (written_as_names(knowledge, question) & ~worded | strange) & ~used & ~kind
    runs = groupby(enumerate(question.tokens), lambda entry: left >> entry[0] & 1)
    return tuple(" ".join(token.text for _, token in run) for unknown, run in runs if unknown)


def _is_known(knowledge: Knowledge, token: Token) -> bool:
    return (
        knowledge.is_word(token) or token.lemma in known_lemmas() | cue_lemmas() or token.word in _SUMMING_UP
    )


def nearest(knowledge: Knowledge, phrases: Sequence[str]) -> list[str]:
    """The relation and the names that come closest to each phrase."""
    graph, found = knowledge.graph, []
    for phrase in phrases[:3]:
        relation = int((graph.profile.relation_vectors @ graph.encoder.vector(phrase)).argmax())
        found += [
            graph.terms.name(int(graph.names.term[e])) for e, _ in knowledge.entities.nearest(phrase, 2)
        ]
        found.append(graph.relations.name(relation))
    return list(dict.fromkeys(found))
