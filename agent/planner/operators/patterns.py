"""Starting a clause: a relation, with arguments at its ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agent.planner.clause import Argument, Clause, with_end
from agent.planner.weights import Factor
from agent.planner.workspace import Beam, Workspace, uncrowded
from retriever.linking.relations import Trigger
from retriever.plan import nodes as n

_UNSPOKEN_ROLES = 5


def blank(space: Workspace, relation: int) -> Clause:
    knowledge = space.knowledge
    return Clause(relation, knowledge.refs[relation], dated=knowledge.timings[relation] == "valued")


def placement(
    space: Workspace, argument: Argument, trigger: Trigger | None, role: int, either: bool
) -> Factor:
    """How well the grammar puts an argument at one end of a relation."""
    syntax, mask, relation, end = space.syntax, argument.mask, role // 2, role % 2
    kind = "derived" if argument.kind == "derived" else "name"
    ref, owns = space.knowledge.refs[relation], syntax.owns(mask)
    if trigger is None:
        lead, own = syntax.lead(mask), space.knowledge.relations.own[relation]
        signals = [f"unspoken {kind}|{lead}|{end}", f"unspoken {kind}|{owns}|{end}"]
        signals += [f"unspoken particle|{end}"] * (lead in own.particles)
        return space.factor(signals, [f"unspoken {ref}|{end}|{lead}"])
    head = 1 << trigger.head
    side, lead, voice = syntax.side(mask, head), syntax.lead(mask, trigger.head), syntax.voice(trigger.head)
    does = "either" if either else end == trigger.side
    form = trigger.form
    signals = [
        f"place {kind}|{syntax.gap(mask, trigger.mask)}|{side}",
        f"place {argument.kind}|{lead}",
        f"place {form}|{side}|{voice}|{does}",
        f"place {form}|{side}|{lead}|{owns}|{does}",
        f"place {side}|{voice}|{lead}|{does}",
    ]
    if space.knowledge.roles.same_ends(relation):
        signals += [
            f"alike {form}|{side}|{voice}|{does}",
            f"alike {form == 'noun'}|{side}|{lead}|{owns}|{does}",
        ]
        signals += [f"symmetric {either}"] * space.knowledge.relations.symmetric[relation]
    word = space.question.tokens[trigger.head].lemma
    end_name = "either" if either else end
    wordings = [
        f"place {ref}|{end_name}|{side}|{tail}" for tail in (voice, lead, word, f"{word}|{lead}", owns)
    ]
    return space.factor(signals, wordings)


def _slots(space: Workspace, relation: int) -> Iterator[tuple[int, bool]]:
    yield 0, False
    yield 1, False
    if space.knowledge.relations.symmetric[relation] and space.knowledge.roles.same_ends(relation):
        yield 0, True


def _fit(space: Workspace, argument: Argument, role: int, either: bool) -> Factor | None:
    fit = space.fit(argument, role)
    return max(filter(None, (fit, space.fit(argument, role ^ 1))), default=None) if either else fit


def _unspoken(space: Workspace, argument: Argument) -> list[int]:
    """The roles that an argument may be meant in when no word names a relation."""
    if guide := space.linked.guide:
        return [2 * relation + end for relation in guide.relations for end in (0, 1)]
    if argument.kind == "derived":
        return [
            int(role)
            for role in np.argsort(-space.affinity(argument)[0], kind="stable")[: _UNSPOKEN_ROLES + 2]
        ]
    return sorted(argument.roles, key=lambda role: -argument.roles[role])[:_UNSPOKEN_ROLES]


class _Option(NamedTuple):
    promise: float
    argument: Argument
    trigger: Trigger | None
    role: int
    either: bool
    factors: tuple[Factor, ...]
    relations: tuple[int, ...]


def _options(space: Workspace, arguments: Sequence[Argument]) -> Iterator[_Option]:
    """Each way of joining an argument to a relation, scored by all but the grammar."""
    cost, prior = space.linked.leftovers.cost, space.knowledge.prior
    spoken: list[tuple[Trigger | None, Factor, int, bool]] = [
        (trigger, factor, 2 * trigger.relation + end, either)
        for trigger, factor in space.linked.triggers
        for end, either in _slots(space, trigger.relation)
    ]
    for argument in arguments:
        unspoken = space.factor([f"unspoken {argument.kind}"])
        inner = argument.source.relations if argument.source else ()
        for trigger, factor, role, either in spoken + [
            (None, unspoken, r, False) for r in _unspoken(space, argument)
        ]:
            mask = trigger.mask if trigger else 0
            if not mask & argument.mask and (fit := _fit(space, argument, role, either)):
                common, relations = prior(role // 2), (*inner, role // 2)
                promise = (
                    argument.steps
                    + factor.score
                    + fit.score
                    + common.score
                    + cost(mask | argument.mask, relations)
                )
                yield _Option(promise, argument, trigger, role, either, (factor, fit, common), relations)


def start(space: Workspace, arguments: Sequence[Argument], width: int) -> list[Clause]:
    """Clauses with one argument, whose other end is open."""
    beam = Beam(space, width)
    options = uncrowded(((o.promise, o.argument.mask, o) for o in _options(space, arguments)), 3 * width, 0.3)
    for _, argument, trigger, role, either, factors, relations in options:
        source, end = argument.source, role % 2
        factors = (*argument.factors, *factors, placement(space, argument, trigger, role, either))
        beam.offer(
            blank(space, role // 2),
            "hop" if source else "start",
            argument.mask | (trigger.mask if trigger else 0),
            (*factors, _hop(space, source, trigger, role)) if source else factors,
            ends=with_end((None, None), end, argument.terms),
            focus=1 - end,
            either=either,
            trigger=trigger,
            aspect=trigger.aspect if trigger else "",
            without=_topic(source, role) if source else (),
            arguments=((end, argument),),
            names=source.names if source else (argument,),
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
    signals.append(f"hop depth {len(source.relations)}")
    if trigger and inner and source.names:
        name = source.names[0].mask
        outer, near = 1 << trigger.head, 1 << inner.head
        signals.append(
            f"hop order {space.syntax.side(near, name)}|{space.syntax.side(outer, name | near)}|{trigger.form}"
        )
    return space.factor(signals, [f"hop {source.ref}|{source.focus}|{knowledge.refs[role // 2]}"])


def bare(space: Workspace, width: int) -> list[Clause]:
    """Clauses with both ends open."""
    beam = Beam(space, width)
    knowledge = space.knowledge
    options: list[tuple[int, Trigger | None, Factor]] = [(t.relation, t, f) for t, f in space.linked.triggers]
    valued = [
        r for r, timing in enumerate(knowledge.timings) if timing == "valued" or knowledge.is_numeric(r)
    ]
    options += [(relation, None, space.factor(["bare unspoken"])) for relation in valued[:_UNSPOKEN_ROLES]]
    for relation, trigger, spoken in options:
        for focus in (0, 1):
            signals = ["bare"]
            if trigger:
                does, voice = focus == trigger.side, space.syntax.voice(trigger.head)
                signals += [
                    f"bare {trigger.form}|{voice}|{does}",
                    f"bare {does}|{space.syntax.word_before(trigger.mask)}",
                ]
            beam.offer(
                blank(space, relation),
                "bare",
                trigger.mask if trigger else 0,
                (spoken, knowledge.prior(relation), space.factor(signals)),
                focus=focus,
                trigger=trigger,
                aspect=trigger.aspect if trigger else "",
                relations=(relation,),
            )
    return beam.best()


def close(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Puts a name at the open end."""
    beam = Beam(space, 2 * width)
    for clause in clauses:
        if clause.focus is None or not (clause.arguments or clause.carried) or clause.selector:
            continue
        first = clause.arguments[0][1] if clause.arguments else None
        for argument in space.linked.arguments:
            if argument.mask & clause.mask or (first and first.terms == argument.terms):
                continue
            # The two orders of filling the ends give one clause.
            if first and first.kind != "derived" and argument.mask < first.mask:
                continue
            if fit := _fit(space, argument, clause.role, clause.either):
                place = placement(space, argument, clause.trigger, clause.role, clause.either)
                order = space.factor(
                    [f"close {clause.operators[0]}|{clause.focus}|{clause.trigger is not None}"]
                )
                beam.offer(
                    clause,
                    "close",
                    argument.mask,
                    (*argument.factors, fit, place, order, space.bag("close")),
                    ends=with_end(clause.ends, clause.focus, argument.terms),
                    focus=None,
                    without=(),
                    arguments=(*clause.arguments, (clause.focus, argument)),
                    names=(*clause.names, argument),
                )
    probed = Beam(space, width)
    for clause in beam.best():
        probed.offer(clause, "probe", 0, (space.probe("pair", clause.pattern()),))
    return probed.best()


