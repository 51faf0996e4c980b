"""What a follow-up may refer to: the last reading, the things named or found, and the last time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent.understanding.clause import Argument, Clause
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import UNITS, Question, TimePhrase
from indices.time.value import Precision
from retriever.lexicon.words import word_set
from retriever.linking.signals import ladder
from retriever.linking.tokens import mask_of, span
from retriever.plan import nodes as n

_PRONOUNS = {
    **dict.fromkeys(word_set("he him his she her hers"), "he"),
    **dict.fromkeys(word_set("it its"), "it"),
    **dict.fromkeys(word_set("they them their theirs those these"), "they"),
    **dict.fromkeys(word_set("that this"), "that"),
    "there": "there",
}
_THAT_TIME = re.compile(
    rf"\b(?:(?:in |on )?(?:that|the same|that same) (?P<unit>{'|'.join(UNITS)})(?! as| that)"
    r"|(?:back |(?P<link>since|until|before|after) )?then|at (?:that|the) (?:time|point)(?= ?[?.,]|$))\b",
    re.I,
)
_OFFSET = re.compile(
    rf"\b(?:the (?P<step>next|following|previous) (?P<one>{'|'.join(UNITS)})"
    rf"|(?P<amount>\w+(?:-\w+)?) (?P<unit>{'|'.join(UNITS)})s? (?P<way>later|earlier|after|before|on)"
    r"(?: that)?(?= ?[?.,]|$))",
    re.I,
)


class Referent(NamedTuple):
    terms: n.Terms
    ids: tuple[int, ...]
    source: str
    """`answer`, or how the question named it."""
    age: int
    role: int | None


@dataclass(frozen=True)
class Context:
    clause: Clause | None = None
    head: str = ""
    form: str = ""
    unit: Precision | None = None
    referents: tuple[Referent, ...] = ()
    time: n.Times | None = None
    plan: n.Plan | None = None
    opening: str | None = None
    """The last question, folded, if it was read by itself. Asked again, it must be read the same."""


def pronoun_arguments(knowledge: Knowledge, question: Question, context: Context) -> Iterator[Argument]:
    timed = sum(time.mask for time in question.times)
    for at, token in enumerate(question.tokens):
        for referent in context.referents if token.word in _PRONOUNS and not timed >> at & 1 else ():
            roles: Counter[int] = Counter()
            for term in referent.ids:
                roles.update(knowledge.entities.roles(term))
            parents = knowledge.roles.parents(max(roles, key=roles.__getitem__)) if roles else {}
            pronoun, answer = _PRONOUNS[token.word], referent.source == "answer"
            factor = knowledge.weights.factor(
                [
                    f"pronoun {pronoun}",
                    f"pronoun age {min(referent.age, 2)}",
                    f"pronoun {pronoun}|{'one' if len(referent.ids) == 1 else 'many'}",
                    f"pronoun {pronoun}|{referent.source}",
                    f"pronoun {pronoun}|{answer}|{context.form == 'who'}",
                    *["pronoun is the answer"] * (answer and not referent.age),
                    *ladder(f"pronoun {pronoun} is a person", parents.get("person", 0), (0.1, 0.3, 0.6)),
                    *ladder(f"pronoun {pronoun} is a place", parents.get("place", 0), (0.3,)),
                ]
            )
            yield Argument(
                referent.terms,
                "pronoun",
                1 << at,
                (factor,),
                factor.score,
                roles,
                referent.ids,
                None,
                referent.role,
            )


def recalls_a_time(question: Question) -> bool:
    return bool(_OFFSET.search(question.text) or _THAT_TIME.search(question.text))


def recalled_times(question: Question, context: Context) -> Iterator[TimePhrase]:
    """Times given by the question before: "that year", "two months later"."""
    if context.time is None:
        return
    # Without a question before it, "the previous year" was counted from now.
    previous = mask_of(at for at, token in enumerate(question.tokens) if token.word == "previous")
    taken = sum(time.mask for time in question.times if not time.mask & previous)
    for found in (*_OFFSET.finditer(question.text), *_THAT_TIME.finditer(question.text)):
        inside = [
            at for at, token in enumerate(question.tokens) if found.start() <= token.start < found.end()
        ]
        mask = span(inside[0], inside[-1])
        if mask & taken:
            continue
        taken |= mask
        groups = {name: (value or "").lower() for name, value in found.groupdict().items()}
        unit = UNITS.get(groups["unit"] or groups.get("one", ""))
        times = context.time if unit is None else n.Coarse(unit, context.time)
        if found.re is _OFFSET and unit is not None:
            amount = next((int(cue.value) for cue in question.cues_of("number") if cue.mask & mask), 1)
            if amount == 1 and groups["amount"] not in ("", "a", "the", "one", "1", "another"):
                continue
            back = groups["step"] == "previous" or groups["way"] in ("earlier", "before")
            times = n.Shift(times, -amount if back else amount, unit)
        yield TimePhrase(
            mask, inside[-1], times, groups.get("link") or ("in" if found.re is _OFFSET else "that")
        )
