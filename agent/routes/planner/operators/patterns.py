"""Starting a clause: a relation, with arguments at its ends."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agent.routes.planner.beam import Beam, uncrowded
from agent.routes.planner.operators.placement import (
    fit_of,
    placement,
    says_nothing,
)
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause, Sort, with_end
from agent.understanding.grammar import expectation
from agent.understanding.weights import Factor
from retriever.lexicon.quantities import quantity_of
from retriever.linking.relations import Trigger
from retriever.plan import nodes as n

_UNSPOKEN_ROLES = 6
_GRAMMAR_MAY_ADD = 1.5


def blank(space: Workspace, relation: int) -> Clause:
    knowledge = space.knowledge
    amount = knowledge.refs[knowledge.amounts[relation]] if relation in knowledge.amounts else ""
    return Clause(
        relation, knowledge.refs[relation], dated=knowledge.timings[relation] == "valued", amount=amount
    )


def _slots(space: Workspace, relation: int) -> Iterator[tuple[int, bool]]:
    yield 0, False
    yield 1, False
    if space.knowledge.wordings.symmetric[relation] and space.knowledge.roles.same_ends(relation):
        yield 0, True


def _unspoken(space: Workspace, argument: Argument) -> list[int]:
    """The roles that an argument may be meant in when no word names a relation."""
    if guide := space.linked.guide:
        return [2 * relation + end for relation in guide.relations for end in (0, 1)]
    if argument.kind == "derived":
        likeliest = np.argsort(-space.affinity(argument)[0], kind="stable")[: _UNSPOKEN_ROLES + 2].tolist()
        known = argument.source and argument.source.sort
        return [role for role in likeliest if not known or role != 2 * known.of.relation]
    roles = sorted(argument.roles, key=lambda role: -argument.roles[role])
    knowledge = space.knowledge
    if argument.sort:
        roles = [role for role in roles if role // 2 not in knowledge.classes.sorting]
        return [role for role in roles if knowledge.roles.sort(role ^ 1) != "number"][: 2 * _UNSPOKEN_ROLES]
    for phrase in space.phrases:
        if phrase.sort and argument.mask & phrase.mask & ~phrase.sort.noun == argument.mask:
            roles = [role for role in roles if role ^ 1 not in phrase.roles]  # the phrase has read it so
    if (sort := _sort(space, argument)) and isinstance(sort.of.members, n.OfType):
        return [2 * sort.of.relation + 1]  # whatever else a class has is said of the schema
    return roles[:_UNSPOKEN_ROLES]


def _sort(space: Workspace, argument: Argument, role: int | None = None) -> Sort | None:
    """The class that a name stands for, if it is one, and if `role` is that in which it has members."""
    sort = space.linked.sorts.get(argument.ids[0]) if argument.kind == "name" else None
    return sort if sort and role in (None, 2 * sort.of.relation + 1) else None


class _Option(NamedTuple):
    argument: Argument
    trigger: Trigger | None
    role: int
    either: bool
    factors: tuple[Factor, ...]
    relations: tuple[int, ...]


def _options(space: Workspace, arguments: Sequence[Argument]) -> Iterator[tuple[float, int, _Option]]:
    """Each promising way of joining an argument to a relation, scored by all but the grammar."""
    weigh, prior = space.linked.leftovers.weigh, space.linked.prior
    spoken: list[tuple[Trigger | None, Factor, int, Iterable[tuple[int, bool]]]] = [
        (trigger, factor, trigger.relation, list(_slots(space, trigger.relation)))
        for trigger, factor in space.linked.triggers
    ]
    least = space.floor - _GRAMMAR_MAY_ADD
    for argument in arguments:
        silence = space.factor(["unspoken", f"unspoken {argument.kind}"])
        unspoken = [(None, silence, role // 2, [(role % 2, False)]) for role in _unspoken(space, argument)]
        inner = argument.source.relations if argument.source else ()
        for trigger, factor, relation, slots in (*spoken, *unspoken):
            mask = trigger.mask if trigger else 0
            if mask & argument.mask:
                continue
            mask, common, relations = mask | argument.mask, prior(relation), (*inner, relation)
            promise = argument.steps + factor.score + common.score + weigh(mask, relations)[1]
            for end, either in slots if promise > least else ():
                if says_nothing(argument, 2 * relation + end):
                    continue
                if fit := fit_of(space, argument, 2 * relation + end, either):
                    least = max(least, promise + fit.score - space.margin - _GRAMMAR_MAY_ADD)
                    option = _Option(
                        argument, trigger, 2 * relation + end, either, (factor, fit, common), relations
                    )
                    yield promise + fit.score, mask & space.salient, option


def start(space: Workspace, arguments: Sequence[Argument], width: int) -> list[Clause]:
    """Clauses with one argument, whose other end is open."""
    best: dict[Hashable, tuple[float, _Option]] = {}
    for option in uncrowded(_options(space, arguments), 3 * width, space.margin + 1, 0.25):
        argument, trigger, role, either = option[:4]
        factors = (*argument.factors, *option.factors, placement(space, argument, trigger, role, either))
        factors += (_hop(space, argument.source, trigger, role),) if argument.source else ()
        key = (id(argument), role, either, trigger and (trigger.mask, trigger.aspect))
        score = sum(factor.score for factor in factors)
        if key not in best or score > best[key][0]:
            best[key] = score, option._replace(factors=factors)
    beam = Beam(space, width)
    for _, (argument, trigger, role, either, factors, relations) in best.values():
        source, end = argument.source, role % 2
        beam.offer(
            blank(space, role // 2),
            "hop" if source else "start",
            argument.mask | (trigger.mask if trigger else 0),
            factors,
            ends=with_end((None, None), end, argument.terms),
            focus=1 - end,
            either=either,
            sort=_sort(space, argument, role),
            trigger=trigger,
            aspect=trigger.aspect if trigger else "",
            without=_topic(source, role) if source else (),
            arguments=((end, argument),),
            names=source.names if source else (argument,),
            parts=(argument,) if source else (),
            relations=relations,
        )
    return beam.best()


def _topic(source: Clause, role: int) -> tuple[n.Terms, ...]:
    """A hop back along the same relation does not return to the name that it left."""
    return tuple(
        a.terms for _, a in source.arguments if role == source.role and a.kind in ("name", "pronoun")
    )


def _hop(space: Workspace, source: Clause, trigger: Trigger | None, role: int) -> Factor:
    knowledge, inner = space.knowledge, source.trigger
    through = knowledge.roles.sort(source.role)
    back = role == source.role
    signals = [
        f"hop {trigger is not None}|{inner is not None}|{through == 'node'}",
        f"hop back {back}|{trigger is not None}",
    ]
    signals += [
        f"hop depth {len(source.relations)}",
        f"hop same relation {role // 2 == source.relation}|{back}",
    ]
    signals += _measure_signals(space, role // 2, trigger)
    signals += [f"hop through unspoken {name.kind}" for _, name in source.arguments if inner is None]
    signals += [f"hop from {source.operators[0]}|{trigger is not None}"]
    if trigger and inner and source.names:
        name = source.names[0].mask
        outer, near = 1 << trigger.head, 1 << inner.head
        side = space.syntax.side
        signals.append(f"hop order {side(near, name)}|{side(outer, name | near)}|{trigger.form}")
    return space.factor(signals, [f"hop {source.ref}|{source.focus}|{knowledge.refs[role // 2]}"])


def _measure_signals(space: Workspace, relation: int, trigger: Trigger | None) -> list[str]:
    """An operator alone often calls for a relation of numbers or dates: "the oldest", "over 300"."""
    question, spoken = space.question, trigger is not None
    if space.knowledge.is_numeric(relation):
        return [
            f"numbers wanted {bool(question.cues_of('most', 'fewest', 'sum', 'average', 'number'))}|{spoken}"
        ]
    wanted = (
        question.times or question.cues_of("first", "last", "nth") or question.form in ("when", "what time")
    )
    return [f"dates wanted {bool(wanted)}|{spoken}"] * (space.knowledge.timings[relation] == "valued")


def bare(space: Workspace, width: int) -> list[Clause]:
    """Clauses with both ends open."""
    beam = Beam(space, width)
    knowledge = space.knowledge
    options: list[tuple[int, Trigger | None, Factor]] = [(t.relation, t, f) for t, f in space.linked.triggers]
    valued = [
        r for r, timing in enumerate(knowledge.timings) if timing == "valued" or knowledge.is_numeric(r)
    ]
    graded = {
        quantity_of(space.question.tokens[cue.head].word) for cue in space.question.cues_of("most", "fewest")
    }
    valued.sort(
        key=lambda r: (graded.isdisjoint(knowledge.wordings.quantities[r]), -space.linked.prior(r).score)
    )
    options += [(relation, None, space.factor(["bare unspoken"])) for relation in valued[:_UNSPOKEN_ROLES]]
    for relation, trigger, spoken in options:
        for focus in (0, 1):
            signals = ["bare", *_measure_signals(space, relation, trigger)]
            if trigger:
                signals += _bare_grammar(space, trigger, focus == trigger.side)
            beam.offer(
                blank(space, relation),
                "bare",
                trigger.mask if trigger else 0,
                (spoken, space.linked.prior(relation), space.factor(signals)),
                focus=focus,
                trigger=trigger,
                aspect=trigger.aspect if trigger else "",
                relations=(relation,),
            )
    return beam.best()


def _bare_grammar(space: Workspace, trigger: Trigger, does: bool) -> list[str]:
    """Whether what is asked for stands where the open end should."""
    question, use = space.question, space.linked.uses[trigger.head]
    signals = [f"bare {trigger.form}|{use}|{does}", f"bare {does}|{space.syntax.word_before(trigger.mask)}"]
    asked = space.targets & ~trigger.mask & ~question.grammar or 1 << max(question.asks_at, 0) & ~trigger.mask
    if asked:
        rule, expected = expectation(question, space.syntax, use, asked & -asked, trigger)
        signals += [f"bare {rule}|{does}", f"bare as expected {expected == does}|{expected is None}"]
    return signals


def close(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Puts a name at the open end."""
    beam = Beam(space, width + 4)
    for clause in clauses:
        if (
            clause.focus is None
            or not (clause.arguments or clause.carried)
            or clause.selector
            or clause.within
        ):
            continue
        first = clause.arguments[0][1] if clause.arguments else None
        for argument in space.linked.arguments:
            if argument.mask & clause.mask or (first and first.terms == argument.terms):
                continue
            # The two orders of filling the ends give one clause.
            if first and first.kind != "derived" and clause.trigger and argument.mask < first.mask:
                continue
            if space.promise(clause, argument.mask, argument.steps) < space.floor - _GRAMMAR_MAY_ADD:
                continue
            if fit := fit_of(space, argument, clause.role, clause.either):
                place = placement(space, argument, clause.trigger, clause.role, clause.either)
                order = space.factor(
                    [
                        f"close {clause.operators[0]}|{clause.focus}|{clause.trigger is not None}",
                        *space.crossing(argument.mask, first.mask if first else 0, "close"),
                    ]
                )
                beam.offer(
                    clause,
                    "close",
                    argument.mask,
                    (*argument.factors, fit, place, order, space.bag("close")),
                    ends=with_end(clause.ends, clause.focus, argument.terms),
                    focus=None,
                    without=(),
                    sort=None,
                    arguments=(*clause.arguments, (clause.focus, argument)),
                    names=(*clause.names, argument),
                )
    probed = Beam(space, width)
    for clause in beam.best():
        probed.offer(clause, "probe", 0, (space.probe("pair", clause.pattern()),))
    return probed.best()
