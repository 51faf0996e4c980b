"""How well a head finishes a clause."""

from __future__ import annotations

from agent.routes.planner.heads import Head, asked
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause
from agent.understanding.weights import Factor, joined
from retriever.linking.signals import ladder
from retriever.linking.tokens import positions, union


def head_factors(space: Workspace, clause: Clause, head: Head) -> tuple[Factor, ...]:
    question, kind = space.question, head.kind
    timing = space.knowledge.timings[clause.relation]
    shape = f"{clause.focus is None}|{len(clause.arguments)}"
    selector = clause.selector.kind if clause.selector else None
    filters = f"{clause.window is not None}|{clause.anchor is not None}"
    narrowed = bool(clause.anchor or clause.selector)
    inherited = f"{kind == space.linked.context.head}" if clause.carried else "new"
    general = space.remembered(
        (
            kind,
            head.wording,
            timing,
            clause.aspect,
            shape,
            selector,
            filters,
            inherited,
            clause.operators[0],
            clause.trigger is None,
        ),
        lambda: [
            *asked(space, head).signals,
            f"head {kind}|{timing}|{clause.aspect}",
            f"head {kind}|{shape}",
            f"head {kind}|{selector}",
            f"head {kind}|{filters}",
            f"head inherited {inherited}|{question.form == 'none'}",
            f"head of {clause.operators[0]}|{clause.trigger is not None}|{narrowed}",
        ],
    )
    factors = (general, space.bag(f"head {kind}"), *(head.name.factors if head.name else ()))
    own = union(argument.mask for _, argument in clause.arguments) | (
        clause.trigger.mask if clause.trigger else 0
    )
    if own and not own & space.syntax.segments[0]:
        factors = (*factors, space.factor(["head outside the main clause"]))
    if kind.endswith("per thing"):
        fit = space.knowledge.roles.noun_signals(space.noun_after(head.mask) or "thing", clause.role)
        return (*factors, space.factor([f"each {signal}" for signal in fit]))
    if kind in ("names", "count", "occurrences") and clause.focus is not None:
        named = sum(argument.mask for _, argument in clause.arguments if argument.kind != "derived")
        key = (kind, clause.role, id(clause.trigger), clause.mask & space.targets, named & space.targets)
        if key not in space.memo:
            space.memo[key] = _answer_kind(space, clause, kind)
        return (*factors, space.memo[key])
    return factors


def _answer_kind(space: Workspace, clause: Clause, kind: str) -> Factor:
    """Whether the things at the open end are of the kind that the question asks for."""
    question, roles, role, trigger = space.question, space.knowledge.roles, clause.role, clause.trigger
    options = []
    for at in positions(space.targets & ~question.grammar):
        token = question.tokens[at]
        if trigger and trigger.mask >> at & 1:
            use = f"trigger {trigger.form}|{trigger.side == clause.focus}"
        elif any(argument.mask >> at & 1 for _, argument in clause.arguments if argument.kind != "derived"):
            use = "argument"
        else:
            use = "used" if clause.mask >> at & 1 else "free"
        key = ("target", at, role, use, kind)
        if key not in space.memo:
            fit = roles.noun_signals(token.word, role) if use != "argument" else []
            signals = [
                f"target {kind}|{use}",
                f"target {space.linked.uses[at]}|{use}",
                *(f"target {kind == 'occurrences'}|{signal}" for signal in fit),
            ]
            space.memo[key] = space.factor(signals, [f"target {token.lemma}|{clause.ref}|{clause.focus}"])
        options.append(space.memo[key])
    sort = roles.sort(role)
    signals = [f"answer {question.form}|{sort if sort in ('number', 'time', 'node') else 'entity'}"]
    signals += [f"answer {kind}|{sort}"] * (sort in ("number", "time", "node"))
    if question.form in ("who", "whose", "where"):
        for parents in (
            ("person",),
            ("person", "organisation", "place"),
            ("place",),
            ("place", "organisation"),
        ):
            share = sum(roles.parents(role).get(parent, 0) for parent in parents)
            signals += ladder(f"answer {question.form}|{'+'.join(parents)}", share, (0.1, 0.3, 0.6))
    if trigger:
        lead = space.syntax.word_before(1 << max(question.asks_at, 0))
        stranded = space.syntax.word_after(trigger.mask)
        signals += [
            f"asked {word}|{space.linked.uses[trigger.head]}|{clause.focus == trigger.side}"
            for word in (lead, f"then {stranded}")
        ]
    kind_fit = space.factor(signals, [f"answer {question.form}|{clause.ref}|{clause.focus}"])
    return joined(kind_fit, max(options)) if options else kind_fit