def conjoin(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """A second name beside the first: "A or B", "both A and B", "A but not B"."""
    beam = Beam(space, width)
    cues = space.question.cues_of("and", "or", "not")
    for clause in clauses if cues else ():
        for end, first in clause.arguments:
            for argument in space.linked.arguments:
                if argument.mask & clause.mask or argument.mask < first.mask or first.kind == "derived":
                    continue
                fit = _fit(space, argument, 2 * clause.relation + end, clause.either)
                if fit is None or argument.terms == first.terms:
                    continue
                gap = space.syntax.gap(argument.mask, first.mask)
                for cue in cues:
                    if cue.mask & (clause.mask | argument.mask) or (
                        cue.mask < first.mask and cue.kind != "not"
                    ):
                        continue
                    operators: tuple[n.SetOperator, ...] = (
                        ("except",) if cue.kind == "not" else ("or", cue.kind)
                    )  # type: ignore[assignment]
                    for operator in dict.fromkeys(operators):
                        if operator == "or":
                            change = {
                                "ends": with_end(
                                    clause.ends, end, n.TermSet("or", (first.terms, argument.terms))
                                )
                            }
                        else:
                            change = {"twin": (operator, end, argument.terms)}  # type: ignore[dict-item]
                        side = space.syntax.side(cue.mask, argument.mask)
                        signals = [f"conjoin {operator}|{cue.wording}|{side}", f"conjoin {operator}|{gap}"]
                        signals.append(
                            f"conjoin {operator}|{clause.focus is None}|{argument.kind == first.kind}"
                        )
                        factors = (
                            *argument.factors,
                            fit,
                            space.factor(signals),
                            space.bag(f"conjoin {operator}"),
                        )
                        names = (*clause.names, argument)
                        beam.offer(
                            clause, "conjoin", argument.mask | cue.mask, factors, names=names, **change
                        )
    return beam.best()
