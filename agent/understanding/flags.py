"""Columns of yes and no. Their heading is a name for the value: "remote" means that `remote` is yes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.understanding.clause import Argument, joined
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from retriever.lexicon.words import DO, FUNCTION_WORDS, LIGHT_VERBS, word_set
from retriever.linking.flags import Flag
from retriever.linking.relations import Trigger
from retriever.linking.tokens import first_of, last_of, mask_of, positions, union
from retriever.plan import nodes as n

_AS_A_NAME = ("same spelling", "shape exact", "shape exact|title|common", "standing>1")
"""The signals of a name that is spelled out, which is how a heading is scored."""
_VALUE_FOLLOWS = word_set("of for status value flag")
_BETWEEN = (
    FUNCTION_WORDS - word_set("and or but who whom whose which that") | LIGHT_VERBS | {"-", "work", "yet"}
)


class Flagged(NamedTuple):
    values: list[Argument]
    mask: int
    """The tokens that state a value, even one that the column never has, and name no other relation."""
    triggers: list[Trigger]
    """Those that remain."""


def read_flags(knowledge: Knowledge, question: Question, triggers: Sequence[Trigger], named: int) -> Flagged:
    """What the question says of flags.

    A flag is an ordinary relation only where its value is asked for or spelled out. Elsewhere such a
    reading would give everyone who has any value.
    """
    flags, stated, ordinary = knowledge.flags, [], set()
    headings = [(t.mask, t.relation) for t in triggers if t.relation in flags and "taught" in t.signals]
    headings += [(mask, relation) for relation, flag in flags.items() for mask in _headings(question, flag)]
    denied = mask = 0
    for heading, relation in sorted(one for one in headings if not one[0] & named):
        flag, is_dated = flags[relation], knowledge.timings[relation] != "undated"
        denial = _denial(question, heading, denied, is_dated) if flag.no else 0
        denied |= heading if denial else 0
        rest = (t for at, t in enumerate(question.tokens) if not (denial | heading) >> at & 1)
        if _asks_for_value(question, heading) or any(t.folded in flag.spellings for t in rest):
            ordinary.add(relation)
            continue
        mask |= heading | denial
        if ids := flag.no if denial else flag.yes:
            stated.append(_value(knowledge, relation, heading | denial, ids))
    others = [t for t in triggers if t.relation not in flags or t.relation in ordinary]
    kept = [t for t in others if not t.mask & mask or "own name" in t.signals]
    return Flagged(stated, mask & ~union(t.mask for t in kept), kept)


def unread_flags(question: Question, flags: int, names: Sequence[Argument]) -> int:
    """The stated flags that a reading leaves, and a "nor" that joins one to anything else."""
    if not flags:
        return 0
    nor = mask_of(at for at, token in enumerate(question.tokens) if token.word == "nor")
    return flags & ~union(name.mask for name in names) | nor & ~flags


def words_for_a_flag(question: Question) -> int:
    """The words that only go with a yes/no column: "remote status", "works remotely", "how did she vote"."""
    words = (_VALUE_FOLLOWS - FUNCTION_WORDS) | {"work", "works", "how"}
    return mask_of(at for at, token in enumerate(question.tokens) if token.word in words)


def _value(knowledge: Knowledge, relation: int, mask: int, ids: tuple[int, ...]) -> Argument:
    terms = joined("or", [n.Term(knowledge.graph.terms.ref(term)) for term in ids])
    role, factor = 2 * relation + 1, knowledge.weights.factor(_AS_A_NAME)
    facts = sum(knowledge.entities.roles(term).get(role, 0) for term in ids)
    return Argument(terms, "name", mask, (factor,), factor.score, {role: facts}, ids[:1])


def _headings(question: Question, flag: Flag) -> Iterator[int]:
    tokens = question.tokens
    telling = [at for at, token in enumerate(tokens) if token.content or token.word in flag.heading]
    for start in range(len(telling) - len(flag.heading) + 1):
        run = telling[start : start + len(flag.heading)]
        said = ((tokens[at].lemma, tokens[at].word.removesuffix("ly")) for at in run)
        if all(word in forms for word, forms in zip(flag.heading, said, strict=True)):
            yield mask_of(run)


def _denial(question: Question, heading: int, denied: int, is_dated: bool) -> int:
    """The mask of a "not" that only slight words part from the heading, or of an "or" after a `denied` one.

    Over time, "never paid" says more than one "no" does.
    """
    cues = [cue for cue in question.cues_of("not") if not (is_dated and cue.wording == "never")]
    for cue in cues + [cue for cue in question.cues_of("or") if cue.mask >> 1 & denied]:
        between = question.tokens[last_of(cue.mask) + 1 : first_of(heading)]
        if last_of(cue.mask) < first_of(heading) and all({t.word, t.lemma} & _BETWEEN for t in between):
            return cue.mask
    return 0


def _asks_for_value(question: Question, heading: int) -> bool:
    tokens = question.tokens
    before, after = tokens[: first_of(heading)][-1:], tokens[last_of(heading) + 1 :][:1]
    is_wanted = question.form in ("what", "none") and any(at in question.targets for at in positions(heading))
    is_grouped = any(token.word in ("by", "per") for token in before)
    is_owned = any(token.word == "'s" for token in before) or any(t.word in _VALUE_FOLLOWS for t in after)
    opening = [token.word for token in tokens[:2]]
    is_deed = opening[0] in ("what", "how") and opening[-1] in DO and any(t.capital for t in before)
    return is_grouped or is_deed or (is_wanted and is_owned)
