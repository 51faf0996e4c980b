"""A pass through an event as one hop: from all that the question says of it to what it asks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

from agent.routes.planner.beam import Beam
from agent.routes.planner.event_words import HOSTING, LOCATING, EventWords
from agent.routes.planner.operators.patterns import blank
from agent.routes.planner.operators.sets import pairs
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause, joined
from agent.understanding.occasions import having
from agent.understanding.weights import Factor
from retriever.linking.relations import Trigger
from retriever.linking.tokens import first_of, union
from retriever.plan import nodes as n

_NAMES, _MOST_CONDITIONS = 6, 4
_LINKING = ("before", "after", "or", "not", "succeed", "precede")


class _Condition(NamedTuple):
    name: Argument
    relation: int
    mask: int
    factors: tuple[Factor, ...]


def passes(space: Workspace, width: int) -> list[Clause]:
    if not (words := space.event_words):
        return []
    beam, kind = Beam(space, width), words.kind
    named = [name for name in space.names if not (kind and name.mask & kind.mask)][:_NAMES]
    names = [name for name in named if not _is_linked(space, name)] + list(pairs(space))
    options = [found for name in names if (found := list(_conditions(space, words, name)))]
    for count in range(min(len(options), _MOST_CONDITIONS) + 1):
        for conditions in (own for chosen in combinations(options, count) for own in product(*chosen)):
            masks = [condition.mask for condition in conditions] + [kind.mask if kind else 0]
            if sum(masks) == union(masks):
                _offer(space, beam, words, conditions)
    return beam.best()


def _is_linked(space: Workspace, name: Argument) -> bool:
    """Whether a name belongs to another event, as in "after Norway", or is not alone."""
    cues = [cue for cue in space.question.cues_of(*_LINKING) if cue.mask < name.mask]
    between = (space.question.tokens[cue.head : first_of(name.mask)] for cue in cues)
    return any(
        len(words) == 1 if cue.kind == "or" else all(word.word != "," for word in words)
        for cue, words in zip(cues, between, strict=True)
    )


def _conditions(space: Workspace, words: EventWords, name: Argument) -> Iterator[_Condition]:
    """A name is a participant, unless a preposition or the name of a column says otherwise."""
    occasions = words.occasions
    held = [role // 2 for role in name.roles if role % 2]
    taking_part, around = (
        [r for r in own if r in held] for own in (occasions.shared, occasions.circumstances)
    )
    following = space.question.tokens[name.mask.bit_length() :][:1]
    is_located = space.syntax.lead(name.mask) in LOCATING or any(t.lemma in HOSTING for t in following)
    # A participant that has never been a place still is one in "in Norway", and the answer is then empty.
    likes = [r for r in occasions.circumstances if is_located and space.fit(name, 2 * r + 1)]
    unspoken = (around or likes) if is_located else taking_part or around
    for relation in occasions.relations:
        if not (fit := space.fit(name, 2 * relation + 1)):
            continue
        factors = (*name.factors, fit, space.factor(["pass condition"]))
        if relation in unspoken:
            yield _Condition(name, relation, name.mask, factors)
        for trigger, factor in words.spoken[relation]:
            if not trigger.mask & (name.mask | space.targets):
                gap = space.syntax.gap(name.mask, trigger.mask)
                near = space.factor([f"pass role {'near' if gap in '01' else 'far'}"])
                yield _Condition(name, relation, name.mask | trigger.mask, (*factors, factor, near))


def _asked(
    space: Workspace, words: EventWords, conditions: Sequence[_Condition]
) -> Iterator[tuple[int, Trigger | None, tuple[Factor, ...]]]:
    """The relations whose objects may be wanted, and the typing relation for the events themselves."""
    question, knowledge, occasions = space.question, space.knowledge, words.occasions
    participants = [one.name for one in conditions if one.relation not in occasions.circumstances]
    is_alone = len(participants) == 1 and participants[0].kind != "pair"
    for relation in occasions.relations:
        for trigger, factor in words.spoken[relation]:
            if is_alone and words.means_opponents(trigger):
                yield from ((own, replace(trigger, relation=own), (factor,)) for own in occasions.shared)
            else:
                yield relation, trigger, (factor,)
    if question.form in ("who", "what", "none") or any(t.lemma == "opponent" for t in question.tokens):
        yield from ((relation, None, ()) for relation in occasions.shared)
    if question.form == "where":
        places = [r for r in occasions.circumstances if knowledge.roles.sort(2 * r + 1) == "place"]
        finest = sorted(places, key=lambda r: -knowledge.graph.profile.relations[r].objects)[:1]
        yield from ((relation, None, ()) for relation in finest)
    if question.form not in ("who", "where"):
        yield occasions.typing, None, ()


def _offer(space: Workspace, beam: Beam, words: EventWords, conditions: Sequence[_Condition]) -> None:
    occasions, kind = words.occasions, words.kind
    refs, names = space.knowledge.refs, tuple(condition.name for condition in conditions)
    tests = [
        having(refs[one.relation], one.name.terms)
        for one in sorted(conditions, key=lambda c: first_of(c.mask))
    ]
    said = union(condition.mask for condition in conditions) | (kind.mask if kind else 0)
    given = tuple(factor for condition in conditions for factor in condition.factors) + (
        kind.factors if kind else ()
    )
    is_one_kind = space.knowledge.graph.profile.relations[occasions.typing].objects == 1
    for relation, trigger, spoken in _asked(space, words, conditions):
        is_other = relation in occasions.shared + occasions.sides
        if trigger and (trigger.mask & said or space.syntax.lead(trigger.mask) == "as"):
            continue
        if is_other and any(name.kind == "pair" for name in names):
            continue
        roles = [relation, *(condition.relation for condition in conditions)]
        hosting = relation not in occasions.shared and any(r in occasions.circumstances for r in roles)
        mask = said | (trigger.mask if trigger else 0)
        verbs = (words.light | (words.hosting if hosting else 0)) & ~mask
        if not (conditions or kind or trigger):
            continue
        signals = ["pass", f"pass asks {'itself' if relation == occasions.typing else trigger is not None}"]
        signals += ["pass verb"] * bool(verbs)
        ends: tuple[n.Terms | None, n.Terms | None]
        if relation == occasions.typing:
            ends, focus, within = (None, kind.terms if kind else None), 0, tuple(tests)
        else:
            events = (
                [*tests, having(refs[occasions.typing], kind.terms)] if kind and not is_one_kind else tests
            )
            ends, focus, within = (joined("and", events) if events else None, None), 1, ()
        beam.offer(
            blank(space, relation),
            "pass",
            mask | verbs,
            (*given, *spoken, space.factor(signals)),
            ends=ends,
            focus=focus,
            within=within,
            without=tuple(
                c.name.terms for c in conditions if is_other and c.relation not in occasions.circumstances
            ),
            trigger=trigger,
            names=(*names, kind) if kind else names,
            relations=(*roles[1:], relation),
        )
