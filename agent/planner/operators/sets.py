"""Using what one clause finds in another: as an argument, or to narrow its open end."""

from __future__ import annotations

from collections.abc import Sequence

from agent.planner.clause import Argument, Clause
from agent.planner.workspace import Beam, Workspace
from retriever.linking.tokens import first_of, last_of, span
from retriever.plan import nodes as n


def project(space: Workspace, clauses: Sequence[Clause]) -> list[Argument]:
    """The things at the open end of each clause."""
    arguments = []
    syntax = space.syntax
    for clause in clauses:
        if clause.focus is None or not clause.mask or clause.carried:
            continue
        trigger = clause.trigger
        shape = f"{trigger.form}|{clause.focus == trigger.side}" if trigger else "unspoken"
        whole = span(first_of(clause.mask), last_of(clause.mask))
        signals = [
            f"inner {shape}|{syntax.word_before(clause.mask)}",
            f"inner {clause.operators[0]}|{clause.operators[-1]}",
            f"inner holds question word {bool(whole << 1 >> space.question.asks_at + 1 & 1)}",
            f"inner holds target {shape}|{any(clause.mask >> at & 1 for at in space.question.targets[-1:])}",
        ]
        factor = space.factor(signals)
        terms = clause.terms()
        if space.knowledge.graph.profile.relations[clause.relation].typing and clause.operators == ("start",):
            named = clause.ends[1]
            terms = n.OfType(named.ref) if isinstance(named, n.Term) else terms
        factors = (*clause.factors, factor)
        arguments.append(
            Argument(terms, "derived", clause.mask, factors, clause.steps, {clause.role: 1}, (), clause)
        )
    return arguments


def narrow(
    space: Workspace, clauses: Sequence[Clause], others: Sequence[Argument], width: int
) -> list[Clause]:
    """Keeps, or with a word of denial drops, the things that another part of the question describes."""
    beam = Beam(space, width)
    syntax = space.syntax
    denials = space.question.cues_of("not")
    for clause in clauses:
        if clause.focus is None or (clause.selector and not clause.carried):
            continue
        for other in others:
            if other.mask & clause.mask or (fit := space.fit(other, clause.role)) is None:
                continue
            source = other.source
            kind = source.operators[0] if source else other.kind
            side, gap = syntax.side(other.mask, clause.mask), syntax.gap(other.mask, clause.mask)
            spoken = f"{clause.trigger.form if clause.trigger else None}|{source and source.trigger and source.trigger.form}"
            changes = {
                "names": (*clause.names, *(source.names if source else (other,))),
                "relations": (*clause.relations, *(source.relations if source else ())),
            }
            if other.kind != "name":
                signals = [
                    f"narrow {kind}|{clause.operators[0]}",
                    f"narrow {other.kind}|{side}|{gap}",
                    f"narrow {spoken}|{side}",
                    f"narrow {other.kind}|{syntax.lead(max(other.mask, clause.mask))}|{side}",
                    f"narrow target {other.kind}|{any(other.mask >> at & 1 for at in space.question.targets)}",
                ]
                factors = (*other.factors, fit, space.factor(signals), space.bag("narrow"))
                beam.offer(
                    clause, "narrow", other.mask, factors, within=(*clause.within, other.terms), **changes
                )
            for cue in denials:
                if not cue.mask & (clause.mask | other.mask):
                    signals = [
                        f"deny {cue.wording}|{other.kind}",
                        f"deny {syntax.side(cue.mask, other.mask)}|{syntax.gap(cue.mask, other.mask)}",
                        f"deny {side}|{kind}|{clause.operators[0]}",
                    ]
                    factors = (*other.factors, fit, space.factor(signals))
                    without = (*clause.without, other.terms)
                    beam.offer(clause, "deny", other.mask | cue.mask, factors, without=without, **changes)
    return beam.best()
