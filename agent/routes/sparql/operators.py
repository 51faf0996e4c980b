"""Checks that a tuned model has not dropped a word that changes the answer.

It writes only shapes that it was trained on, so "who was the first to visit" may come back as all who did.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from agent.llm.reply import BadReplyError
from agent.understanding.cues import DENIALS, Cue
from agent.understanding.question import Question
from indices.text import fold
from retriever.linking.tokens import first_of, last_of, union

_ORDERING = {"order", "min", "max", "argmin", "argmax"}
_COMPARING = {"<", ">", "<=", ">=", "lt", "gt", "le", "ge"}
_NEEDS = {
    **dict.fromkeys(("first", "last", "longest", "shortest", "most", "fewest"), _ORDERING),
    **dict.fromkeys(("before", "after"), _COMPARING),
    "not": {"not", "minus", "!", "!="},
    "nth": {"offset"},
    "count": {"count"},
    "times": {"count"},
}


def check_operators(
    question: Question, words: Collection[str], names: Sequence[str], gives_numbers: bool
) -> None:
    """`words` are those of the query's syntax. A cue within one of its `names` is explained by that name."""
    timed = union(time.mask for time in question.times)
    named = {word for name in names for word in fold(name).split()}
    for cue in question.cues:
        said = question.text[
            question.tokens[first_of(cue.mask)].start : question.tokens[last_of(cue.mask)].end
        ]
        if not _binds(cue) or cue.mask & timed or named.issuperset(fold(said).split()):
            continue
        if _NEEDS[cue.kind].isdisjoint(words) and not (cue.kind == "count" and gives_numbers):
            raise BadReplyError(f'The query leaves out "{said}".')


def _binds(cue: Cue) -> bool:
    return cue.wording in DENIALS if cue.kind == "not" else cue.kind in _NEEDS and cue.is_grammar
