"""How far a question leans on the conversation. A whole one is read as if it were the first."""

from __future__ import annotations

from dataclasses import replace

from agent.understanding.context import Context, recalls_a_time
from agent.understanding.question import Question
from indices.text import fold
from retriever.lexicon.words import AUXILIARIES, word_set
from retriever.linking.tokens import union

_OPENERS = word_set("and but or only also same")
_REFERRING = word_set(
    "he him his she her hers it its they them their theirs those these this ones too instead"
)
_OTHERS = word_set("else other others")
_AFTER_A_PRONOUN = word_set("? . , one time day week month quarter year decade season")


def context_for(question: Question, context: Context) -> Context:
    """All of it for a fragment; what a pronoun may mean for a whole question with one; otherwise nothing."""
    if context.clause is None or fold(question.text) == context.opening or stands_alone(question):
        return Context()
    return context if _is_fragment(question) else replace(context, clause=None, head="", unit=None, plan=None)


def stands_alone(question: Question) -> bool:
    return not (refers_back(question) or _is_fragment(question))


def refers_back(question: Question) -> bool:
    """Whether a word of it, such as "her" or "then", stands for something that was said before."""
    timed = union(time.mask for time in question.times)
    refers = any(_refers(question, at) for at in range(len(question.tokens)) if not timed >> at & 1)
    return refers or recalls_a_time(question)


def _is_fragment(question: Question) -> bool:
    return _opens_as_a_follow_up(question) or _things_named(question) < 2


def _opens_as_a_follow_up(question: Question) -> bool:
    """At its start, or after a few words such as "Thanks,"."""
    words = [token.word for token in question.tokens]
    starts = [0, *(at + 1 for at, word in enumerate(words[:4]) if word in (*".?!,;:", "ok", "so"))]
    return any(_OPENERS & set(words[at : at + 1]) or words[at + 1 : at + 2] == ["about"] for at in starts)


def _things_named(question: Question) -> int:
    """Its content words, without dates, and with a run of capitalised words as one."""
    tokens = question.tokens
    taken = question.grammar | union(time.mask for time in question.times)
    if not any(token.capital for token in tokens):
        taken |= union(cue.mask for cue in question.cues if cue.kind not in ("begin", "end"))
    things = [at for at, token in enumerate(tokens) if token.content and not taken >> at & 1]
    written = {at for at in things if tokens[at].text[:1].isupper()}
    return len(things) - sum(at - 1 in written or tokens[at - 1].word == "-" for at in written)


def _refers(question: Question, at: int) -> bool:
    tokens = question.tokens
    word, before, after = tokens[at].word, tokens[at - 1 : at], tokens[at + 1 : at + 2]
    if word == "there":
        return not any(token.word in AUXILIARIES for token in (*before, *after))
    if word == "that":
        # After a noun it is the "that" of "the firm that hired her".
        return not (before and before[0].content) or not after or after[0].word in _AFTER_A_PRONOUN
    if word == "same":
        return "as" not in (token.word for token in tokens[at:])
    if word in _OTHERS:
        return "than" not in (token.word for token in tokens[:at])
    return word in _REFERRING
