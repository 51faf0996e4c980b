"""Combining what parts of the question find: and, or, but not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from agent.routes.planner.beam import Beam
from agent.routes.planner.operators.placement import fit_of, says_nothing
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause, Sort, with_end
from agent.understanding.cues import Cue
from agent.understanding.weights import Factor
from retriever.linking.tokens import first_of, last_of, span
from retriever.plan import nodes as n

_JOINT_MAY_ADD = 1.5
_OPERATORS: dict[str, tuple[n.SetOperator, ...]] = {"not": ("except",), "or": ("or",), "and": ("or", "and")}


def project(space: Workspace, clauses: Sequence[Clause]) -> list[Argument]:
    """The things at the open end of each clause."""
    arguments = []
    for clause in clauses:
        if clause.focus is None or not clause.mask or clause.carried:
            continue
        if clause.is_listing and clause.operators == ("start",) and clause.names[0].sort:
            continue  # the noun phrase is an argument already
        trigger = clause.trigger
        shape = f"{trigger.form}|{clause.focus == trigger.side}" if trigger else "unspoken"
        whole = span(first_of(clause.mask), last_of(clause.mask))
        factor = space.factor(
            [
                f"inner {shape}|{space.syntax.word_before(clause.mask)}",
                f"inner {clause.operators[0]}|{clause.operators[-1]}",
                f"inner holds question word {bool(whole << 1 >> space.question.asks_at + 1 & 1)}",
                f"inner holds target {shape}|{bool(clause.mask & space.targets & ~space.question.grammar)}",
                f"inner skips {min((whole & space.salient & ~clause.mask).bit_count(), 2)}",
                *["pass inside"] * (clause.operators[0] == "pass"),
            ]
        )
        terms, named = clause.terms(), clause.ends[1]
        typing = space.knowledge.graph.profile.relations[clause.relation].typing
        if typing and clause.operators == ("start",) and isinstance(named, n.Term):
            terms = n.OfType(named.ref)
        factors, steps = (*clause.factors, factor), clause.steps + factor.score
        arguments.append(
            Argument(terms, "derived", clause.mask, factors, steps, {clause.role: 1}, (), clause)
        )
    return arguments


def pairs(space: Workspace) -> Iterator[Argument]:
    """Two names to choose between: "who left first, Ada or Bo?"."""
    for cue in space.question.cues_of("or"):
        for first, second in combinations(sorted(space.names[:6], key=lambda name: name.mask), 2):
            if first.mask < cue.mask < second.mask and space.syntax.gap(first.mask, second.mask) in "01":
                terms, mask = (
                    n.TermSet("or", (first.terms, second.terms)),
                    first.mask | cue.mask | second.mask,
                )
                factors, steps = first.factors + second.factors, first.steps + second.steps
                yield Argument(terms, "pair", mask, factors, steps, {**first.roles, **second.roles})


def conjoin(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """More names beside the first: "A or B", "both A and B", "A but not B", "A, B and C"."""
    two = _one_more(space, clauses, width)
    return two + _one_more(space, two, width // 2)


def _one_more(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    beam = Beam(space, width)
    for cue, clause in product(space.question.cues_of(*_OPERATORS), (c for c in clauses if not c.within)):
        for (end, first), second in product(clause.arguments, space.linked.arguments):
            clash = (second.mask | cue.mask) & clause.mask or second.mask & cue.mask
            ordered = first.mask < second.mask and (cue.kind == "not" or first.mask < cue.mask < second.mask)
            if ordered and not clash and first.kind != "derived" and first.terms != second.terms:
                _conjoin(space, beam, clause, end, first, second, cue)
    return beam.best()


def _conjoin(
    space: Workspace, beam: Beam, clause: Clause, end: int, first: Argument, second: Argument, cue: Cue
) -> None:
    fit = fit_of(space, second, 2 * clause.relation + end, clause.either)
    if fit is None or space.syntax.apart(first.mask, second.mask):
        return
    for operator in _OPERATORS[cue.kind]:
        signals = [
            f"conjoin {operator}|{cue.wording}|{space.syntax.side(cue.mask, second.mask)}",
            f"conjoin {cue.kind}|{space.syntax.gap(second.mask, clause.names[-1].mask)}",
            f"conjoin {operator}|{clause.focus is None}",
            f"conjoin alike {second.kind == first.kind}",
        ]
        if "conjoin" in clause.operators and (operator != "or" or clause.twin):
            continue
        if operator == "or":
            joined = clause._replace(
                ends=with_end(
                    clause.ends, end, n.TermSet("or", (clause.ends[end] or first.terms, second.terms))
                )
            )
        else:
            joined = clause._replace(twin=(operator, end, second.terms))
        factors = (*second.factors, fit, space.factor(signals), space.bag(f"conjoin {operator}"))
        beam.offer(joined, "conjoin", second.mask | cue.mask, factors, names=(*clause.names, second))


def narrow(
    space: Workspace, clauses: Sequence[Clause], others: Sequence[Argument], width: int
) -> list[Clause]:
    """Keeps, drops or adds the things that another part of the question describes."""
    beam = Beam(space, width)
    denials, alternatives = space.question.cues_of("not"), space.question.cues_of("or")
    for clause, other in product(clauses, others):
        if clause.focus is None or (clause.selector and not clause.carried) or other.mask & clause.mask:
            continue
        relations = other.source.relations if other.source else ()
        if other.kind == "name" and not denials:
            continue
        if clause.sort and not _may_narrow_members(space, clause.sort, other):
            continue
        if space.promise(clause, other.mask, other.steps, relations) < space.floor - _JOINT_MAY_ADD:
            continue
        if (fit := space.fit(other, clause.role)) and (denials or not says_nothing(other, clause.role)):
            cues = [cue for cue in (*denials, *alternatives) if not cue.mask & (clause.mask | other.mask)]
            for terms, shared in _variants(space, clause, other):
                _join(
                    space,
                    beam,
                    clause,
                    other._replace(terms=terms, factors=(*other.factors, fit, *shared)),
                    cues,
                )
    return beam.best()


def _may_narrow_members(space: Workspace, sort: Sort, other: Argument) -> bool:
    """Members are narrowed by what they can be. "The heaviest novel" is not the heaviest thing of all."""
    source, classes = other.source, space.knowledge.classes
    if theirs := other.sort or (source and source.sort):
        return theirs.of != sort.of and classes.meet(sort.of.term, theirs.of.term)
    return not source or (source.operators != ("bare", "select") and source.role in sort.of.roles)


def _variants(
    space: Workspace, clause: Clause, other: Argument
) -> Iterator[tuple[n.Terms, tuple[Factor, ...]]]:
    """The part as it is, and with the clause's own name: "whom did Ada praise and also blame?"."""
    yield other.terms, ()
    source = other.source
    if (
        source
        and source.operators[0] == "bare"
        and source.focus is not None
        and not source.parts
        and space.question.cues_of(*_OPERATORS)
    ):
        for end, name in clause.arguments:
            if source.role ^ 1 in name.roles and source.role != clause.role and clause.trigger:
                shared = source._replace(ends=with_end(source.ends, 1 - source.focus, name.terms))
                yield shared.terms(), (space.factor([f"shares a name {end != source.focus}"]),)


def _join(space: Workspace, beam: Beam, clause: Clause, other: Argument, cues: Sequence[Cue]) -> None:
    syntax, source = space.syntax, other.source
    kind = source.operators[0] if source else other.kind
    side, gap = syntax.side(other.mask, clause.mask), syntax.gap(other.mask, clause.mask)
    crossing = space.crossing(other.mask, clause.mask, "narrow")
    grown = clause._replace(
        names=(*clause.names, *(source.names if source else (other,))),
        relations=(*clause.relations, *(source.relations if source else ())),
        parts=(*clause.parts, other) if source else clause.parts,
    )
    same = source is not None and source.role == clause.role
    if other.kind != "name" and not (same and clause.operators == ("bare",)):
        forms = [part.trigger.form if part and part.trigger else None for part in (clause, source)]
        signals = [
            f"narrow {kind}|{clause.operators[0]}",
            f"narrow {other.kind}|{side}|{gap}",
            f"narrow {forms[0]}|{forms[1]}|{side}",
            f"narrow {other.kind}|{syntax.lead(max(other.mask, clause.mask))}|{side}",
            f"narrow target {other.kind}|{bool(other.mask & space.targets)}",
            f"narrow same role {same}|{kind}|{None in forms}",
        ]
        factors = (*other.factors, space.factor(signals + crossing), space.bag("narrow"))
        beam.offer(grown, "narrow", other.mask, factors, within=(*clause.within, other.terms))
    for cue in cues:
        place = f"{syntax.side(cue.mask, other.mask)}|{syntax.gap(cue.mask, other.mask)}"
        if cue.kind == "not":
            signals = [
                f"deny {cue.wording}|{other.kind}",
                f"deny {place}",
                f"deny {side}|{kind}|{clause.operators[0]}",
            ]
            factors = (*other.factors, space.factor(signals + crossing))
            beam.offer(grown, "deny", other.mask | cue.mask, factors, without=(*clause.without, other.terms))
        elif source and clause.mask & -clause.mask < cue.mask < other.mask:
            factors = (*other.factors, space.factor(["unite", f"unite {place}", *crossing]))
            beam.offer(grown, "unite", other.mask | cue.mask, factors, besides=other.terms)
